/* conv2d and, if TRANSPOSED, conv_transpose2d. The general variant. */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/gemm/general_epilogue.cl"

enum { N, C, H, W };

/* The input that a tap brings to an output, or -1. */
INLINE int source_of(const sweep_args *sweep, int output, int tap) {
    int source = output * sweep->stride + tap * sweep->dilation - sweep->padding;
    if (TRANSPOSED) {
        int spread = output + sweep->padding - tap * sweep->dilation;
        source = spread % sweep->stride == 0 ? spread / sweep->stride : -1;
    }
    return source < sweep->input_size ? source : -1;
}

/* Adds one tap's terms, over the channels of the output's group. */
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
        int along = TRANSPOSED ? offset_along(w, 0, first + channel) : offset_along(w, 1, channel);
        number a =
            LOAD_NUMBER(OPERAND_X, input, pixel + offset_along(x, C, first + channel), numbers);
        number b = LOAD_NUMBER(OPERAND_WEIGHTS, weights, tap + along, numbers);
        sum = merge(sum, partial_of(a * b, 0));
    }
    return sum;
}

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
    EACH_RESULT(here, &args.general) {
        total sum = here.is_element ? convolve(&args, input1, input2, here.index) : 0;
        scatter_result(&args.scatter, &here);
        put_sum(output, EACH_INPUT(PASS_INPUT)(&args.general), &here, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
