/* The gather family, the general variant. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/resample/blend.cl"

#define TAKE_IN(operand)                                                                           \
    EACH_TAP(&args, down, right) {                                                                 \
        source from = source_at(&args, operand, here.index, down, right);                          \
        if (from.exists)                                                                           \
            blend_in(&all, from.weight,                                                            \
                     LOAD_NUMBER(operand, input##operand, from.offset, numbers));                  \
    }

KERNEL resample_general(OUTPUT output, EACH_INPUT(DECLARE_INPUT) resample_args args) {
    const numbers_args *numbers = &args.general.numbers;
    EACH_RESULT(here, &args.general) {
        blend all = {background(numbers)};
        if (here.is_element) {
            EACH_INPUT(TAKE_IN);
        }
        if (is_ours(&args, here.index))
            put_result(output, &args.general, &here, finish(all.value, numbers));
    }
}
