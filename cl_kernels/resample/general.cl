/* concat, pad, resize and the gradient of an adaptive average pool: the `general` variant, which
 * suits every layout. Each element of the output is a copy of its source (an element of an input),
 * or the weighted sum of its sources. resample/taps.cl says where each op finds those.
 *
 * A work-item makes one element of the output, or one texel of an image.
 *
 * Options: those of common/general_output.cl and of resample/taps.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/resample/blend.cl"

/* Adds one input's sources to the element. */
#define TAKE_IN(operand)                                                                           \
    EACH_TAP(&args, down, right) {                                                                 \
        source from = source_at(&args, operand, out.index, down, right);                           \
        if (from.exists)                                                                           \
            blend_in(&element, from.weight,                                                        \
                     LOAD_NUMBER(operand, input##operand, from.offset, numbers));                  \
    }

KERNEL resample_general(OUTPUT output, EACH_INPUT(DECLARE_INPUT) resample_args args) {
    const numbers_args *numbers = &args.general.numbers;
    EACH_RESULT(out, &args.general) {
        blend element = {background(numbers)};
        if (out.is_element) {
            EACH_INPUT(TAKE_IN);
        }
        if (is_written(&args, out.index))
            put_result(output, &args.general, &out, finish(element.value, numbers));
    }
}
