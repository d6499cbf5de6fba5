/* What the planners of fused_linear and block_linear share.
 *
 * The fast kernels read weights by blocks in panels: 16 rows of w side by side, a word at a time,
 * as panels[n / 16][word][n % 16] = w[n, word]. One copy in that order serves every variant and
 * any number of rows, and a graph lays a tied table out in the same way. */
#ifndef WEFT_OPS_GEMM_LINEAR_PRODUCT_H
#define WEFT_OPS_GEMM_LINEAR_PRODUCT_H

#include "base/blocks.h"
#include "ops/gemm/product.h"

/* How many rows of w make one output: 2 with a gate, and otherwise 1. */
static inline int weft_linear_sides(const weft_call *call) {
    return weft_call_gate(call) ? 2 : 1;
}

/* The `product` of both ops. N is the output's columns. The weights' `channel` axis counts words
 * if they are in blocks, and the fourth operand's runs along K if it is the norm's weight. */
bool weft_linear_as_product(const weft_problem *problem, weft_product *product);

static inline bool weft_linear_is_fused(const weft_call *call) {
    return call->op->product == weft_linear_as_product;
}

/* The problem of `linear` on the same x and float weights, whose packed copy the ops share. Its
 * call is put in `call`. */
weft_problem weft_linear_as_plain(const weft_problem *problem, weft_call *call);

/* A copy of the problem in which an input of the epilogue is broadcast to the output. */
weft_problem weft_linear_broadcast(const weft_problem *problem);
/* Adds the options NORMALIZES and GATE, and puts the norm's epsilon in `numbers`. */
void weft_linear_add_fusions(const weft_call *call, numbers_args *numbers, weft_text *options);

/* Whether the fast kernels can read the problem's blocks, which must fill whole words. */
bool weft_linear_suits_panels(const weft_problem *problem);
/* Where weights lie in panels, for that many elements in each of their rows. */
operand_args weft_panel_args(int64_t row_length);
/* Has weights by blocks packed, unless they lie in panels already, and adds their options. Returns
 * where the kernel finds them. */
operand_args weft_linear_use_panels(const weft_problem *problem, weft_launch *launch);
/* How many terms a kernel adds before it applies a block's scale: a divisor of the block that fills
 * whole words, and is at most `most`. */
int weft_linear_run_terms(const weft_call *call, int most);

/* In general.c, cpu_gemv.c and gpu_gemv.c. */
bool weft_linear_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_linear_plan_cpu_gemv(const weft_problem *problem, weft_launch *launch);
bool weft_linear_plan_gpu_gemv(const weft_problem *problem, weft_launch *launch);

/* The `gemv` variant, which `linear` and `matmul` have too. */
static inline bool weft_gemm_plan_gemv(const weft_problem *problem, weft_launch *launch) {
    return problem->profile->is_processor ? weft_linear_plan_cpu_gemv(problem, launch)
                                          : weft_linear_plan_gpu_gemv(problem, launch);
}

#endif
