/* What the planners ask of a product, which is a convolution or a matrix product as a batch of
 * GEMMs called subproblems: their number, their M and K, and the part of the arguments that packed
 * weights depend on. A transposed convolution has a subproblem for each phase, which makes every
 * stride-th output. */
#include "ops/gemm/product.h"

#include <inttypes.h>
#include <math.h>

#include "base/integers.h"
#include "base/product_inputs.h"

weft_status weft_check_bias(const weft_call *call, int64_t outputs) {
    bool is_dynamic = call->op->arithmetic == WEFT_MULTIPLIES_DYNAMICALLY;
    const weft_shape *fifth = &call->inputs[TABLE].shape;
    if (call->input_count > TABLE && !weft_shape_equal(fifth, &WEFT_SHAPE(is_dynamic ? 2 : 256)))
        return WEFT_REFUSE(is_dynamic
                               ? "the range is %s, and must have x's lowest and highest value"
                               : "the table is %s, and must have 256 entries",
                           weft_shape_text(fifth).text);
    for (int input = BIAS; input < call->input_count && input <= SCALES; input++)
        if (!weft_shape_equal(&call->inputs[input].shape, &WEFT_SHAPE(outputs)))
            return WEFT_REFUSE("%s is %s, and must have one value for each of w's %" PRId64
                               " outputs",
                               input == BIAS ? "bias" : "scales",
                               weft_shape_text(&call->inputs[input].shape).text, outputs);
    return WEFT_OK;
}

conv_axis_args weft_pointwise_axis(int size) {
    return (conv_axis_args){size,          size,        .taps = 1,    .stride = 1,
                            .dilation = 1, .phases = 1, .tap_step = 1};
}

axis_args weft_axis_args(const weft_view *view, int axis) {
    bool is_blocked = axis == view->block_axis;
    /* An axis of one element counts as contiguous, whatever its stride. */
    return (axis_args){.stride = weft_view_steps(view, axis) > 1 ? (int)view->stride[axis] : 1,
                       .shift = is_blocked ? __builtin_ctz((unsigned)view->block) : 0};
}

void weft_product_place_operands(weft_product *product) {
    const weft_view *views = product->problem.views, *output = &views[OPERAND_OUTPUT];
    for (int operand = 0; operand < weft_product_operands(&product->problem); operand++) {
        product->args.operands[operand].offset = (int)views[operand].offset;
        product->args.operands[operand].end = (int)weft_view_end(&views[operand]);
        product->args.operands[operand].zero_point =
            weft_problem_operand(&product->problem, operand)->quantization.zero_point;
    }
    product->args.padding_lanes = weft_view_padding_lanes(output);
}

void weft_product_add_axis_options(const weft_product *product, bool is_transposed,
                                   weft_text *options) {
    weft_text_add(options, " -DTRANSPOSED=%d%s", is_transposed, product->is_3d ? " -DIS_3D=1" : "");
}

/* Whether the first or the last window has a tap outside the input. */
static bool leaves_image(const conv_axis_args *axis) {
    int64_t last = (int64_t)(axis->output_size - 1) * axis->stride +
                   (int64_t)(axis->taps - 1) * axis->dilation;
    return axis->padding > 0 || last >= axis->input_size;
}

bool weft_product_is_padded(const weft_product *product) {
    return product->is_transposed || leaves_image(&product->args.z) ||
           leaves_image(&product->args.y) || leaves_image(&product->args.x);
}

void weft_product_merge_groups(product_args *args) {
    args->multiplier = args->columns;
    args->columns *= args->groups;
    args->groups = 1;
}

/* Whether each output along the axis reads just the input at its own position. */
static bool is_pointwise(const conv_axis_args *axis) {
    return axis->taps == 1 && axis->padding == 0 && axis->input_size == axis->output_size &&
           (axis->stride == 1 || axis->output_size == 1);
}

/* Whether each operand's lines follow one another without a gap, so that two pointwise axes can be
 * taken as one. Its axes for the weights are the taps, and the bias has none. */
static bool are_lines_adjacent(const weft_product *product) {
    const product_args *args = &product->args;
    for (int operand = 0; operand < weft_product_operands(&product->problem); operand++) {
        const operand_args *axes = &args->operands[operand];
        bool is_by_channel = operand == OPERAND_WEIGHTS || operand == OPERAND_BIAS ||
                             (operand == OPERAND_EXTRA && product->problem.call->sums_integers);
        if (!is_by_channel && (axes->x.shift || axes->y.shift ||
                               axes->y.stride != (int64_t)axes->x.stride * args->x.output_size))
            return false;
    }
    return true;
}

