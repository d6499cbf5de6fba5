/* What the general variants share: a work-item, or a team of them, for each element of the output,
 * in the output's memory order; for an image, each texel. They are right for every layout and
 * simple for every compiler. */
#ifndef WEFT_OPS_CORE_GENERAL_H
#define WEFT_OPS_CORE_GENERAL_H

#include "ops/core/problem.h"

/* The kernel's RANK: 4 or 8, so that few programs serve all ranks. */
int weft_general_rank(const weft_problem *problem);
order_args weft_order_args(const weft_view *view, int rank);

/* How many work-items share each result's terms. `are_terms_adjacent` says that they lie closer
 * together in memory than the results' first terms do. */
int weft_general_items_per_output(const weft_problem *problem, int64_t terms,
                                  bool are_terms_adjacent);
/* The common part of a plan, and the options that go with it. */
general_args weft_general_args(const weft_problem *problem, weft_launch *launch);
/* Describes the launch, but for the plan, of which it returns the common part. */
general_args weft_general_launch(const weft_problem *problem, const char *kernel_name,
                                 int items_per_output, weft_launch *launch);

#endif
