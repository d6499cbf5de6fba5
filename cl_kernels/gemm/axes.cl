/* Address arithmetic along one axis of a product's operand, for all the fast variants.
 *
 * Options:
 * IS_3D  if 1, the product has a z axis. Otherwise its kernel has no code for one */
#include "cl_kernels/common/language.cl"
#include "cl_kernels/gemm/args.h"

#ifndef IS_3D
#define IS_3D 0
#endif

/* What an index adds to an address. A blocked axis has contiguous blocks of 2^shift elements,
 * `stride` apart, and any other axis has a shift of 0. This is a macro so that the index may be a
 * vector. */
#define OFFSET_ALONG(axis, index)                                                                  \
    (((index) >> (axis).shift) * (axis).stride + ((index) & ((1 << (axis).shift) - 1)))

INLINE int along(axis_args axis, int index) {
    return OFFSET_ALONG(axis, index);
}

/* What a position along z adds to an address. */
INLINE int offset_of_plane(const operand_args *axes, int z) {
    return IS_3D ? along(axes->z, z) : 0;
}

/* Whether the input has that position along z. */
INLINE bool has_plane(const product_args *product, uint z) {
    return !IS_3D || z < product->z.input_size;
}

/* The window's size along z. */
INLINE int planes_of_taps(const product_args *product) {
    return IS_3D ? product->z.taps : 1;
}

INLINE int divide_up(int size, int divisor) {
    return (size + divisor - 1) / divisor;
}
