/* Indices and addresses with the width of a number: one, or a vector of them that need not be
 * neighbours. A mask is what comparing them gives. */
#include "cl_kernels/common/element.cl"
#include "layouts/accessors.cl"

typedef VECTOR(int) place;
typedef VECTOR(int) mask;
#define ALWAYS ((mask)-1)

INLINE place offsets_along(const view_args *view, int axis, place index) {
    int shift = axis == view->block_axis ? view->block_shift : 0;
    return (index >> shift) * view->stride[axis] + (index & ((1 << shift) - 1));
}

/* Whether 0 <= index < size. */
INLINE mask is_within(place index, int size) {
    return AS(uint, index) < (uint)size;
}
