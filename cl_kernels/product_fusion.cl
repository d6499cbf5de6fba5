/* What is fused into a product's stores: a chain that may read an extra input, and a shuffle.
 *
 * SCATTERS  if defined, the output's channels lie where the plan's scatter says, and not a stride
 *           apart */
#include "cl_kernels/functions.cl"
#include "cl_kernels/product_plans.h"

#define HAS_BIAS (INPUT_COUNT >= OPERAND_BIAS)
#define HAS_EXTRA (INPUT_COUNT >= OPERAND_EXTRA)

INLINE result_bits finish_sum(number sum, number extra, const numbers_plan *numbers) {
    number x[OPERAND_EXTRA];
    x[OPERAND_EXTRA - 1] = extra;
    return finish_with(sum, x, numbers);
}

/* What a channel adds to an address. */
INLINE int scattered(const scatter_plan *scatter, uint channel) {
    int offset = take_digit(&channel, scatter->sizes[0]) * scatter->strides[0];
    offset += take_digit(&channel, scatter->sizes[1]) * scatter->strides[1];
    return offset + channel * scatter->strides[2];
}
