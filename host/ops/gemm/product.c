/* What the planners ask of a product, which is a convolution or a matrix product as a batch of
 * GEMMs called subproblems: their number, their M and K, and the part of the arguments that packed
 * weights depend on. A transposed convolution has a subproblem for each phase, which makes every
 * stride-th output. */
#include "ops/gemm/product.h"

#include <inttypes.h>

#include "base/integers.h"

weft_status weft_check_bias(const weft_call *call, int64_t outputs) {
    for (int input = 2; input < call->input_count; input++)
        if (!weft_shape_equal(&call->inputs[input].shape, &WEFT_SHAPE(outputs)))
            return WEFT_REFUSE("%s is %s, and must have one value for each of w's %" PRId64
                               " outputs",
                               input == 2 ? "bias" : "scales",
                               weft_shape_text(&call->inputs[input].shape).text, outputs);
    return WEFT_OK;
}

axis_args weft_axis_args(const weft_view *view, int axis) {
    bool is_blocked = axis == view->block_axis;
    /* An axis of one element counts as contiguous, whatever its stride. */
    return (axis_args){.stride = weft_view_steps(view, axis) > 1 ? (int)view->stride[axis] : 1,
                       .shift = is_blocked ? __builtin_ctz((unsigned)view->block) : 0};
}

void weft_product_place_operands(weft_product *product) {
    const weft_view *views = product->problem.views, *output = &views[OPERAND_OUTPUT];
    for (int operand = 0; operand < weft_problem_operands(&product->problem); operand++) {
        product->args.operands[operand].offset = (int)views[operand].offset;
        product->args.operands[operand].end = (int)weft_view_end(&views[operand]);
        product->args.operands[operand].zero_point =
            weft_problem_operand(&product->problem, operand)->quantization.zero_point;
    }
    product->args.padding_lanes = weft_view_padding_lanes(output);
}

/* Whether the first or the last window has a tap outside the input. */
static bool leaves_image(const conv_axis_args *axis) {
    int64_t last = (int64_t)(axis->output_size - 1) * axis->stride +
                   (int64_t)(axis->taps - 1) * axis->dilation;
    return axis->padding > 0 || last >= axis->input_size;
}

bool weft_product_is_padded(const weft_product *product) {
    return product->is_transposed || leaves_image(&product->args.y) ||
           leaves_image(&product->args.x);
}

void weft_product_merge_groups(product_args *args) {
    args->multiplier = args->columns;
    args->columns *= args->groups;
    args->groups = 1;
}

int64_t weft_product_subproblems(const product_args *args) {
    int64_t subproblems = (int64_t)args->groups * args->y.phases * args->x.phases;
    for (int axis = 0; axis < MAX_BATCH_AXES && args->batch_size[axis]; axis++)
        subproblems *= args->batch_size[axis];
    return subproblems;
}

int64_t weft_product_rows(const product_args *args) {
    return args->images * weft_divide_up(args->y.output_size, args->y.phases) *
           weft_divide_up(args->x.output_size, args->x.phases);
}

int64_t weft_product_depth(const product_args *args) {
    return args->channels * weft_divide_up(args->y.taps, args->y.tap_step) *
           weft_divide_up(args->x.taps, args->x.tap_step);
}

int64_t weft_product_bytes(const weft_problem *problem) {
    int64_t bytes = 0;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        bytes += weft_problem_bytes(problem, operand);
    return bytes;
}

/* The part of an axis that packed weights depend on. For a transposed convolution that includes the
 * stride, dilation and padding, which decide each phase's taps. */
static conv_axis_args taps_alone(conv_axis_args axis, bool is_transposed) {
    axis.input_size = axis.output_size = 0;
    return is_transposed ? axis : (conv_axis_args){.taps = axis.taps, .phases = 1, .tap_step = 1};
}

product_args weft_product_weights_alone(const weft_product *product) {
    const product_args *full = &product->args;
    product_args args = {.operands[OPERAND_WEIGHTS] = full->operands[OPERAND_WEIGHTS],
                         .groups = full->groups,
                         .channels = full->channels,
                         .columns = full->columns,
                         .y = taps_alone(full->y, product->is_transposed),
                         .x = taps_alone(full->x, product->is_transposed)};
    for (int axis = 0; axis < MAX_BATCH_AXES; axis++)
        args.batch_size[axis] = full->batch_size[axis];
    return args;
}
