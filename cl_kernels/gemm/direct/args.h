/* The kernel arguments of the `direct` variant, which is for layers of few terms on a CPU. Like
 * gemm/args.h, which explains M, N and K, this file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_GEMM_DIRECT_ARGS_H
#define WEFT_CL_KERNELS_GEMM_DIRECT_ARGS_H

#include "cl_kernels/gemm/args.h"

/* The stage is a private array that holds the terms of STAGED_ROWS rows side by side. The rows of
 * every register tile divide that number, and TALLEST_TILE is the most that one has. A work-item
 * takes at most MOST_ITEM_VECTORS vectors of N. */
enum { STAGED_ROWS = 48, TALLEST_TILE = 12, MOST_ITEM_VECTORS = 32 };
/* The most columns of gemm/direct/cpu_narrow.cl. */
enum { MOST_NARROW_COLUMNS = 2 };

/* How M and N are dealt out to the work-items of a subproblem. */
typedef struct {
    int item_rows, items_down;
    int item_vectors, items_across;
} item_args;

/* A run is some terms of one line of the window that lie side by side in the input. It is the
 * channels of one tap or of the whole line in nhwc, and the taps of one channel in nchw. */
typedef struct {
    int count;         /* the runs in a line of the window */
    int pixels, depth; /* a run has that many pixels, of `depth` elements each */
    int stride;        /* from one run's address to the next's */
    int distance;      /* from one run's x to the next's */
} runs_args;

/* Where the filters of a depthwise convolution lie. Their channels are contiguous. */
typedef struct {
    int offset, y_stride, x_stride, vector_stride;
    int zero_point;
} filter_args;

/* The arguments of gemm/direct/cpu_product.cl. */
typedef struct {
    product_args product;
    item_args items;
    runs_args runs;
} direct_product_args;

/* The arguments of gemm/direct/cpu_depthwise.cl. */
typedef struct {
    product_args product;
    item_args items;
    filter_args filters;
} direct_depthwise_args;

#endif
