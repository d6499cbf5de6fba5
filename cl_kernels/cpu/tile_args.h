/* The arguments of the `tile` variants. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_CPU_TILE_ARGS_H
#define WEFT_CL_KERNELS_CPU_TILE_ARGS_H

#include "cl_kernels/common/args.h"

/* The `tile` variants. A form (layouts/nest.h) by lane, row digit and loop. */
typedef struct {
    int start, limit;
    int reach; /* from a tile's first element to the last that it touches */
    int lane_step, row_step[MAX_ROW_LOOPS], outer_loop_step[MAX_OUTER_LOOPS];
} tile_affine_args;

typedef struct {
    numbers_args numbers;
    tile_affine_args affines[MAX_AFFINES];
    int block_shift[MAX_OPERANDS];
    int outer_loop_size[MAX_OUTER_LOOPS]; /* the innermost first */
    int tile_count, tiles_per_item;
    int tiles_ahead;      /* how far prefetches run before loads */
    int tiles_per_result; /* of a reduction */
} tile_args;

#endif
