/* The -D options and the kernel arguments with which a quantized GEMM turns its integer sums into
 * results. The kernels' side is cl_kernels/gemm/quantized/requantize.cl. */
#ifndef WEFT_OPS_CORE_REQUANTIZING_H
#define WEFT_OPS_CORE_REQUANTIZING_H

#include "ops/core/problem.h"

/* The words for the values of weft_requantization, ended by NULL. */
extern const char *const weft_requantizations[];

/* The parameter `rounding`, which every row of the gemm family has. */
#define WEFT_REQUANTIZATION                                                                        \
    {                                                                                              \
        "rounding", "of a quantized result: twice as in TensorFlow Lite, or once as in ONNX",      \
            WEFT_CHOICE, .choices = weft_requantizations, .shares_tunings = true                   \
    }

/* Whether the call is a quantized GEMM whose sums could be too large for 32 bits. */
bool weft_has_wide_sums(const weft_call *call);
/* `numbers` must already have the operands' scales. Those of x and the weights are moved into its
 * requantizing_args, and are set to 1. */
void weft_requantizing_args(const weft_problem *problem, numbers_args *numbers, weft_text *options);

#endif
