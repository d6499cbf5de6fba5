/* Address arithmetic along one axis of a product's operand, for all the fast variants. */
#include "cl_kernels/common/language.cl"
#include "cl_kernels/gemm/args.h"

/* What an index adds to an address. A blocked axis has contiguous blocks of 2^shift elements,
 * `stride` apart, and any other axis has a shift of 0. This is a macro so that the index may be a
 * vector. */
#define OFFSET_ALONG(axis, index)                                                                  \
    (((index) >> (axis).shift) * (axis).stride + ((index) & ((1 << (axis).shift) - 1)))

INLINE int along(axis_args axis, int index) {
    return OFFSET_ALONG(axis, index);
}

INLINE int divide_up(int size, int divisor) {
    return (size + divisor - 1) / divisor;
}
