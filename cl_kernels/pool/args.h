/* The arguments of the pool family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_POOL_ARGS_H
#define WEFT_CL_KERNELS_POOL_ARGS_H

#include "cl_kernels/common/args.h"

/* The `general` variant. */
typedef struct {
    general_args general;
    window_args planes, rows, columns;
} pool_args;

/* The room in the `rows` variant's private memory: the numbers in each of its two arrays, and the
 * windows along one axis of a strip. */
enum { POOL_ARRAY_LENGTH = 16384, POOL_MOST_WINDOWS = 512 };
/* A processor follows only so many runs of memory at once, so a tall window is read in batches of
 * this many rows. */
enum { POOL_BATCH_ROWS = 8 };

/* The `rows` variant. cpu_strip.cl explains lines, bands and strips. */
typedef struct {
    numbers_args numbers;
    view_args views[2]; /* the output's and the input's */
    window_args planes, rows, columns;
    int channels, padded_channels; /* the output's, without and with its padding lanes */
    int band_channels, band_rows, strip_columns; /* the size of a full band and strip */
    int line_pitch;                              /* from one line to the next in private memory */
    /* Bands are numbered along the height, then the depth, the channels and the batch. */
    divisor_args bands_along_height, bands_along_depth, bands_along_channels;
    int band_count, bands_per_item;
    int sharing_rows; /* how many neighbouring lines share the fold of their common rows */
    int sweep_reach;  /* for sweep_on() in cpu/sweep.cl */
} pool_rows_args;

#endif
