/* The planners of the scan family's variants, which are in general.c, cpu.c and gpu.c. */
#ifndef WEFT_OPS_SCAN_PLANNERS_H
#define WEFT_OPS_SCAN_PLANNERS_H

#include "ops/core/problem.h"

bool weft_scan_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_scan_plan_rows(const weft_problem *problem, weft_launch *launch);
bool weft_scan_plan_tree(const weft_problem *problem, weft_launch *launch);

#endif
