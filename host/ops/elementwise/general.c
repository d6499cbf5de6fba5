/* Plans the `general` variant of the elementwise ops, which suits every problem. Its kernel is
 * cl_kernels/elementwise/general.cl. */
#include "ops/core/general.h"
#include "ops/elementwise/nest.h"
#include "ops/elementwise/planners.h"

bool weft_elementwise_plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_problem broadcast = weft_elementwise_broadcast(problem);
    general_args args = weft_general_launch(&broadcast, "elementwise/general", 1, launch);
    weft_text_add(&launch->options, " -DFUNCTION=op_%s", weft_problem_function(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
