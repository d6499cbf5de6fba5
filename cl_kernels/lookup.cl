/* gather and gather_elements. An index outside its axis gives the padding value, and if REPORTS is
 * defined, the first work-item to meet one leaves it for the host. */
#include "cl_kernels/results.cl"

INLINE wide index_at(const lookup_plan *plan, global const void *indices, const int *place) {
    int address = address_of(&plan->map.views[2], place);
    return types[2] == type_i64 ? ((global const wide *)indices)[address]
                                : widened(((global const int *)indices)[address]);
}

INLINE void report_index(global fault_report *report, wide index) {
    if (atomic_xchg(&report->has_bad_index, 1))
        return;
    report->index[0] = index.x;
    report->index[1] = index.y;
}

INLINE bits look_up(const lookup_plan *plan, INPUT(1) x, const int *place, int index) {
    int shift = plan->block_shift;
    int along = (index >> shift) * plan->stride + (index & ((1 << shift) - 1));
    return LOAD_ONE(1, x, address_of(&plan->map.views[1], place) + along);
}

KERNEL lookup(OUTPUT output, INPUT(1) x, global const void *indices,
              lookup_plan plan DECLARE_STATUS) {
    const numbers_plan *numbers = &plan.map.numbers;
    EACH_RESULT(here, &plan.map) {
        bits stored = fill_of(numbers);
        if (here.is_element) {
            wide given = index_at(&plan, indices, here.index);
            int index = narrowed(given);
            index += index < 0 ? plan.wrap : 0;
            if ((uint)index < plan.size)
                stored = look_up(&plan, x, here.index, index);
#ifdef REPORTS
            else
                report_index(status + faults.report, given);
#endif
        }
        put_result(output, &plan.map, &here, finish(decode(1, stored, numbers), numbers));
    }
}
