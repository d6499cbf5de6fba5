/* Describes matmul and linear to their planners: the operands as matrices, and the product. */
#ifndef WEFT_OPS_GEMM_MATMUL_PRODUCT_H
#define WEFT_OPS_GEMM_MATMUL_PRODUCT_H

#include "ops/gemm/product.h"

/* K. */
int64_t weft_matmul_depth(const weft_call *call);
/* The problem with every view broadcast to the same batch axes: x is [..., M, K], the weights are
 * [..., K, N], and the others are [..., M, N]. */
weft_problem weft_matmul_as_matrices(const weft_problem *problem);
/* The `product` of matmul's and linear's rows. It always succeeds. */
bool weft_matmul_as_product(const weft_problem *problem, weft_product *product);

#endif
