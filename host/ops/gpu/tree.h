/* Plans the `tree` variants of reductions, pools and norms, which are for GPUs: it chooses the
 * vectors, the work-items per output, and whether to split the terms among work-groups.
 * cl_kernels/gpu/tree.cl describes the scheme.
 *
 * The caller has already added the options that choose the arithmetic. In `args` it sets only the
 * number of terms and, for a pool, the windows. */
#ifndef WEFT_OPS_GPU_TREE_H
#define WEFT_OPS_GPU_TREE_H

#include "ops/gpu/nest.h"

/* Plans cl_kernels/reduce/gpu_tree.cl, for a reduction or a pool. The loops that don't move the
 * output are the reduced ones. The terms are split only if the launch may have a final kernel. */
bool weft_tree_reduce(const weft_problem *problem, const weft_nest *nest, tree_args args,
                      weft_launch *launch);
/* Plans cl_kernels/norm/gpu_tree.cl. The nest has one position, the number of the normalization
 * group, and the loops that don't move it run inside a group. */
bool weft_tree_normalize(const weft_problem *problem, const weft_nest *nest, tree_args args,
                         weft_launch *launch);

#endif
