/* The variants of the elementwise ops. */
#include "base/integers.h"
#include "ops/core/general.h"
#include "ops/cpu/tile.h"
#include "ops/elementwise/ops.h"
#include "ops/gpu/nest.h"

static weft_problem broadcast(const weft_problem *problem) {
    return weft_problem_broadcast(problem, problem->call->op->channels_first ||
                                               weft_goes_by_channel(problem->call));
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_problem wide = broadcast(problem);
    general_args args = weft_general_launch(&wide, "elementwise/general", 1, launch);
    weft_text_add(&launch->options, " -DFUNCTION=op_%s", weft_problem_function(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static weft_nest nest_of(const weft_problem *problem) {
    weft_problem wide = broadcast(problem);
    const weft_shape *shape = &problem->views[0].shape;
    weft_nest nest = {.loop_count = (int)weft_max(shape->rank, 1), .size = {1}};
    for (int axis = 0; axis < shape->rank; axis++)
        nest.size[axis] = shape->size[axis];
    weft_spelling spellings[MAX_OPERANDS];
    for (int operand = 0; operand < MAX_OPERANDS; operand++)
        spellings[operand] = weft_spelling_plain(shape->rank);
    weft_nest_place(&nest, wide.views, spellings, weft_problem_operands(problem));
    return nest;
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest = nest_of(problem);
    return weft_problem_suits_cpu_vectors(problem) && weft_tile_map(problem, &nest, launch);
}

static bool plan_vector(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest = nest_of(problem);
    return weft_gpu_plan_vector(problem, &nest, launch);
}

static bool plan_transpose(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest = nest_of(problem);
    return weft_gpu_plan_transpose(problem, &nest, launch);
}

const weft_variant weft_elementwise_variants[] = {{"general", plan_general},
                                                  {"tile", plan_tile},
                                                  {"vector", plan_vector},
                                                  {"transpose", plan_transpose},
                                                  {NULL}};
