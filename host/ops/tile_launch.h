/* A schedule in the terms of the tile kernels: its shape as options, its sizes as a plan. */
#ifndef WEFT_OPS_TILE_LAUNCH_H
#define WEFT_OPS_TILE_LAUNCH_H

#include "layouts/schedule.h"
#include "ops/job.h"

typedef struct {
    const char *kernel_name;
    int64_t tiles_per_result, terms; /* 1, but for a reduction */
    bool stores_through_cache;       /* whole tiles, whose lines are worth asking for early */
} weft_tile_work;

/* Fails if the schedule is too large for a plan. */
bool weft_tile_launch(const weft_job *job, const weft_schedule *schedule, weft_tile_work work,
                      weft_launch *launch);

#endif
