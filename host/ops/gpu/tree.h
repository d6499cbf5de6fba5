/* The `tree` variants, for GPUs: see cl_kernels/gpu/tree.cl. The caller has added the options that
 * choose the arithmetic, and gives a plan that has only the number of terms and, for a pool, its
 * windows. */
#ifndef WEFT_OPS_GPU_TREE_H
#define WEFT_OPS_GPU_TREE_H

#include "ops/gpu/nest.h"

/* The digits that don't move the output are reduced. */
bool weft_tree_reduce(const weft_problem *problem, const weft_nest *nest, tree_args args,
                      weft_launch *launch);
/* The digits that don't move the nest's one position stay inside a set. */
bool weft_tree_normalize(const weft_problem *problem, const weft_nest *nest, tree_args args,
                         weft_launch *launch);

#endif
