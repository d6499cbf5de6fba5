/* The planning that the kernels of the `direct` variant share. */
#ifndef WEFT_OPS_GEMM_DIRECT_CPU_H
#define WEFT_OPS_GEMM_DIRECT_CPU_H

#include "ops/gemm/direct/items.h"

/* Whether cl_kernels/gemm/direct/cpu_results.cl can store the product's sums. */
bool weft_direct_can_store(const weft_product *product);
/* Whether cl_kernels/gemm/direct/cpu_strips.cl takes a depthwise window with those axes. */
bool weft_direct_has_strips(const conv_axis_args *y, const conv_axis_args *x);
/* Adds that file's options, but for BLOCK_ROWS, and fills in the product's `numbers`. */
void weft_direct_add_strip_options(weft_product *product, weft_launch *launch);
/* About how long a row takes that has so many vectors, and so many floats or quads along K. */
int64_t weft_direct_row_cycles(int64_t vectors, int64_t words);

#endif
