/* What the kernels of a quantized product need to know: see
 * cl_kernels/gemm/quantized/requantize.cl. */
#ifndef WEFT_OPS_CORE_REQUANTIZING_H
#define WEFT_OPS_CORE_REQUANTIZING_H

#include "ops/core/problem.h"

extern const char *const weft_requantizations[];

/* The parameter that every product has. */
#define WEFT_REQUANTIZATION                                                                        \
    {                                                                                              \
        "rounding", "of a quantized result: twice as in TensorFlow Lite, or once as in ONNX",      \
            WEFT_CHOICE, .choices = weft_requantizations, .shares_tunings = true                   \
    }

/* Whether a product is quantized, and has too many terms for a sum of 32 bits. */
bool weft_has_wide_sums(const weft_call *call);
void weft_requantizing_args(const weft_call *call, numbers_args *numbers, weft_text *options);

#endif
