/* What the kernels of cumsum and cumprod share. A line is the elements that differ only along the
 * scanned axis. A kernel goes along it in steps from 0, which start at the line's end in a reversed
 * scan. If the axis is blocked in the output, its padding lanes count as steps too.
 *
 * Options: those of common/reducers.cl and layouts/accessors.cl, and
 *   IS_EXCLUSIVE  1 if a result leaves out the element at its own place, else 0
 *   IS_REVERSED   1 if the scan starts at the end of the axis, else 0 */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/scan/args.h"
#include "layouts/accessors.cl"

typedef struct {
    int output, input; /* the addresses of its first elements */
    int last_index;    /* its index along the last axis */
    int is_in_output;  /* false past the last line */
    int has_elements;  /* false there too, and for a line of padding lanes */
} line;

/* Lines are numbered in the output's memory order. */
INLINE line line_numbered(const scan_args *args, uint number) {
    int index[RANK];
    line found;
    found.is_in_output = number < args->general.order.count;
    found.has_elements = index_of_number(&args->general.order, number, index) && found.is_in_output;
    found.output = address_of(&args->general.views[0], index);
    found.input = address_of(&args->general.views[1], index);
    found.last_index = index[RANK - 1];
    return found;
}

/* The lowest index along the axis among `count` steps from `step` on. */
INLINE int position_of(const scan_args *args, uint step, int count) {
    return IS_REVERSED ? args->steps - count - step : step;
}

INLINE int offset_at(scan_axis_args axis, int position) {
    return (position >> axis.block_shift) * axis.stride +
           (position & ((1 << axis.block_shift) - 1));
}

/* The bits to store for an element, from the totals without it and with it. */
INLINE result_bits scanned(const scan_args *args, partial without, partial with) {
#if IS_EXCLUSIVE
    return conclude(without, 1, &args->general.numbers);
#else
    return conclude(with, 1, &args->general.numbers);
#endif
}

#ifdef IS_SCALAR
INLINE bool is_element_at(const scan_args *args, line along, uint step) {
    return along.has_elements && (uint)position_of(args, step, 1) < args->length;
}

/* The term at a step, which is neutral if the line has no element there. */
INLINE number term_at(const scan_args *args, INPUT(1) input, line along, uint step) {
    if (!is_element_at(args, along, step))
        return neutral();
    int address = along.input + offset_at(args->input, position_of(args, step, 1));
    return LOAD_NUMBER(1, input, address, &args->general.numbers);
}

INLINE int output_address(const scan_args *args, line along, uint step, int count) {
    return along.output + offset_at(args->output, position_of(args, step, count));
}
#endif
