/* Convolutions and transposed ones, the `general` variant, which suits every layout and type.
 *
 *     output[n, o, y, x] = bias[o] + the sum over taps (i, j) and the channels c of o's group of
 *                          input[n, c, source_of(y, i), source_of(x, j)] * weight(o, c, i, j)
 *
 * A 3-D convolution has a z before y, and a tap h before i. A work-item computes one element of the
 * output, or one texel of an image.
 *
 * Options, besides those of gemm/general_epilogue.cl and common/reducers.cl:
 * TRANSPOSED  the op is a transposed convolution, whose weights have the input channels first
 * IS_3D       the op has a z axis */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/gemm/general_epilogue.cl"

enum { N = RANK - 4 - IS_3D, C, D = C + IS_3D, H, W };

/* The input position that an output reads with a tap, or a negative number if there is none. */
INLINE int source_of(const conv_axis_args *axis, int output, int tap) {
    int source = output * axis->stride + tap * axis->dilation - axis->padding;
    /* Here output = source * stride + tap * dilation - padding, which is solved for `source`. */
    if (TRANSPOSED) {
        int spread = output + axis->padding - tap * axis->dilation;
        source = spread % axis->stride == 0 ? spread / axis->stride : -1;
    }
    return source < axis->input_size ? source : -1;
}

/* Adds one tap's terms, over the input channels of the output's group. `pixel` and `tap` are the
 * addresses in the input and the weights, but for what the channels add. */
INLINE partial add_tap(const conv_args *args, INPUT(OPERAND_X) input,
                       INPUT(OPERAND_WEIGHTS) weights, int pixel, int tap, int output_channel,
                       partial sum) {
    const view_args *x = &args->general.views[OPERAND_X],
                    *w = &args->general.views[OPERAND_WEIGHTS];
    const numbers_args *numbers = &args->general.numbers;
    int first = output_channel / args->columns * args->channels;
    tap += TRANSPOSED ? offset_along(w, C, output_channel % args->columns)
                      : offset_along(w, N, output_channel);
    for (int channel = 0; channel < args->channels; channel++) {
        int channel_offset =
            TRANSPOSED ? offset_along(w, N, first + channel) : offset_along(w, C, channel);
        number a =
            LOAD_NUMBER(OPERAND_X, input, pixel + offset_along(x, C, first + channel), numbers);
        number b = LOAD_NUMBER(OPERAND_WEIGHTS, weights, tap + channel_offset, numbers);
        sum = merge(sum, partial_of(a * b, 0));
    }
    return sum;
}

/* Adds the taps that have one z. `plane` and `taps` are their first addresses in the input and the
 * weights. */
INLINE partial add_plane(const conv_args *args, INPUT(OPERAND_X) input,
                         INPUT(OPERAND_WEIGHTS) weights, int plane, int taps, const int *index,
                         partial sum) {
    const view_args *x = &args->general.views[OPERAND_X],
                    *w = &args->general.views[OPERAND_WEIGHTS];
    for (int i = 0; i < args->y.taps; i++) {
        int row = source_of(&args->y, index[H], i);
        for (int j = 0; j < args->x.taps && row >= 0; j++) {
            int column = source_of(&args->x, index[W], j);
            if (column < 0)
                continue;
            int pixel = plane + offset_along(x, H, row) + offset_along(x, W, column);
            int tap = taps + offset_along(w, H, i) + offset_along(w, W, j);
            sum = add_tap(args, input, weights, pixel, tap, index[C], sum);
        }
    }
    return sum;
}

/* The sum for the output at `index`, without the bias. A `partial` is a compensated sum that is
 * under way (common/reducers.cl). */
INLINE total convolve(const conv_args *args, INPUT(OPERAND_X) input, INPUT(OPERAND_WEIGHTS) weights,
                      const int *index) {
    const view_args *x = &args->general.views[OPERAND_X],
                    *w = &args->general.views[OPERAND_WEIGHTS];
    int image = x->offset + offset_along(x, N, index[N]);
    partial sum = partial_of_nothing();
#if IS_3D
    for (int h = 0; h < args->z.taps; h++) {
        int z = source_of(&args->z, index[D], h);
        if (z >= 0)
            sum = add_plane(args, input, weights, image + offset_along(x, D, z),
                            w->offset + offset_along(w, D, h), index, sum);
    }
#else
    sum = add_plane(args, input, weights, image, w->offset, index, sum);
#endif
    return sum.value;
}

KERNEL gemm_general_conv(OUTPUT output, EACH_INPUT(DECLARE_INPUT) conv_args args DECLARE_STATUS) {
    TAKE_RANGE_IN_GENERAL(args.general);
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        total sum = out.is_element ? convolve(&args, input1, input2, out.index) : 0;
        scatter_result(&args.scatter, &out);
        put_sum(output, EACH_INPUT(PASS_INPUT)(&args.general), &out, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
