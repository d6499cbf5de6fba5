/* conv2d and conv_transpose2d, the `general` variant, which suits every layout and type.
 *
 *     output[n, o, y, x] = bias[o] + the sum over taps (i, j) and the channels c of o's group of
 *                          input[n, c, source_of(y, i), source_of(x, j)] * weight(o, c, i, j)
 *
 * A work-item computes one element of the output, or one texel of an image.
 *
 * Options, besides those of gemm/general_epilogue.cl and common/reducers.cl:
 * TRANSPOSED  the op is conv_transpose2d, whose weights have the input channels first */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/gemm/general_epilogue.cl"

enum { N, C, H, W };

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
    tap += TRANSPOSED ? offset_along(w, 1, output_channel % args->columns)
                      : offset_along(w, 0, output_channel);
    for (int channel = 0; channel < args->channels; channel++) {
        int channel_offset =
            TRANSPOSED ? offset_along(w, 0, first + channel) : offset_along(w, 1, channel);
        number a =
            LOAD_NUMBER(OPERAND_X, input, pixel + offset_along(x, C, first + channel), numbers);
        number b = LOAD_NUMBER(OPERAND_WEIGHTS, weights, tap + channel_offset, numbers);
        sum = merge(sum, partial_of(a * b, 0));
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
    for (int i = 0; i < args->y.taps; i++) {
        int row = source_of(&args->y, index[H], i);
        for (int j = 0; j < args->x.taps && row >= 0; j++) {
            int column = source_of(&args->x, index[W], j);
            if (column < 0)
                continue;
            int pixel = image + offset_along(x, H, row) + offset_along(x, W, column);
            int tap = w->offset + offset_along(w, H, i) + offset_along(w, W, j);
            sum = add_tap(args, input, weights, pixel, tap, index[C], sum);
        }
    }
    return sum.value;
}

KERNEL gemm_general_conv(OUTPUT output, EACH_INPUT(DECLARE_INPUT) conv_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(out, &args.general) {
        total sum = out.is_element ? convolve(&args, input1, input2, out.index) : 0;
        scatter_result(&args.scatter, &out);
        put_sum(output, EACH_INPUT(PASS_INPUT)(&args.general), &out, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
