/* The planners of the norm family's variants: `general` in general.c, `rows` in cpu.c, `tile` in
 * cpu_tile.c and `tree` in gpu.c.
 *
 * `norm_group` is the shape of one normalization group. It has the output's rank, and whole groups
 * tile the output. The problem's inputs must already be broadcast to the output's shape. */
#ifndef WEFT_OPS_NORM_PLANNERS_H
#define WEFT_OPS_NORM_PLANNERS_H

#include "ops/core/problem.h"

bool weft_norm_plan_general(const weft_problem *problem, const weft_shape *norm_group,
                            weft_launch *launch);
bool weft_norm_plan_rows(const weft_problem *problem, const weft_shape *norm_group,
                         weft_launch *launch);
/* Only for a softmax. */
bool weft_norm_plan_tile(const weft_problem *problem, const weft_shape *norm_group,
                         weft_launch *launch);
bool weft_norm_plan_tree(const weft_problem *problem, const weft_shape *norm_group,
                         weft_launch *launch);

#endif
