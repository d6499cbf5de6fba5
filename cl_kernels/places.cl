/* Indices and addresses with the width of a number: one, or a vector of them that need not be
 * neighbours. A mask is what comparing them gives. */
#include "cl_kernels/element.cl"
#include "layouts/accessors.cl"

typedef VECTOR(int) place;
typedef VECTOR(int) mask;

INLINE place offsets_along(const view_plan *view, int axis, place index) {
    int shift = axis == view->block_axis ? view->block_shift : 0;
    return (index >> shift) * view->stride[axis] + (index & ((1 << shift) - 1));
}

/* What the first `axes` of the index make of an address. */
INLINE place addresses_of(const view_plan *view, const place *index, int axes) {
    place address = view->offset;
    UNROLLED(int axis = 0; axis < axes; axis++) {
        address += offsets_along(view, axis, index[axis]);
    }
    return address;
}

/* Whether 0 <= index < size. */
INLINE mask is_within(place index, int size) {
    return AS(uint, index) < (uint)size;
}

#ifdef IS_SCALAR
INLINE bool any_lane(mask chosen) {
    return chosen != 0;
}
#endif