/* Drops the x axis, which must have one position or have been merged. The y axis takes its place,
 * and z takes that of y, or the images do if there is no z. The weights' `image` axis is N, and
 * stays. */
static void shift_axes(weft_product *product) {
    product_args *args = &product->args;
    for (int operand = 0; operand < PRODUCT_OPERANDS; operand++) {
        operand_args *axes = &args->operands[operand];
        axes->x = axes->y;
        if (product->is_3d)
            axes->y = axes->z;
        else if (operand != OPERAND_WEIGHTS)
            axes->y = axes->image;
    }
    args->x = args->y;
    args->y = product->is_3d ? args->z : weft_pointwise_axis(args->images);
    args->z = weft_pointwise_axis(1);
    args->images = product->is_3d ? args->images : 1;
    product->is_3d = false;
}

void weft_product_lengthen_lines(weft_product *product) {
    product_args *args = &product->args;
    /* An image's lines must stay its rows, and only unblocked axes take a tap's offset. */
    if (product->is_transposed || weft_problem_is_image(&product->problem, OPERAND_X) ||
        args->operands[OPERAND_X].image.shift)
        return;
    for (int turns = 2 + product->is_3d; turns > 0 && is_pointwise(&args->x); turns--) {
        if (args->x.output_size > 1) {
            if (!is_pointwise(&args->y) || args->y.output_size == 1 || !are_lines_adjacent(product))
                return;
            args->y.input_size = args->y.output_size *= args->x.output_size;
            for (int operand = 0; operand < PRODUCT_OPERANDS; operand++)
                args->operands[operand].y = args->operands[operand].x;
        }
        shift_axes(product);
    }
}

int64_t weft_product_subproblems(const product_args *args) {
    int64_t subproblems = (int64_t)args->groups * args->z.phases * args->y.phases * args->x.phases;
    for (int axis = 0; axis < MAX_BATCH_AXES && args->batch_size[axis]; axis++)
        subproblems *= args->batch_size[axis];
    return subproblems;
}

int64_t weft_product_rows(const product_args *args) {
    return args->images * weft_divide_up(args->z.output_size, args->z.phases) *
           weft_divide_up(args->y.output_size, args->y.phases) *
           weft_divide_up(args->x.output_size, args->x.phases);
}

int64_t weft_product_depth(const product_args *args) {
    return args->channels * weft_divide_up(args->z.taps, args->z.tap_step) *
           weft_divide_up(args->y.taps, args->y.tap_step) *
           weft_divide_up(args->x.taps, args->x.tap_step);
}

/* Whether that axis of an operand lies within what is the same at all sizes. */
static bool is_fixed(const weft_product *product, int operand, axis_args axis, int size) {
    int64_t run = product->problem.open.fixed_runs[operand];
    return !run || size == 1 || (int64_t)axis.stride * size <= run;
}

bool weft_product_has_open_columns(const weft_product *product) {
    const operand_args *operands = product->args.operands;
    int size = product->args.columns;
    return !is_fixed(product, OPERAND_WEIGHTS, operands[OPERAND_WEIGHTS].image, size) &&
           !is_fixed(product, OPERAND_OUTPUT, operands[OPERAND_OUTPUT].channel, size);
}

bool weft_product_has_open_channels(const weft_product *product) {
    const operand_args *operands = product->args.operands;
    int size = product->args.channels;
    return !is_fixed(product, OPERAND_WEIGHTS, operands[OPERAND_WEIGHTS].channel, size) &&
           !is_fixed(product, OPERAND_X, operands[OPERAND_X].channel, size);
}

product_args weft_product_on_typical_picture(const weft_product *product) {
    product_args args = product->args;
    if (product->problem.open.typical_pixels) {
        args.images = args.z.output_size = 1;
        args.y.output_size = args.x.output_size =
            (int)ceil(sqrt((double)product->problem.open.typical_pixels));
    }
    return args;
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
    return is_transposed
               ? axis
               : (conv_axis_args){
                     .taps = axis.taps, .stride = 1, .dilation = 1, .phases = 1, .tap_step = 1};
}

product_args weft_product_weights_alone(const weft_product *product) {
    const product_args *full = &product->args;
    product_args args = {.operands[OPERAND_WEIGHTS] = full->operands[OPERAND_WEIGHTS],
                         .groups = full->groups,
                         .channels = full->channels,
                         .columns = full->columns,
                         .z = taps_alone(full->z, product->is_transposed),
                         .y = taps_alone(full->y, product->is_transposed),
                         .x = taps_alone(full->x, product->is_transposed)};
    for (int axis = 0; axis < MAX_BATCH_AXES; axis++)
        args.batch_size[axis] = full->batch_size[axis];
    return args;
}
