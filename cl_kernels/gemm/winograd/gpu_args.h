/* The arguments and the packed weights of Winograd's method on a GPU (gemm/winograd/gpu.cl). Like
 * gemm/args.h, this file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_GEMM_WINOGRAD_GPU_ARGS_H
#define WEFT_CL_KERNELS_GEMM_WINOGRAD_GPU_ARGS_H

#include "cl_kernels/gemm/args.h"

/* TAPS, TILE and POINTS are sizes along one axis, and WINDOW and SQUARE are sizes in two. */
enum { TAPS = 3, TILE = 2, POINTS = 4, WINDOW = TAPS * TAPS, SQUARE = POINTS * POINTS };
/* A panel is the vec4s of output channels that one work-group computes. */
enum { PANEL_VEC4S = 8 };
/* A work-item multiplies for this many tiles. */
enum { ITEM_TILES = 8 };

/* Packed weights are vec4s of floats. First come the filters, as
 *
 *     packed[panel][plane][term][vec4 of the panel]
 *
 * The planes are the 16 points, and then the 9 taps for the outputs that are summed directly. A
 * term is an input channel, at one z of the window. Zeros fill them up to `terms.column_vec4s`
 * vec4s of filters, and up to `terms.packed_terms` terms, which is a multiple of LONGEST_STEP. Then
 * come FILTER_MEASURES vec4s for each vec4 of filters, for the range test
 * (gemm/winograd/gpu_range.cl). */
enum { PLANES = SQUARE + WINDOW, LONGEST_STEP = 16 };
enum { ROOT_MEAN_SQUARES, LARGEST_TAPS, KINDS, FILTER_MEASURES };

typedef struct {
    gpu_product_args gemm; /* its `x_outputs`, `y_outputs` and `rows` count tiles */
    divisor_args y_dilation, x_dilation;
    /* Whether neighbouring work-items take neighbouring channels, and not neighbouring tiles, as
     * they read x and as they write the output. */
    int reads_along_channels, writes_along_channels;
} gpu_winograd_args;

#endif
