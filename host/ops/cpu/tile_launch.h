/* A schedule in the terms of the tile kernels: its shape as options, its sizes as a plan. */
#ifndef WEFT_OPS_CPU_TILE_LAUNCH_H
#define WEFT_OPS_CPU_TILE_LAUNCH_H

#include "cl_kernels/cpu/tile_args.h"
#include "layouts/schedule.h"
#include "ops/core/problem.h"

typedef struct {
    const char *kernel_name;
    int64_t tiles_per_result, terms; /* 1, but for a reduction */
    bool stores_through_cache;       /* whole tiles, whose lines are worth asking for early */
} weft_tile_kernel;

/* Fails if the schedule is too large for a plan. */
bool weft_tile_launch(const weft_problem *problem, const weft_schedule *schedule,
                      weft_tile_kernel kernel, weft_launch *launch);

#endif
