/* Turns a schedule into the launch of a `tile` kernel. The tile's shape becomes the options that
 * cl_kernels/cpu/tile_position.cl and tile_memory.cl list, and the sizes and steps become
 * tile_args. */
#ifndef WEFT_OPS_CPU_TILE_LAUNCH_H
#define WEFT_OPS_CPU_TILE_LAUNCH_H

#include "cl_kernels/cpu/tile_args.h"
#include "layouts/schedule.h"
#include "ops/core/problem.h"

typedef struct {
    const char *kernel_name;
    /* In a reduction, the consecutive tiles that feed the same results, and what a mean divides by.
     * Otherwise both are 1. */
    int64_t tiles_per_result, terms;
    /* Those tiles may feed several runs of results, which take turns: see reduce/cpu_tile.cl. */
    int64_t runs_at_once, tiles_per_turn;
    bool stores_through_cache; /* whole tiles are stored that way, so prefetching the output pays */
} weft_tile_kernel;

/* Whether a sweep (cl_kernels/cpu/sweep.cl) would prefetch the operand under this schedule. */
bool weft_tile_sweeps(const weft_problem *problem, const weft_schedule *schedule, int operand);
/* Fails if the schedule has too many loops or affine indices for tile_args, or needs over 32
 * bits. */
bool weft_tile_launch(const weft_problem *problem, const weft_schedule *schedule,
                      weft_tile_kernel kernel, weft_launch *launch);

#endif
