/* The arguments of the pool family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_POOL_ARGS_H
#define WEFT_CL_KERNELS_POOL_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    window_args rows, columns;
} pool_args;

/* The `rows` variant. A strip is some channels, output rows and output columns, and a work-item
 * takes the strips of some rows. */
typedef struct {
    numbers_args numbers;
    view_args views[2];
    window_args rows, columns;
    int channels, padded_channels;
    int ahead; /* how many elements prefetches run before loads */
    int strip_channels, strip_rows, strip_columns;
    int line_pitch;
    int channel_strips, items_per_plane, item_rows;
} pool_rows_args;

#endif
