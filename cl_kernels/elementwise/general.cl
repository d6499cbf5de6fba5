/* The elementwise ops, `general` variant: output[i] = FUNCTION(input1[i], input2[i], ...) for each
 * index i, in any layouts. The host has already broadcast the inputs' views to the output's shape.
 * One work-item computes one element, or one texel of an image.
 *
 * Options, besides those of common/general_output.cl:
 *   FUNCTION  the op's function in common/functions.cl, such as op_add */
#include "cl_kernels/common/general_output.cl"

#define READ(operand) x[operand - 1] = NUMBER_AT(operand, input##operand, &args, current.index);

KERNEL elementwise_general(OUTPUT output,
                           EACH_INPUT(DECLARE_INPUT) general_args args DECLARE_STATUS) {
    /* The largest results, from which the host tells if halves overflow: see common/faults.cl. */
    peaks seen = NO_PEAKS;
    EACH_RESULT(current, &args) {
        number x[MAX_OPERANDS - 1] = {0};
        if (current.is_element) { /* not a padding lane, nor past the output's end */
            EACH_INPUT(READ);
        }
        number value = FUNCTION(x, args.numbers.parameters);
        put_result(output, &args, &current,
                   finish_with(value, x, &args.numbers, current.is_element, &seen));
    }
    REPORT_PEAKS(seen);
}
