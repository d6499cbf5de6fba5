/* Plans the resample family's variants for GPUs. A problem that is a loop nest runs as a copy on
 * cl_kernels/elementwise/gpu_vector.cl, through ops/gpu/nest.h. For any other problem, `vector`
 * runs cl_kernels/resample/gpu_vector.cl, and `transpose` declines. */
#include "ops/core/general.h"
#include "ops/gpu/nest.h"
#include "ops/resample/planners.h"
#include "ops/resample/sources.h"

bool weft_resample_plan_transpose(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return weft_resample_nest(problem, &nest) && weft_gpu_plan_transpose(problem, &nest, launch);
}

/* Plans resample/gpu_vector.cl, which needs the output to lie in aligned runs of 2 or 4
 * elements. */
static bool plan_by_taps(const weft_problem *problem, weft_launch *launch) {
    int rank = weft_general_rank(problem), lanes = TEXEL_LANES;
    weft_view output = weft_view_raise_rank(&problem->views[0], rank);
    int lane_axis = weft_view_innermost_axis(&output);
    while (lanes > 1 && !(weft_view_lies_in_runs(&output, lane_axis, lanes) &&
                          weft_problem_keeps_runs(problem, 0, lanes)))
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

bool weft_resample_plan_vector(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return (weft_resample_nest(problem, &nest) && weft_gpu_plan_vector(problem, &nest, launch)) ||
           plan_by_taps(problem, launch);
}
