/* The second stage of norm/general.cl, where the output is an image. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/norm/statistics.cl"

#define READ(operand)                                                                              \
    x[operand - 1] = NUMBER_AT(operand, input##operand, &args.general, here.index);

INLINE int set_of(const norm_texels_args *args, const int *index) {
    int set = 0;
    EACH_AXIS(axis) {
        set = set * args->sets[axis] + quotient_of(index[axis], args->set_size[axis]);
    }
    return set;
}

KERNEL norm_general_texels(OUTPUT output,
                           EACH_INPUT(DECLARE_INPUT) global const statistics *measured,
                           norm_texels_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(here, &args.general) {
        result_bits value = 0;
        if (here.is_element) {
            real x[BIAS];
            EACH_INPUT(READ);
            value = normalized(x, measured[set_of(&args, here.index)], &args.general.numbers,
                               ALL_LANES, &seen);
        }
        put_result(output, &args.general, &here, value);
    }
    REPORT_PEAKS(seen);
}
