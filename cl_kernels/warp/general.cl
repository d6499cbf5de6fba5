/* The warp family's `general` variant, which suits every layout. Each result combines the elements
 * of x that its taps point to, and warp/taps.cl says where each op finds those.
 *
 * A work-item makes one element of the output, or one texel of an image.
 *
 * Options: those of common/general_output.cl and warp/taps.cl. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/warp/taps.cl"

INLINE blend blend_at(EACH_INPUT(DECLARE_INPUT) const warp_args *args, const int *index) {
    pixel at;
    at.batch = index[0];
    at.group = quotient_of(index[1], args->group_channels);
    EACH_SPATIAL_AXIS(axis) {
        at.index[axis] = index[2 + axis];
    }
    sampling samples;
    locate(EACH_INPUT(PASS_INPUT) args, &at, &samples);
    blend result = empty_blend();
    EACH_SAMPLE(sample, args, &samples) {
        footprint from;
        find_footprint(args, &samples, sample, &from);
        int channel = channel_offset(args, &from, index[1]);
        EACH_INDEX(number, TAPS) {
            tap each = from.taps[number];
            bits stored = each.exists ? LOAD_ONE(1, input1, each.offset + channel) : 0;
            blend_in(&result, decode(1, stored, &args->general.numbers), each.weight, each.exists,
                     from.label);
        }
    }
    return result;
}

KERNEL warp_general(OUTPUT output, EACH_INPUT(DECLARE_INPUT) warp_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        blend result = empty_blend();
        if (out.is_element) {
            CHECK_BATCH_INDEX(&args, out.index[0]);
            result = blend_at(EACH_INPUT(PASS_INPUT)(&args), out.index);
        }
        put_result(
            output, &args.general, &out,
            finish_outcome(outcome_of(result), &args.general.numbers, out.is_element, &seen));
    }
    REPORT_PEAKS(seen);
}
