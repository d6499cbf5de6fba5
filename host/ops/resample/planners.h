/* The planners of the resample family's variants: `general` in general.c, `tile` and `rows` in
 * cpu.c, and `vector` and `transpose` in gpu.c. */
#ifndef WEFT_OPS_RESAMPLE_PLANNERS_H
#define WEFT_OPS_RESAMPLE_PLANNERS_H

#include "ops/core/problem.h"

bool weft_resample_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_resample_plan_tile(const weft_problem *problem, weft_launch *launch);
bool weft_resample_plan_rows(const weft_problem *problem, weft_launch *launch);
bool weft_resample_plan_vector(const weft_problem *problem, weft_launch *launch);
bool weft_resample_plan_transpose(const weft_problem *problem, weft_launch *launch);

#endif
