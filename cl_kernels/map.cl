/* Elementwise ops, the general variant. */
#include "cl_kernels/results.cl"

#define READ(operand) x[operand - 1] = NUMBER_AT(operand, input##operand, &plan, here.index);

KERNEL map(OUTPUT output, EACH_INPUT(DECLARE_INPUT) map_plan plan DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(here, &plan) {
        number x[PLAN_OPERANDS - 1] = {0};
        if (here.is_element) {
            EACH_INPUT(READ);
        }
        number value = FUNCTION(x, plan.numbers.parameters);
        put_result(output, &plan, &here,
                   finish_with(value, x, &plan.numbers, here.is_element, &seen));
    }
    REPORT_PEAKS(seen);
}
