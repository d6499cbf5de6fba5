/* The planning that the general variants of all families share. Their kernels have one work-item
 * for each element of the output, or for each texel of an image, in the output's memory order.
 * Several work-items may share the terms of one output. Such kernels are right for every layout,
 * and simple enough for every compiler. */
#ifndef WEFT_OPS_CORE_GENERAL_H
#define WEFT_OPS_CORE_GENERAL_H

#include "ops/core/problem.h"

/* The kernel's RANK. It is 4 or 8, so that two programs serve all ranks. */
int weft_general_rank(const weft_problem *problem);
/* The arguments with which a kernel finds the index of a view's n-th element in memory order,
 * padding lanes included. */
order_args weft_order_args(const weft_view *view, int rank);
/* The arguments with which a kernel finds the index of the n-th element in row-major order. */
shape_args weft_shape_args(const weft_shape *shape, int rank);

/* How many work-items should share the `terms` of each output: 1, or the knob "team".
 * `are_terms_adjacent` says that one output's terms lie closer together in memory than the first
 * terms of neighbouring outputs do. */
int weft_general_items_per_output(const weft_problem *problem, int64_t terms,
                                  bool are_terms_adjacent);
/* Returns the kernel arguments that all general kernels have, and adds their -D options to the
 * launch. */
general_args weft_general_args(const weft_problem *problem, weft_launch *launch);
/* As weft_general_args(), and also sets the launch's kernel and sizes. The caller still has to set
 * the launch's arguments, of which the result is a part. */
general_args weft_general_launch(const weft_problem *problem, const char *kernel_name,
                                 int items_per_output, weft_launch *launch);

#endif
