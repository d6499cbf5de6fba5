/* gather and gather_elements. */
#include "cl_kernels/results.cl"

INLINE int index_at(const lookup_plan *plan, global const void *indices, const int *place) {
    int address = address_of(&plan->map.views[2], place);
    int index = types[2] == type_i64 ? narrowed(((global const wide *)indices)[address])
                                     : ((global const int *)indices)[address];
    return index < 0 ? index + plan->size : index;
}

INLINE bits look_up(const lookup_plan *plan, INPUT(1) x, global const void *indices,
                    const int *place) {
    int index = index_at(plan, indices, place), shift = plan->block_shift;
    if ((uint)index >= plan->size)
        return fill_of(&plan->map.numbers);
    int along = (index >> shift) * plan->stride + (index & ((1 << shift) - 1));
    return LOAD_ONE(1, x, address_of(&plan->map.views[1], place) + along);
}

KERNEL lookup(OUTPUT output, INPUT(1) x, global const void *indices, lookup_plan plan) {
    const numbers_plan *numbers = &plan.map.numbers;
    EACH_RESULT(here, &plan.map) {
        bits stored = here.is_element ? look_up(&plan, x, indices, here.index) : 0;
        put_result(output, &plan.map, &here, finish(decode(1, stored, numbers), numbers));
    }
}
