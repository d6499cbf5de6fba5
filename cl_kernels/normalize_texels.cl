/* The second stage of normalize_sets.cl, where the output is an image. */
#include "cl_kernels/results.cl"
#include "cl_kernels/statistics.cl"

#define READ(operand) x[operand - 1] = NUMBER_AT(operand, input##operand, &plan.map, here.index);

INLINE int set_of(const normalize_texels_plan *plan, const int *index) {
    int set = 0;
    EACH_AXIS(axis) {
        set = set * plan->sets[axis] + quotient_of(index[axis], plan->set_size[axis]);
    }
    return set;
}

KERNEL normalize_texels(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global const statistics *measured,
                        normalize_texels_plan plan DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(here, &plan.map) {
        result_bits value = 0;
        if (here.is_element) {
            real x[BIAS];
            EACH_INPUT(READ);
            value = normalized(x, measured[set_of(&plan, here.index)], &plan.map.numbers, ALL_LANES,
                               &seen);
        }
        put_result(output, &plan.map, &here, value);
    }
    REPORT_PEAKS(seen);
}
