/* What the kernels of gather and gather_elements share.
 *
 *   gather:           y[i..., j..., k...] = x[i..., indices[j...], k...]
 *   gather_elements:  y[i..., j, k...] = x[i..., indices[i..., j, k...], k...]
 *
 * The host lines both inputs' views up with the output's axes, so the two ops are the same here.
 * The view of x leaves out the indexed axis. An index outside that axis gives zero, which for a
 * quantized type is the zero point.
 *
 * Options: those of common/functions.cl and layouts/accessors.cl, and
 *   REPORTS  if defined, an index outside its axis is also reported in the status buffer */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/index/args.h"
#include "cl_kernels/index/indices.cl"
#include "layouts/accessors.cl"

/* The launch's slot in the status buffer, in a kernel whose parameters end in DECLARE_STATUS. */
#ifdef REPORTS
#define OWN_REPORT (status + faults.report)
#else
#define OWN_REPORT 0
#endif

/* Records an index that is outside its axis, for the host's error message. Only the first work-item
 * to meet one does. */
INLINE void report_index(global fault_report *report, wide index) {
#ifdef REPORTS
    if (atomic_xchg(&report->has_bad_index, 1))
        return;
    report->index[0] = index.x;
    report->index[1] = index.y;
#endif
}

/* Returns whether the index at `address` is inside its axis, and sets `offset` to what it then adds
 * to an address in x. */
INLINE bool look_up(const index_args *args, global const void *indices, int address,
                    global fault_report *report, int *offset) {
    wide given = load_index(indices, address);
    /* This saturates, so an index beyond 32 bits stays outside the axis. */
    int index = narrowed(given), shift = args->block_shift;
    index += index < 0 ? args->wrap : 0;
    if ((uint)index >= args->size) {
        report_index(report, given);
        return false;
    }
    *offset = (index >> shift) * args->stride + (index & ((1 << shift) - 1));
    return true;
}

INLINE result_bits gathered(const index_args *args, bits stored) {
    return finish(decode(1, stored, &args->general.numbers), &args->general.numbers);
}
