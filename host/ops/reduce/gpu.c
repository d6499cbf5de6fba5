/* Plans the reductions' `tree` variant, cl_kernels/reduce/gpu_tree.cl, for GPUs. This file only
 * spells the problem as a loop nest; ops/gpu/tree.c deals the nest out to work-items. */
#include "ops/gpu/tree.h"
#include "ops/reduce/planners.h"
#include "ops/reduce/terms.h"

bool weft_reduce_plan_tree(const weft_problem *problem, unsigned axes, weft_launch *launch) {
    weft_nest nest = weft_reduce_nest(problem, axes);
    tree_args args = {.nest.numbers.terms = (float)weft_reduce_count_terms(problem, axes)};
    weft_text_add(&launch->options, " -DREDUCE_%s", weft_problem_function(problem));
    return weft_tree_reduce(problem, &nest, args, launch);
}
