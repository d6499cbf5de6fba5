/* gather and gather_elements. An index outside its axis gives the padding value, and if REPORTS is
 * defined, the first work-item to meet one leaves it for the host. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/index/args.h"

INLINE wide index_at(const index_args *args, global const void *indices, const int *place) {
    int address = address_of(&args->general.views[2], place);
    return types[2] == type_i64 ? ((global const wide *)indices)[address]
                                : widened(((global const int *)indices)[address]);
}

INLINE void report_index(global fault_report *report, wide index) {
    if (atomic_xchg(&report->has_bad_index, 1))
        return;
    report->index[0] = index.x;
    report->index[1] = index.y;
}

INLINE bits look_up(const index_args *args, INPUT(1) x, const int *place, int index) {
    int shift = args->block_shift;
    int along = (index >> shift) * args->stride + (index & ((1 << shift) - 1));
    return LOAD_ONE(1, x, address_of(&args->general.views[1], place) + along);
}

KERNEL index_general(OUTPUT output, INPUT(1) x, global const void *indices,
                     index_args args DECLARE_STATUS) {
    const numbers_args *numbers = &args.general.numbers;
    EACH_RESULT(here, &args.general) {
        bits stored = fill_of(numbers);
        if (here.is_element) {
            wide given = index_at(&args, indices, here.index);
            int index = narrowed(given);
            index += index < 0 ? args.wrap : 0;
            if ((uint)index < args.size)
                stored = look_up(&args, x, here.index, index);
#ifdef REPORTS
            else
                report_index(status + faults.report, given);
#endif
        }
        put_result(output, &args.general, &here, finish(decode(1, stored, numbers), numbers));
    }
}
