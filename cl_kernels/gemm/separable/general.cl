/* separable_conv2d, the `general` variant, which suits every layout and type. A work-item computes
 * one element of the output, or one texel of an image, and all of the middle that it reads.
 *
 * The options are those of the included files. */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/gemm/axes.cl"
#include "cl_kernels/gemm/general_epilogue.cl"
#include "cl_kernels/gemm/separable/middle.cl"

enum { N, C, H, W };

INLINE int address_in(const vector_args *vector, int index) {
    return vector->offset + along(vector->axis, index);
}

/* The depthwise sum of a channel at the output's pixel, without the bias. Quantized factors are
 * not scaled. */
INLINE total filter_pixel(const separable_args *args, INPUT(OPERAND_X) input, INPUT(5) filters,
                          const int *index, int channel) {
    const view_args *x = &args->general.views[OPERAND_X];
    const middle_args *middle = &args->middle;
    int plane = x->offset + offset_along(x, N, index[N]) + offset_along(x, C, channel);
    int filter = middle->filters.offset + along(middle->filters.channel, channel);
    partial sum = partial_of_nothing();
    for (int i = 0; i < args->y.taps; i++) {
        uint row = index[H] * args->y.stride + i * args->y.dilation - args->y.padding;
        for (int j = 0; j < args->x.taps && row < args->y.input_size; j++) {
            uint column = index[W] * args->x.stride + j * args->x.dilation - args->x.padding;
            if (column >= args->x.input_size)
                continue;
            int pixel = plane + offset_along(x, H, row) + offset_along(x, W, column);
            int tap = filter + along(middle->filters.y, i) + along(middle->filters.x, j);
#if REQUANTIZES
            number weight =
                decode_whole(type_of(FILTERS_LIKE), load_one(FILTERS_LIKE, filters, tap)) -
                middle->filters.zero_point;
#else
            number weight = as_float(LOAD_ONE(5, filters, tap));
#endif
            number value = LOAD_NUMBER(OPERAND_X, input, pixel, &args->general.numbers);
            sum = merge(sum, partial_of(value * weight, 0));
        }
    }
    return sum.value;
}

/* An element of the middle, less its zero point. */
INLINE number middle_at(const separable_args *args, EACH_INPUT(DECLARE_INPUT) INPUT(5) filters,
                        const int *index, int channel) {
    const middle_args *middle = &args->middle;
    summed bias = decode_bias(
        LOAD_ONE(OPERAND_BIAS, input3, address_in(&middle->bias, args->columns + channel)),
        &args->general.numbers);
    total sum = filter_pixel(args, input1, filters, index, channel) + bias;
#if REQUANTIZES
    float scale = 1;
#if HAS_FOURTH
    scale = as_float(
        LOAD_ONE(OPERAND_EXTRA, input4, address_in(&middle->scales, args->columns + channel)));
#endif
    numbers_args numbers = numbers_of_middle(middle);
    uint stored = requantize(sum, rescaler_for(scale, bias, &numbers), &numbers);
    return decode_whole(type_of(OPERAND_X), stored) - middle->zero_point;
#else
    return activated_middle(sum, middle);
#endif
}

KERNEL gemm_separable_general(OUTPUT output,
                              DECLARE_SEPARABLE_INPUTS separable_args args DECLARE_STATUS) {
    const view_args *w = &args.general.views[OPERAND_WEIGHTS];
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        partial sum = partial_of_nothing();
        for (int channel = 0; out.is_element && channel < args.channels; channel++) {
            int address =
                w->offset + offset_along(w, N, out.index[C]) + offset_along(w, C, channel);
            number weight = LOAD_NUMBER(OPERAND_WEIGHTS, input2, address, &args.general.numbers);
            number value = middle_at(&args, EACH_INPUT(PASS_INPUT) filters, out.index, channel);
            sum = merge(sum, partial_of(value * weight, 0));
        }
        put_sum(output, EACH_INPUT(PASS_INPUT)(&args.general), &out, sum.value, &seen);
    }
    REPORT_PEAKS(seen);
}
