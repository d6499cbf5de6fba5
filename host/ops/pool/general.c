/* Plans the pools' `general` variant: cl_kernels/pool/general.cl, or the reductions' general kernel
 * if the window is the whole plane. */
#include "ops/core/general.h"
#include "cl_kernels/pool/args.h"
#include "ops/pool/planners.h"
#include "ops/pool/windows.h"
#include "ops/reduce/planners.h"

bool weft_pool_plan_general(const weft_problem *problem, weft_launch *launch) {
    if (weft_pool_reduced_axes(problem->call))
        return weft_reduce_plan_general(problem, weft_pool_reduced_axes(problem->call), launch);
    pool_args args = {.general = weft_general_launch(problem, "pool/general", 1, launch)};
    weft_pool_windows(problem, &args.planes, &args.rows, &args.columns, launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
