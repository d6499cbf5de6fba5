/* Elementwise ops, the general variant. */
#include "cl_kernels/common/general_output.cl"

#define READ(operand) x[operand - 1] = NUMBER_AT(operand, input##operand, &args, here.index);

KERNEL elementwise_general(OUTPUT output,
                           EACH_INPUT(DECLARE_INPUT) general_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(here, &args) {
        number x[MAX_OPERANDS - 1] = {0};
        if (here.is_element) {
            EACH_INPUT(READ);
        }
        number value = FUNCTION(x, args.numbers.parameters);
        put_result(output, &args, &here,
                   finish_with(value, x, &args.numbers, here.is_element, &seen));
    }
    REPORT_PEAKS(seen);
}
