/* What the pools' variants share. */
#ifndef WEFT_OPS_POOL_OPS_H
#define WEFT_OPS_POOL_OPS_H

#include "cl_kernels/pool/args.h"
#include "ops/core/problem.h"

/* Fills in both axes, and adds the options that cl_kernels/common/pool_window.cl and
 * common/reducers.cl read. */
void weft_pool_windows(const weft_problem *problem, window_args *rows, window_args *columns,
                       weft_launch *launch);

/* The `rows` variant, for processors with wide vectors. */
bool weft_pool_rows(const weft_problem *problem, weft_launch *launch);
/* The `tree` variant, for GPUs. */
bool weft_pool_tree(const weft_problem *problem, weft_launch *launch);

#endif
