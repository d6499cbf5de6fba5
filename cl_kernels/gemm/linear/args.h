/* The kernel arguments of fused_linear and block_linear. Like common/args.h, this file is both C
 * and OpenCL C. The norm's epsilon is the first of the `parameters` in `numbers`. */
#ifndef WEFT_CL_KERNELS_GEMM_LINEAR_ARGS_H
#define WEFT_CL_KERNELS_GEMM_LINEAR_ARGS_H

#include "cl_kernels/gemm/args.h"

/* A panel is this many rows of w side by side. A line of it has one word of each. */
enum { PANEL_ROWS = 16 };

/* The arguments of gemm/linear/general.cl. */
typedef struct {
    general_args general;
    int depth, columns; /* K, and the output's last size */
} linear_args;

/* The arguments of gemm/linear/pack_panels.cl. */
typedef struct {
    operand_args weights;
    divisor_args row_words;
    int rows;  /* of w */
    int lines; /* of all the panels */
} panels_args;

/* The arguments of gemm/linear/gpu_gemv.cl. */
typedef struct {
    numbers_args numbers;
    view_args views[PRODUCT_OPERANDS]; /* the weights' is not used */
    shape_args row_shape;              /* the output's shape, with a last size of 1 */
    int rows, depth, columns;
    int run_lines;           /* the lines of a panel that have one run's fields */
    divisor_args row_groups; /* the work-groups along M */
    int across_bits;         /* the base-2 logarithm of a work-group's work-items along N */
    /* Where the weights that the kernel reads lie, be they packed or not. */
    int weights_offset;
    axis_args along_columns, along_terms;
} gemv_args;

#endif
