/* tensor_scatter, the `general` variant:
 *
 *   y = x, but y[b, i..., starts[b] + j, k...] = updates[b, i..., j, k...]
 *
 * A work-item makes one element of the output, or one texel of an image. If the output is x itself,
 * a work-item stores one element of the updates instead, and the rest of x is not touched.
 *
 * Options: those of common/general_output.cl, and
 *   IN_PLACE  1 if the output is x, and then `order` numbers the updates; else 0
 *   REPORTS   defined if a position outside the axis is to be reported in the status buffer */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/index/args.h"
#include "cl_kernels/index/indices.cl"

/* The axis is a kernel argument, and an array that is indexed by one would not stay in registers.
 */
INLINE int index_along(const int *index, int wanted) {
    int found = 0;
    EACH_AXIS(axis) {
        found = axis == wanted ? index[axis] : found;
    }
    return found;
}

INLINE void move_along(int *index, int wanted, int position) {
    EACH_AXIS(axis) {
        index[axis] = axis == wanted ? position : index[axis];
    }
}

/* The start modulo the axis's size if positions wrap around. Otherwise it is only brought near
 * enough to the axis that sums with it can't overflow. */
INLINE int reduced_start(const tensor_scatter_args *args, wide given) {
    int start = narrowed(given);
    if (!args->wraps)
        return clamp(start, -args->length, args->size);
    if ((uint)start < args->size)
        return start;
    /* The division is unsigned, so a negative start is mirrored: ~n is -1 - n. */
    wide size = sign_extended(args->size), mirrored = start < 0 ? ~given : given;
    int rest = wide_difference(mirrored, wide_product(wide_quotient(mirrored, size), size)).x;
    return start < 0 ? args->size - 1 - rest : rest;
}

/* Records a position outside the axis that the updates would take, if there is one. */
INLINE void report_start(const tensor_scatter_args *args, wide given, global fault_report *report) {
    int start = narrowed(given);
    if ((uint)start <= args->size - args->length || args->length == 0 ||
        atomic_xchg(&report->has_bad_index, 1))
        return;
    wide position = (uint)start < args->size ? sign_extended(args->size) : given;
    report->index[0] = position.x;
    report->index[1] = position.y;
}

KERNEL index_general_tensor_scatter(OUTPUT output, INPUT(1) x, global const void *starts,
                                    INPUT(3) updates, tensor_scatter_args args DECLARE_STATUS) {
    const general_args *general = &args.general;
    EACH_RESULT(out, general) {
        number value = 0;
        if (out.is_element) {
            wide given = load_index(starts, address_of(&general->views[2], out.index));
            int start = reduced_start(&args, given), own = index_along(out.index, args.axis);
#ifdef REPORTS
            report_start(&args, given, status + faults.report);
#endif
#if IN_PLACE
            value = NUMBER_AT(3, updates, general, out.index);
            uint position = (uint)start + own;
            position -= args.wraps && position >= args.size ? args.size : 0;
            move_along(out.index, args.axis, position);
            out.is_in_output = position < args.size;
#else
            uint update = (uint)own - start + (args.wraps && own < start ? args.size : 0);
            if (update < args.length) {
                move_along(out.index, args.axis, update);
                value = NUMBER_AT(3, updates, general, out.index);
                move_along(out.index, args.axis, own);
            } else {
                value = NUMBER_AT(1, x, general, out.index);
            }
#endif
        }
        put_result(output, general, &out, finish(value, &general->numbers));
    }
}
