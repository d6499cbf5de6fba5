/* The planners of attention's variants, and what they share. */
#ifndef WEFT_OPS_ATTENTION_PLANNERS_H
#define WEFT_OPS_ATTENTION_PLANNERS_H

#include "cl_kernels/attention/args.h"
#include "ops/core/problem.h"

/* With no more queries and keys than this, the kernels' sums of positions fit an int. */
enum { WEFT_MOST_POSITIONS = 1 << 28 };

/* The arguments that all the kernels take. It adds their -D options to the launch. */
attention_args weft_attention_args(const weft_problem *problem, weft_launch *launch);

/* The operands' numbers in a problem. */
enum { WEFT_Y_OPERAND, WEFT_Q_OPERAND, WEFT_K_OPERAND, WEFT_V_OPERAND, WEFT_MASK_OPERAND };

/* What follows is for the fast variants, in shares.c. cl_kernels/attention/shares.cl has its terms.
 */

/* Whether there is anything to multiply, and there are no more shares than an int can count. */
bool weft_attention_has_work(const weft_problem *problem);
/* Whether each head group has so few rows that reading the keys takes most of the time. */
bool weft_attention_has_few_rows(const weft_problem *problem, const attention_args *args);
/* Whether a kernel can store each result by itself, with no texel or padding lane to fill. */
bool weft_attention_has_plain_output(const weft_problem *problem);
/* Whether the operand's elements are neighbours along the axis, which is counted from the end. */
bool weft_attention_is_contiguous(const weft_problem *problem, int operand, int from_end);
/* Bit k: operand k is k or v, and its positions are neighbours, rather than its features. */
unsigned weft_attention_transposed(const weft_problem *problem);
/* Cuts each head group's rows and the result's features into blocks of at most those sizes. Returns
 * the number of shares. */
int64_t weft_attention_cut(attention_args *args, int64_t rows, int64_t columns);
/* For a kernel that can leave partial results: splits the keys of a long sequence until there are
 * `wanted` shares, and plans the final kernel if one is needed. Returns the number of shares, or 0
 * if the partial results are too many. */
int64_t weft_attention_split_keys(const weft_problem *problem, attention_args *args, int64_t shares,
                                  int64_t wanted, weft_launch *launch);

bool weft_attention_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_attention_plan_tile(const weft_problem *problem, weft_launch *launch);
bool weft_attention_plan_rows(const weft_problem *problem, weft_launch *launch);
bool weft_attention_plan_registers(const weft_problem *problem, weft_launch *launch);
bool weft_attention_plan_tree(const weft_problem *problem, weft_launch *launch);
/* Sets the launch of a kernel that has a work-item for each element or texel of the result. */
void weft_attention_launch_by_element(const weft_problem *problem, const attention_args *args,
                                      const char *kernel_name, weft_launch *launch);

#endif
