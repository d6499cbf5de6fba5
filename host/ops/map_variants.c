/* The variants of the elementwise ops. */
#include "base/integers.h"
#include "ops/general.h"
#include "ops/map.h"
#include "ops/packs.h"
#include "ops/tile.h"

static weft_job broadcast(const weft_job *job) {
    return weft_job_broadcast(job,
                              job->call->op->channels_first || weft_goes_by_channel(job->call));
}

static bool plan_general(const weft_job *job, weft_launch *launch) {
    weft_job wide = broadcast(job);
    map_plan plan = weft_general_launch(&wide, "map", 1, launch);
    weft_text_add(&launch->options, " -DFUNCTION=op_%s", weft_job_function(job));
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}

static weft_nest nest_of(const weft_job *job) {
    weft_job wide = broadcast(job);
    const weft_shape *shape = &job->views[0].shape;
    weft_nest nest = {.digit_count = (int)weft_max(shape->rank, 1), .size = {1}};
    for (int axis = 0; axis < shape->rank; axis++)
        nest.size[axis] = shape->size[axis];
    weft_spelling spellings[PLAN_OPERANDS];
    for (int operand = 0; operand < PLAN_OPERANDS; operand++)
        spellings[operand] = weft_spelling_plain(shape->rank);
    weft_nest_place(&nest, wide.views, spellings, weft_job_operands(job));
    return nest;
}

static bool plan_tile(const weft_job *job, weft_launch *launch) {
    weft_nest nest = nest_of(job);
    return weft_job_suits_vectors(job) && weft_tile_map(job, &nest, launch);
}

static bool plan_vector(const weft_job *job, weft_launch *launch) {
    weft_nest nest = nest_of(job);
    return weft_packs_vector(job, &nest, launch);
}

static bool plan_transpose(const weft_job *job, weft_launch *launch) {
    weft_nest nest = nest_of(job);
    return weft_packs_transpose(job, &nest, launch);
}

const weft_variant weft_map_variants[] = {{"general", plan_general},
                                          {"tile", plan_tile},
                                          {"vector", plan_vector},
                                          {"transpose", plan_transpose},
                                          {NULL}};
