/* The planners of gather_nd and the scatters, whose indices are tuples, and what they share. */
#ifndef WEFT_OPS_INDEX_TUPLES_H
#define WEFT_OPS_INDEX_TUPLES_H

#include "cl_kernels/index/tuple_args.h"
#include "ops/core/problem.h"

bool weft_gather_nd_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_gather_nd_plan_rows(const weft_problem *problem, weft_launch *launch);
bool weft_scatter_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_scatter_plan_rows(const weft_problem *problem, weft_launch *launch);

/* The tuples of the problem's indices, as offsets in `x`, which has the axes of its first input. */
tuple_args weft_tuple_args(const weft_problem *problem, const weft_view *x);

#endif
