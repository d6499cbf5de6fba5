/* The gather family, the general variant: one work-item for each element of the output. */
#include "cl_kernels/sources.cl"

#ifdef BLENDS
#define REDUCE_sum
#include "cl_kernels/reducers.cl"
#endif

INLINE source source_at(const gather_plan *plan, int operand, const int *index, int down,
                        int right) {
    source from = source_of(plan, operand, (1 << RANK) - 1, index, down, right);
    from.offset += plan->map.views[operand].offset;
    return from;
}

/* `so_far`, with what this input gives to it. */
INLINE number with_input(int operand, global const void *input, const gather_plan *plan,
                         const int *index, number so_far) {
    const numbers_plan *numbers = &plan->map.numbers;
#ifdef BLENDS
    partial all = partial_of(so_far, 0);
    for (int down = 0; down < TAPS_ALONG(plan, ROW); down++) {
        for (int right = 0; right < TAPS_ALONG(plan, COLUMN); right++) {
            source from = source_at(plan, operand, index, down, right);
            if (!from.exists)
                break;
            real term = from.weight * load_number(operand, input, from.offset, numbers);
#ifdef HAS_LONG_SUMS
            all = merge(all, partial_of(term, 0));
#else
            all = add_term(all, term, 0);
#endif
        }
    }
    return all.value;
#else
    source from = source_at(plan, operand, index, 0, 0);
    return from.exists ? load_number(operand, input, from.offset, numbers) : so_far;
#endif
}

#define TAKE_IN(operand) value = with_input(operand, input##operand, &plan, index, value);

KERNEL gather(global void *output, EACH_INPUT(DECLARE_INPUT) gather_plan plan) {
    if (get_global_id(0) >= plan.map.walk.count)
        return;
    int index[RANK];
    result_bits result = 0;
    if (walk_to(&plan.map.walk, get_global_id(0), index)) {
        number value = background(&plan.map.numbers);
        EACH_INPUT(TAKE_IN);
        result = finish(value, &plan.map.numbers);
    }
    EACH_AXIS(axis) {
        if (!IS_OURS(&plan, axis, index[axis]))
            return;
    }
    store_one(output, address_of(&plan.map.views[0], index), result);
}
