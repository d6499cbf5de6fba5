/* Plans the `general` variant of a recurrence: cl_kernels/recurrent/general.cl. */
#include "ops/recurrent/planners.h"

bool weft_recurrent_plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_recurrent_plan plan = weft_recurrent_plan_begin(problem, launch);
    weft_recurrent_plan_end(
        &plan, (weft_recurrent_division){"recurrent/general", weft_problem_group_size(problem),
                                         .items_per_share = 1, .rows = 1, .units = 1});
    return true;
}
