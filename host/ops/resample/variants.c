#include "ops/resample/variants.h"

#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/general.h"
#include "ops/cpu/tile.h"
#include "ops/gpu/nest.h"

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

ratio_args weft_ratio_args(int64_t times, int64_t plus, int64_t over) {
    return (ratio_args){
        (int)times,     (int)plus, (int)over, (float)times / (float)over, (float)plus / (float)over,
        1 / (float)over};
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    resample_args args = {.general = weft_general_launch(problem, "resample/general", 1, launch)};
    problem->call->op->sources->describe(problem, weft_general_rank(problem), &args,
                                         &launch->options);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static bool nest_of(const weft_problem *problem, weft_nest *nest) {
    const weft_sources *sources = problem->call->op->sources;
    return sources->nest && weft_problem_bytes(problem, 1) > 0 && sources->nest(problem, nest);
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return weft_problem_suits_cpu_vectors(problem) && nest_of(problem, &nest) &&
           weft_tile_map(problem, &nest, launch);
}

static bool plan_transpose(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return nest_of(problem, &nest) && weft_gpu_plan_transpose(problem, &nest, launch);
}

static bool plan_vectors(const weft_problem *problem, weft_launch *launch) {
    int rank = weft_general_rank(problem), lanes = TEXEL_LANES;
    weft_view output = weft_view_raise_rank(&problem->views[0], rank);
    int lane_axis = weft_view_innermost_axis(&output);
    while (lanes > 1 && !weft_view_lies_in_runs(&output, lane_axis, lanes))
        lanes /= 2;
    if (lanes == 1 || problem->misaligned || !weft_problem_suits_gpu_vectors(problem) ||
        weft_problem_element_bytes(problem, 0) > 4)
        return false;
    resample_args args = {.general = weft_general_args(problem, launch)};
    problem->call->op->sources->describe(problem, rank, &args, &launch->options);
    weft_text_add(&launch->options, " -DLANES=%d -DLANE_AXIS=%d", lanes, lane_axis);
    weft_launch_set(launch, "resample/gpu_vector", args.general.order.count / lanes,
                    weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static bool plan_vector(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return (nest_of(problem, &nest) && weft_gpu_plan_vector(problem, &nest, launch)) ||
           plan_vectors(problem, launch);
}

const weft_variant weft_resample_variants[] = {
    {"general", plan_general}, {"tile", plan_tile},           {"rows", weft_gather_rows},
    {"vector", plan_vector},   {"transpose", plan_transpose}, {NULL}};
