/* The planners of the elementwise family, one for each variant that variants.c lists. A planner
 * fills in `launch` and returns true, or returns false to decline the problem. */
#ifndef WEFT_OPS_ELEMENTWISE_PLANNERS_H
#define WEFT_OPS_ELEMENTWISE_PLANNERS_H

#include "ops/core/problem.h"

/* general.c */
bool weft_elementwise_plan_general(const weft_problem *problem, weft_launch *launch);
/* cpu.c */
bool weft_elementwise_plan_tile(const weft_problem *problem, weft_launch *launch);
/* gpu.c */
bool weft_elementwise_plan_vector(const weft_problem *problem, weft_launch *launch);
bool weft_elementwise_plan_transpose(const weft_problem *problem, weft_launch *launch);

#endif
