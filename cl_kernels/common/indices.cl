/* Indices and addresses that have as many lanes as a `number`, so that one text computes them for a
 * single element or for 16 that need not be neighbours. The resample kernels and the norms' CPU
 * kernel use them. */
#include "cl_kernels/common/element.cl"
#include "layouts/accessors.cl"

typedef VECTOR(int) place; /* an index or an address in each lane */
typedef VECTOR(int) mask;  /* the result of comparing them */
#define ALWAYS ((mask)-1)  /* true in every lane */

/* What an index along one axis adds to an address: offset_along() for each lane. */
INLINE place offsets_along(const view_args *view, int axis, place index) {
    int shift = axis == view->block_axis ? view->block_shift : 0;
    return (index >> shift) * view->stride[axis] + (index & ((1 << shift) - 1));
}

/* Whether 0 <= index < size. A negative index is large as an unsigned number. */
INLINE mask is_within(place index, int size) {
    return AS(uint, index) < (uint)size;
}
