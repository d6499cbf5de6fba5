/* Plans the resample family's `general` variant, cl_kernels/resample/general.cl. */
#include "ops/core/general.h"
#include "ops/resample/planners.h"
#include "ops/resample/sources.h"

bool weft_resample_plan_general(const weft_problem *problem, weft_launch *launch) {
    resample_args args = {.general = weft_general_launch(problem, "resample/general", 1, launch)};
    problem->call->op->sources->describe(problem, weft_general_rank(problem), &args,
                                         &launch->options);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
