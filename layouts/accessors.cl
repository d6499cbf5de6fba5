/* Addresses in any layout, for the general variants. RANK is the length of an index. */
#include "cl_kernels/common/language.cl"

#define EACH_AXIS(axis) _Pragma("unroll") for (int axis = 0; axis < RANK; axis++)

/* What one axis adds to an address. */
INLINE int offset_along(const view_args *view, int axis, int index) {
    int shift = axis == view->block_axis ? view->block_shift : 0;
    return (index >> shift) * view->stride[axis] + (index & ((1 << shift) - 1));
}

INLINE int address_of(const view_args *view, const int *index) {
    int address = view->offset;
    EACH_AXIS(axis) {
        address += offset_along(view, axis, index[axis]);
    }
    return address;
}

/* The index of the walk's element `number`; false if that is a padding lane. Numbers follow
 * memory, so neighbouring work-items touch neighbouring addresses in every layout. */
INLINE bool advance_to(const order_args *order, uint number, int *index) {
    uint lane = number & ((1 << order->block_shift) - 1), block = number >> order->block_shift;
    bool is_element = true;
    EACH_AXIS(axis) {
        uint outer = quotient_of(block, order->period[axis]);
        index[axis] = take_index(&outer, order->steps[axis]);
        if (axis == order->block_axis) {
            index[axis] = (index[axis] << order->block_shift) + lane;
            is_element = index[axis] < order->blocked_size;
        }
    }
    return is_element;
}
