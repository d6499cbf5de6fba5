#include "ops/gather.h"

#include <inttypes.h>

#include "base/integers.h"
#include "ops/general.h"
#include "ops/tile.h"

weft_status weft_gather_check_sides(const weft_call *call) {
    const int64_t longest = 1 << 20;
    const weft_shape *from = &call->inputs[0].shape, *to = &call->output.shape;
    for (int axis = to->rank - 2; axis < to->rank; axis++)
        if (weft_max(from->size[axis], to->size[axis]) > longest)
            return WEFT_FAIL(WEFT_UNSUPPORTED,
                             "a side goes from %" PRId64 " to %" PRId64
                             ", and the limit is %" PRId64 "; split the tensor",
                             from->size[axis], to->size[axis], longest);
    return WEFT_OK;
}

ratio_plan weft_ratio_plan(int64_t times, int64_t plus, int64_t over) {
    return (ratio_plan){
        (int)times,     (int)plus, (int)over, (float)times / (float)over, (float)plus / (float)over,
        1 / (float)over};
}

static bool plan_general(const weft_job *job, weft_launch *launch) {
    gather_plan plan = {.map = weft_general_launch(job, "gather", 1, launch)};
    job->call->op->sources->describe(job, weft_general_rank(job), &plan, &launch->options);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}

static bool plan_tile(const weft_job *job, weft_launch *launch) {
    const weft_sources *sources = job->call->op->sources;
    weft_nest nest;
    return sources->nest && weft_job_suits_vectors(job) && sources->nest(job, &nest) &&
           weft_tile_map(job, &nest, launch);
}

const weft_variant weft_gather_variants[] = {
    {"general", plan_general}, {"tile", plan_tile}, {"rows", weft_gather_rows}, {NULL}};
