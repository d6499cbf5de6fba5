/* The planners of the reduce family's variants, which are in general.c, cpu.c and gpu.c. A pool
 * whose window is the whole plane uses them too.
 *
 * Bit k of `axes` says that the input's axis k is reduced. The problem's output must keep those
 * axes, with size 1. */
#ifndef WEFT_OPS_REDUCE_PLANNERS_H
#define WEFT_OPS_REDUCE_PLANNERS_H

#include "ops/core/problem.h"

bool weft_reduce_plan_general(const weft_problem *problem, unsigned axes, weft_launch *launch);
bool weft_reduce_plan_tile(const weft_problem *problem, unsigned axes, weft_launch *launch);
bool weft_reduce_plan_tree(const weft_problem *problem, unsigned axes, weft_launch *launch);

#endif
