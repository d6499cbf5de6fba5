/* The final kernel of norm/general.cl, for an output that is an image. That kernel has left each
 * normalization group's statistics in `measured`. A work-item here makes one texel, and normalizes
 * each of its four lanes by the statistics of that lane's group.
 *
 * Options: those of common/general_output.cl and of norm/statistics.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/norm/statistics.cl"

#define READ(operand) x[operand - 1] = NUMBER_AT(operand, input##operand, &args.general, out.index);

/* The row-major number of the normalization group that has the element `index`. */
INLINE int norm_group_of(const norm_texels_args *args, const int *index) {
    int norm_group = 0;
    EACH_AXIS(axis) {
        norm_group = norm_group * args->norm_group_count[axis] +
                     quotient_of(index[axis], args->norm_group_size[axis]);
    }
    return norm_group;
}

KERNEL norm_general_texels(OUTPUT output,
                           EACH_INPUT(DECLARE_INPUT) global const statistics *measured,
                           norm_texels_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        result_bits value = 0;
        if (out.is_element) {
            real x[MOST_INPUTS];
            EACH_INPUT(READ);
            value = normalized(x, measured[norm_group_of(&args, out.index)], &args.general.numbers,
                               ALL_LANES, &seen);
        }
        put_result(output, &args.general, &out, value);
    }
    REPORT_PEAKS(seen);
}
