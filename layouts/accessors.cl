/* The kernels' side of layouts/view.h: turns a logical index into an address in any layout, and an
 * element's number into its index. The general variants use it, through common/general_output.cl,
 * and so do some others.
 *
 * Options:
 *   RANK  the length of an index. Views of a lower rank have axes of size 1 in front. */
#include "cl_kernels/common/language.cl"

#define EACH_AXIS(axis) _Pragma("unroll") for (int axis = 0; axis < RANK; axis++)

/* What an index along one axis adds to an address. On the blocked axis, the stride leads from one
 * block to the next, and the index's low bits are its lane in the block. */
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

/* The address of the element at `place` along the last axis, in the row that `index` lies in. */
INLINE int address_in_row(const view_args *view, const int *index, int place) {
    int address = view->offset;
    EACH_AXIS(axis) {
        address += offset_along(view, axis, axis == RANK - 1 ? place : index[axis]);
    }
    return address;
}

/* Sets `index` to the index of element `number` in row-major order. */
INLINE void unravel(const shape_args *shape, uint number, int *index) {
    EACH_AXIS(axis) {
        index[RANK - 1 - axis] = take_index(&number, shape->size[RANK - 1 - axis]);
    }
}

/* The address of element `number`, in row-major order, of a view of that shape. */
INLINE int address_of_number(const view_args *view, const shape_args *shape, uint number) {
    int index[RANK];
    unravel(shape, number, index);
    return address_of(view, index);
}

/* Sets `index` to the index of element `number` in a view's memory order, and returns false if that
 * is a padding lane. Because numbers follow memory, neighbouring work-items touch neighbouring
 * addresses in every layout. */
INLINE bool index_of_number(const order_args *order, uint number, int *index) {
    uint lane = number & ((1 << order->block_shift) - 1), block = number >> order->block_shift;
    bool is_element = true;
    EACH_AXIS(axis) {
        /* The index is block / period % steps, where `period` is the product of the steps of the
         * axes that lie further inside, and `steps` is the axis's size, or its number of blocks. */
        uint outer = quotient_of(block, order->period[axis]);
        index[axis] = take_index(&outer, order->steps[axis]);
        if (axis == order->block_axis) {
            index[axis] = (index[axis] << order->block_shift) + lane;
            is_element = index[axis] < order->blocked_size;
        }
    }
    return is_element;
}
