/* The arguments of the pool family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_POOL_ARGS_H
#define WEFT_CL_KERNELS_POOL_ARGS_H

#include "cl_kernels/common/args.h"

/* The `general` variant. */
typedef struct {
    general_args general;
    window_args planes, rows, columns;
} pool_args;

/* The `rows` variant, cpu_rows.cl. A strip is the outputs that are computed together: a range of
 * channels, of rows and of columns. A plane is all the outputs of one batch item and depth in one
 * strip's channels. A line is the input rows of one output row, combined into one. */
typedef struct {
    numbers_args numbers;
    view_args views[2]; /* the output's and the input's */
    window_args planes, rows, columns;
    int channels, padded_channels; /* the output's, without and with its padding lanes */
    int ahead;                     /* how many elements the prefetches run ahead of the loads */
    int strip_channels, strip_rows, strip_columns; /* the size of a full strip */
    int line_pitch;                                /* from one line to the next in private memory */
    int channel_strips;                            /* the planes of one batch item and depth */
    int items_per_plane, item_rows; /* a plane's work-items, and the output rows of each */
} pool_rows_args;

#endif
