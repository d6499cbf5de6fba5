/* rotary_embedding: the `general` variant, which suits every layout. A work-item makes one element
 * of the output, or one texel of an image.
 *
 * Options: those of common/general_output.cl and rotary/rotation.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/rotary/rotation.cl"

#define READ(operand, column)                                                                      \
    LOAD_NUMBER(operand, input##operand, address_in(args, at, operand, column),                    \
                &args->general.numbers)

INLINE real result_at(EACH_INPUT(DECLARE_INPUT) const rotary_args *args, const row *at,
                      int column) {
    real x = READ(1, column);
    if (column >= args->width)
        return x;
    int angle = angle_of(args, column);
    return rotated(x, READ(1, partner_of(args, column)), READ(2, angle), READ(3, angle),
                   is_second_of_pair(args, column));
}

KERNEL rotary_general(OUTPUT output, EACH_INPUT(DECLARE_INPUT) rotary_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        real value = 0;
        if (out.is_element) {
            row at;
            find_row(EACH_INPUT(PASS_INPUT)(&args), out.index, OWN_REPORT, &at);
            value = result_at(EACH_INPUT(PASS_INPUT)(&args), &at, out.index[COLUMN_AXIS]);
        }
        put_result(output, &args.general, &out,
                   finish_with(value, 0, &args.general.numbers, out.is_element, &seen));
    }
    REPORT_PEAKS(seen);
}
