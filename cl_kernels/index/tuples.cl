/* Reads and checks the tuples of indices of gather_nd and the scatters, whose operand 2 they are.
 * scatter_elements has tuples of one index.
 *
 * Options:
 *   REPORTS  defined if an index outside its axis is to be reported in the status buffer */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/index/indices.cl"
#include "cl_kernels/index/tuple_args.h"
#include "layouts/accessors.cl"

/* Stands for the offset or the target of a tuple that has an index outside its axis. */
enum { OUTSIDE = -1 };

/* One index of the tuple that starts at `address`, as it is given. */
INLINE wide given_index(const tuple_args *tuple, global const void *indices, int address,
                        int which) {
    int shift = tuple->entry_shift;
    address += (which >> shift) * tuple->entry_stride + (which & ((1 << shift) - 1));
    return load_index(indices, address);
}

/* The index counted from the start of its axis. One that is outside the axis, even by more than 32
 * bits, is at least the axis's size. */
INLINE uint from_start(const tuple_args *tuple, wide given, int which) {
    int index = narrowed(given);
    return index < 0 && tuple->from_end ? index + tuple->size[which] : index;
}

INLINE int offset_of_tuple(const tuple_args *tuple, global const void *indices, int address) {
    int offset = 0;
    bool is_inside = true;
    EACH_AXIS(which) {
        if (which < tuple->length) {
            uint index = from_start(tuple, given_index(tuple, indices, address, which), which);
            is_inside &= index < tuple->size[which];
            offset += offset_along(&tuple->axes, which, is_inside ? index : 0);
        }
    }
    return is_inside ? offset : OUTSIDE;
}

/* Records the tuple's first index that is outside its axis, unless another is recorded already. */
INLINE void report_tuple(const tuple_args *tuple, global const void *indices, int address,
                         global fault_report *report) {
    EACH_AXIS(which) {
        if (which < tuple->length) {
            wide given = given_index(tuple, indices, address, which);
            if (from_start(tuple, given, which) >= tuple->size[which] &&
                atomic_cmpxchg(&report->has_bad_index, 0, 1 + which) == 0) {
                report->index[0] = given.x;
                report->index[1] = given.y;
            }
        }
    }
}

/* The sum of index[axis] * step[axis]. */
INLINE int steps_to(const int *index, const int *step) {
    int sum = 0;
    EACH_AXIS(axis) {
        sum += index[axis] * step[axis];
    }
    return sum;
}

/* The target of a scatter's update, or OUTSIDE. */
INLINE int target_of(const targets_args *targets, global const void *indices, uint update) {
    int index[RANK];
    unravel(&targets->shape, update, index);
    int offset = offset_of_tuple(&targets->tuple, indices, address_of(&targets->indices, index));
    return offset == OUTSIDE ? OUTSIDE : offset + steps_to(index, targets->own_step);
}

INLINE void report_update(const targets_args *targets, global const void *indices, uint update,
                          global fault_report *report) {
    int address = address_of_number(&targets->indices, &targets->shape, update);
    report_tuple(&targets->tuple, indices, address, report);
}
