/* What the two planners of the `winograd` variant share: cpu.c and gpu.c. */
#ifndef WEFT_OPS_GEMM_WINOGRAD_VARIANT_H
#define WEFT_OPS_GEMM_WINOGRAD_VARIANT_H

#include "ops/gemm/product.h"

/* Whether the product is a convolution by 3x3 taps at stride 1 in one group, and what reads its
 * result can bear Winograd's roundings. */
bool weft_winograd_suits(const weft_product *product);

#endif
