/* The planners of attention's variants, and what they share. */
#ifndef WEFT_OPS_ATTENTION_PLANNERS_H
#define WEFT_OPS_ATTENTION_PLANNERS_H

#include "cl_kernels/attention/args.h"
#include "ops/core/problem.h"

/* With no more queries and keys than this, the kernels' sums of positions fit an int. */
enum { WEFT_MOST_POSITIONS = 1 << 28 };

/* The arguments that all the kernels take. It adds their -D options to the launch. */
attention_args weft_attention_args(const weft_problem *problem, weft_launch *launch);

bool weft_attention_plan_general(const weft_problem *problem, weft_launch *launch);

#endif
