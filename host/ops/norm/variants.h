/* The variants of softmax and the norms. A set is the elements that share their statistics. */
#ifndef WEFT_OPS_NORM_VARIANTS_H
#define WEFT_OPS_NORM_VARIANTS_H

#include "ops/core/problem.h"

/* `set` is the shape of one, of which whole ones tile the output. The job's inputs are broadcast to
 * the output's shape. */
bool weft_norm_plan_general(const weft_problem *problem, const weft_shape *set,
                            weft_launch *launch);
bool weft_norm_plan_rows(const weft_problem *problem, const weft_shape *set, weft_launch *launch);
bool weft_norm_plan_tree(const weft_problem *problem, const weft_shape *set, weft_launch *launch);

#endif
