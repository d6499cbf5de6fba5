/* Chooses the tile sizes and the split of K for a GPU variant, by estimating the time of each
 * candidate. cl_kernels/gemm/gpu_tile.cl describes the tiles. */
#ifndef WEFT_OPS_GEMM_GPU_TILING_H
#define WEFT_OPS_GEMM_GPU_TILING_H

#include "cl_kernels/gemm/args.h"
#include "ops/core/problem.h"

typedef enum { WEFT_SHARED, WEFT_REGISTERS, WEFT_SLICES } weft_gpu_product_kernel;

/* The GEMMs that a tiling is chosen for. */
typedef struct {
    weft_gpu_product_kernel kernel;
    int64_t subproblems;
    int64_t rows, column_vec4s, term_vec4s; /* M, and N and K in vec4s */
    conv_axis_args line;   /* the x axis, along which `registers` and `slices` compute strips */
    int fewest_across;     /* the work-items along N that it takes to write whole memory sectors */
    bool has_final_kernel; /* a final kernel is needed even if K is not split */
    bool is_exact;         /* the sums are integers */
    bool has_wide_sums;    /* a whole sum needs 64 bits, and each split's must fit in 32 */
    bool is_typical;       /* its sizes stand for classes of open sizes */
    bool has_open_depth;   /* K is one of those */
} weft_gpu_product;

/* The tuner's knobs for `vec4s` and `splits` are called "quads" and "parts". */
typedef struct {
    int rows, vec4s;     /* a work-item's outputs along M and N */
    int down, across;    /* a layer's work-items along M and N */
    int layers;          /* in a work-group; each sums a different range of K */
    int64_t splits;      /* split-K: the work-groups that share one tile's K */
    int64_t split_vec4s; /* the vec4s of K that one layer of one split sums */
    bool sums_by_steps;  /* each step is summed apart, so a long sum needs no more accumulators */
} weft_gpu_tiling;

/* How a line of the output is cut into strips. cl_kernels/gemm/gpu_depthwise.cl explains the last
 * three, which are all 1 for other kernels. */
typedef struct {
    int64_t count; /* the strips in a line */
    int spacing;   /* from one output of a strip to the next */
    int taps, shift;
} weft_gpu_strips;

/* A row of `shared` counts as a strip of one. */
weft_gpu_strips weft_gpu_strips_of(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling);
/* M, counted in those strips. */
int64_t weft_gpu_strip_count(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling);
/* The work-groups that cover M, and those that cover N. */
int64_t weft_gpu_tiles_down(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling);
int64_t weft_gpu_tiles_across(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling);

/* Into how many splits K may be divided. */
int64_t weft_gpu_most_splits(const weft_problem *problem, const weft_gpu_product *gemm);
/* The device's cores. A core is the compute units that run a work-group between them. */
int64_t weft_gpu_cores(const weft_problem *problem);

/* Returns false if no tiling fits the device, or if the tuner's does not. */
bool weft_gpu_tiling_choose(const weft_problem *problem, const weft_gpu_product *gemm,
                            const weft_gpu_product *typical, weft_gpu_tiling *best);
/* Whether a work-item sums so many floats that it needs a second set of accumulators. */
bool weft_gpu_tiling_has_long_sums(const weft_gpu_product *gemm, const weft_gpu_tiling *tiling);

#endif
