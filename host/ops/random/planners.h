/* The planners of the random family's variants, which are in planners.c. */
#ifndef WEFT_OPS_RANDOM_PLANNERS_H
#define WEFT_OPS_RANDOM_PLANNERS_H

#include "ops/core/problem.h"

bool weft_random_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_random_plan_rows(const weft_problem *problem, weft_launch *launch);

#endif
