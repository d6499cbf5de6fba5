/* Chooses the tiles of a product's GPU variants, by an estimate of each one's time. */
#ifndef WEFT_OPS_GEMM_GPU_TILING_H
#define WEFT_OPS_GEMM_GPU_TILING_H

#include "ops/core/problem.h"

typedef enum { WEFT_SHARED, WEFT_REGISTERS, WEFT_SLICES } weft_gpu_product_kernel;

typedef struct {
    weft_gpu_product_kernel kernel;
    int64_t subproblems, rows, column_vec4s, term_vec4s; /* the last three of each problem */
    int fewest_across;     /* items side by side, for them to touch whole sectors */
    bool has_final_kernel; /* even with one part */
    bool is_exact;         /* it sums integers */
    bool has_wide_sums;    /* and only its parts' sums fit in 32 bits */
} weft_gpu_product;

typedef struct {
    int rows, vec4s;  /* of an item */
    int down, across; /* the items of a group */
    int layers;       /* and how many times over it has those, each with terms of its own */
    int64_t parts,
        split_vec4s; /* the groups that share a tile's terms, and the quads of one layer */
} weft_gpu_tiling;

/* Fails if no tile fits the device. */
bool weft_gpu_tiling_choose(const weft_problem *problem, const weft_gpu_product *work,
                            weft_gpu_tiling *best);
bool weft_gpu_tiling_has_long_sums(const weft_gpu_product *work, const weft_gpu_tiling *tiling);

#endif
