/* Chooses the tiles of a product's GPU variants, by an estimate of each one's time. */
#ifndef WEFT_OPS_QUAD_TILING_H
#define WEFT_OPS_QUAD_TILING_H

#include "ops/job.h"

typedef enum { WEFT_SHARED, WEFT_REGISTERS, WEFT_SLICES } weft_quad_kernel;

typedef struct {
    weft_quad_kernel kernel;
    int64_t problems, rows, column_quads, term_quads; /* the last three of each problem */
    int fewest_across;  /* items side by side, for them to touch whole sectors */
    bool has_finisher;  /* even with one part */
    bool is_exact;      /* it sums integers */
    bool has_wide_sums; /* and only its parts' sums fit in 32 bits */
} weft_quad_work;

typedef struct {
    int rows, quads;  /* of an item */
    int down, across; /* the items of a group */
    int layers;       /* and how many times over it has those, each with terms of its own */
    int64_t parts,
        part_quads; /* the groups that share a tile's terms, and the quads of one layer */
} weft_quad_tiling;

/* Fails if no tile fits the device. */
bool weft_quad_tiling_choose(const weft_job *job, const weft_quad_work *work,
                             weft_quad_tiling *best);
bool weft_quad_tiling_has_long_sums(const weft_quad_work *work, const weft_quad_tiling *tiling);

#endif
