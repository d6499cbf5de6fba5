/* gather and gather_elements: the `general` variant, which is their only one.
 *
 *   gather:           y[i..., j..., k...] = x[i..., indices[j...], k...]
 *   gather_elements:  y[i..., j, k...] = x[i..., indices[i..., j, k...], k...]
 *
 * The host lines both inputs' views up with the output's axes, so the two ops are the same here. A
 * work-item makes one element of the output, or one texel of an image. An index outside its axis
 * gives zero, which for a quantized type is the zero point.
 *
 * Options: those of common/general_output.cl, and
 * REPORTS  if defined, an index outside its axis is also reported in the status buffer */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/index/args.h"

/* The index for the output's element `out_index`, widened to 64 bits. */
INLINE wide index_at(const index_args *args, global const void *indices, const int *out_index) {
    int address = address_of(&args->general.views[2], out_index);
    return bytes_of(2) == 8 ? ((global const wide *)indices)[address]
                            : sign_extended(((global const int *)indices)[address]);
}

/* Records an index that is outside its axis, for the host's error message. Only the first work-item
 * to meet one does. */
INLINE void report_index(global fault_report *report, wide index) {
    if (atomic_xchg(&report->has_bad_index, 1))
        return;
    report->index[0] = index.x;
    report->index[1] = index.y;
}

/* Loads the element of x at `index` along the indexed axis. The view of x leaves out that axis,
 * whose offset is added here. */
INLINE bits look_up(const index_args *args, INPUT(1) x, const int *out_index, int index) {
    int shift = args->block_shift;
    int along = (index >> shift) * args->stride + (index & ((1 << shift) - 1));
    return LOAD_ONE(1, x, address_of(&args->general.views[1], out_index) + along);
}

KERNEL index_general(OUTPUT output, INPUT(1) x, global const void *indices,
                     index_args args DECLARE_STATUS) {
    const numbers_args *numbers = &args.general.numbers;
    EACH_RESULT(out, &args.general) {
        bits stored = fill_of(numbers);
        if (out.is_element) {
            wide given = index_at(&args, indices, out.index);
            /* This saturates, so an index beyond 32 bits stays outside the axis. */
            int index = narrowed(given);
            index += index < 0 ? args.wrap : 0;
            if ((uint)index < args.size)
                stored = look_up(&args, x, out.index, index);
#ifdef REPORTS
            else
                report_index(status + faults.report, given);
#endif
        }
        put_result(output, &args.general, &out, finish(decode(1, stored, numbers), numbers));
    }
}
