/* Addresses along the axes of a product's operands. */
#include "cl_kernels/common/language.cl"
#include "cl_kernels/gemm/args.h"

#define OFFSET_ALONG(axis, index)                                                                  \
    (((index) >> (axis).shift) * (axis).stride + ((index) & ((1 << (axis).shift) - 1)))

INLINE int along(axis_args axis, int index) {
    return OFFSET_ALONG(axis, index);
}

INLINE int divide_up(int size, int divisor) {
    return (size + divisor - 1) / divisor;
}
