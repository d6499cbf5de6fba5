/* conv2d and, if TRANSPOSED, conv_transpose2d. The general variant. */
#include "cl_kernels/product_results.cl"
#include "cl_kernels/reducers.cl"

enum { N, C, H, W };

/* The input that a tap brings to an output, or -1. */
INLINE int source_of(const sweep_plan *sweep, int output, int tap) {
    int source = output * sweep->stride + tap * sweep->dilation - sweep->padding;
    if (TRANSPOSED) {
        int spread = output + sweep->padding - tap * sweep->dilation;
        source = spread % sweep->stride == 0 ? spread / sweep->stride : -1;
    }
    return source < sweep->input_size ? source : -1;
}

/* Adds one tap's terms, over the channels of the output's group. */
INLINE partial add_tap(const conv_plan *plan, INPUT(OPERAND_X) input,
                       INPUT(OPERAND_WEIGHTS) weights, int pixel, int tap, int output_channel,
                       partial sum) {
    const view_plan *x = &plan->map.views[OPERAND_X], *w = &plan->map.views[OPERAND_WEIGHTS];
    const numbers_plan *numbers = &plan->map.numbers;
    int first = output_channel / plan->columns * plan->channels;
    tap += TRANSPOSED ? offset_along(w, 1, output_channel % plan->columns)
                      : offset_along(w, 0, output_channel);
    for (int channel = 0; channel < plan->channels; channel++) {
        int along = TRANSPOSED ? offset_along(w, 0, first + channel) : offset_along(w, 1, channel);
        number a =
            LOAD_NUMBER(OPERAND_X, input, pixel + offset_along(x, C, first + channel), numbers);
        number b = LOAD_NUMBER(OPERAND_WEIGHTS, weights, tap + along, numbers);
        sum = merge(sum, partial_of(a * b, 0));
    }
    return sum;
}

INLINE total convolve(const conv_plan *plan, INPUT(OPERAND_X) input, INPUT(OPERAND_WEIGHTS) weights,
                      const int *index) {
    const view_plan *x = &plan->map.views[OPERAND_X], *w = &plan->map.views[OPERAND_WEIGHTS];
    int image = x->offset + offset_along(x, N, index[N]);
    partial sum = partial_of_nothing();
    for (int i = 0; i < plan->y.taps; i++) {
        int row = source_of(&plan->y, index[H], i);
        for (int j = 0; j < plan->x.taps && row >= 0; j++) {
            int column = source_of(&plan->x, index[W], j);
            if (column < 0)
                continue;
            int pixel = image + offset_along(x, H, row) + offset_along(x, W, column);
            int tap = w->offset + offset_along(w, H, i) + offset_along(w, W, j);
            sum = add_tap(plan, input, weights, pixel, tap, index[C], sum);
        }
    }
    return sum.value;
}

KERNEL conv(OUTPUT output, EACH_INPUT(DECLARE_INPUT) conv_plan plan DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    EACH_RESULT(here, &plan.map) {
        total sum = here.is_element ? convolve(&plan, input1, input2, here.index) : 0;
        scatter_result(&plan.scatter, &here);
        put_sum(output, EACH_INPUT(PASS_INPUT)(&plan.map), &here, sum, &seen);
    }
    REPORT_PEAKS(seen);
}
