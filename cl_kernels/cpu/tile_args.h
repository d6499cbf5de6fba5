/* The kernel arguments of the `tile` variants that run a loop nest, which
 * host/ops/cpu/tile_launch.c fills in and cpu/tile_position.cl explains. This file is both C and
 * OpenCL C. */
#ifndef WEFT_CL_KERNELS_CPU_TILE_ARGS_H
#define WEFT_CL_KERNELS_CPU_TILE_ARGS_H

#include "cl_kernels/common/args.h"

/* An affine index: start + the sum of each loop's index times its step. The loops are the one along
 * a vector's lanes, those over a tile's rows, and the outer ones over the tiles. */
typedef struct {
    int start;
    /* For an address, one past the last. For a bounds check, the end of the range [0, limit) in
     * which it passes. For a CHANNEL index, the stride between blocks. */
    int limit;
    int reach; /* its largest value within a tile, minus its value at the tile's first element */
    int lane_step, row_step[MAX_ROW_LOOPS], outer_loop_step[MAX_OUTER_LOOPS];
} tile_affine_args;

enum { MOST_RUNS_AT_ONCE = 32 };

typedef struct {
    numbers_args numbers;
    tile_affine_args affines[MAX_AFFINES];
    int block_shift[MAX_OPERANDS]; /* log2 of the block, for an operand with a CHANNEL index */
    int outer_loop_size[MAX_OUTER_LOOPS]; /* the fastest first; 1 for loops that are not used */
    int tile_count, tiles_per_item;
    int tiles_ahead;               /* how many tiles the prefetches run ahead of the loads */
    int sweep_reach[MAX_OPERANDS]; /* for sweep_on() in cpu/sweep.cl */
    int tiles_per_result; /* in a reduction, how many consecutive tiles feed the same results */
    int splits;           /* among how many work-items those are divided, under SPLITS_TERMS */
    int runs_at_once, tiles_per_turn; /* under TAKES_TURNS */
} tile_args;

#endif
