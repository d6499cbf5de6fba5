/* The arguments of the scan family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_SCAN_ARGS_H
#define WEFT_CL_KERNELS_SCAN_ARGS_H

#include "cl_kernels/common/args.h"

/* The lines that a work-item of scan/cpu_rows.cl takes side by side. */
enum { STRIP_LINES = 128 };

/* The scanned axis in one operand. `block_shift` is log2 of its block, or 0 if it has none. */
typedef struct {
    int stride, block_shift;
} scan_axis_args;

/* A line is the elements that differ only along the scanned axis. */
typedef struct {
    general_args general; /* its order numbers the lines, and its views give their starts */
    scan_axis_args output, input;
    int length; /* of a line */
    int steps;  /* the length with the output's padding lanes */
} scan_args;

typedef struct {
    scan_args scan;
    unsigned int share; /* how many lines, or strips of lines, a work-item takes */
    int width;          /* the size of the axis that the strips divide */
} scan_rows_args;

typedef struct {
    int pass;
    scan_args scan;
    /* A work-group has `items` work-items for each of its `lines`, both powers of two. A work-item
     * finds its place among each by shifting its local id. */
    unsigned int items, item_shift, lines, line_shift;
    divisor_args segments; /* of a line */
    unsigned int segment_steps;
} scan_tree_args;

#endif
