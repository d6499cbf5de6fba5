/* What the two planners of the `winograd` variant share: cpu.c and gpu.c. */
#ifndef WEFT_OPS_GEMM_WINOGRAD_VARIANT_H
#define WEFT_OPS_GEMM_WINOGRAD_VARIANT_H

#include "ops/gemm/product.h"

/* Whether the product is a convolution in one group with 3x3 taps at stride 1 along y and x, and
 * what reads its result can bear Winograd's roundings. */
bool weft_winograd_suits(const weft_product *product);

/* The length of the sums that are taken for each point: the channels of each plane of the window.
 */
static inline int64_t weft_winograd_depth(const product_args *args) {
    return (int64_t)args->z.taps * args->channels;
}

#endif
