/* The planners of the pool family's variants: `general` in general.c, `tile` and `rows` in cpu.c,
 * and `tree` in gpu.c. */
#ifndef WEFT_OPS_POOL_PLANNERS_H
#define WEFT_OPS_POOL_PLANNERS_H

#include "ops/core/problem.h"

bool weft_pool_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_pool_plan_tile(const weft_problem *problem, weft_launch *launch);
bool weft_pool_plan_rows(const weft_problem *problem, weft_launch *launch);
bool weft_pool_plan_tree(const weft_problem *problem, weft_launch *launch);

#endif
