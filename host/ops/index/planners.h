/* The planners of gather and gather_elements, which are in gather.c. */
#ifndef WEFT_OPS_INDEX_PLANNERS_H
#define WEFT_OPS_INDEX_PLANNERS_H

#include "ops/core/problem.h"

bool weft_index_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_index_plan_rows(const weft_problem *problem, weft_launch *launch);
bool weft_index_plan_vector(const weft_problem *problem, weft_launch *launch);

/* Checks the axis and the indices' shape of gather_elements or scatter_elements. */
weft_status weft_check_element_indices(weft_call *call);

#endif
