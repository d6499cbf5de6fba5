/* Reads a convolution's arguments into a description of each side (its z, y or x axis), and turns
 * its operands into the strides of a weft_product. `images` is the problem with all its views as
 * N,C,H,W or N,C,D,H,W, and has nothing to do with OpenCL's images. */
#include "ops/gemm/conv_product.h"

#include "base/integers.h"

enum { N, C };

/* The side's axis in a tensor of that shape. */
static int axis_of(const weft_shape *shape, int side) {
    return shape->rank - WEFT_CONV_SIDES + side;
}

weft_conv_axis weft_conv_axis_of(const weft_call *call, int side) {
    const weft_arguments *arguments = &call->arguments;
    const weft_shape *x = &call->inputs[0].shape, *w = &call->inputs[1].shape;
    int entry = side - weft_conv_first_side(call), sides = weft_op_spatial_axes(call->op);
    weft_conv_axis axis = {
        .size = x->size[axis_of(x, side)],
        .taps = w->size[axis_of(w, side)],
        .stride = weft_arguments_integer_or(arguments, "stride", entry, 1),
        .dilation = weft_arguments_integer_or(arguments, "dilation", entry, 1),
        .before = weft_arguments_integer_or(arguments, "padding", entry, 0),
        .after = weft_arguments_integer_or(arguments, "padding", sides + entry, 0),
        .extra = weft_arguments_integer_or(arguments, "output_padding", entry, 0)};
    axis.extent = (axis.taps - 1) * axis.dilation + 1;
    return axis;
}

weft_problem weft_conv_as_images(const weft_problem *problem) {
    weft_problem images = *problem;
    weft_view *views = images.views;
    int rank = views[OPERAND_WEIGHTS].shape.rank;
    views[OPERAND_OUTPUT] = weft_view_raise_rank(&views[OPERAND_OUTPUT], rank);
    views[OPERAND_X] = weft_view_raise_rank(&views[OPERAND_X], rank);
    for (int operand = OPERAND_BIAS; operand < weft_product_operands(problem); operand++) {
        /* A bias or the weights' scales become C,1,1 or C,1,1,1. An epilogue's input is left as it
         * is. */
        bool is_by_channel = operand == OPERAND_BIAS || problem->call->sums_integers;
        while (is_by_channel && views[operand].shape.rank < rank - C)
            views[operand] = weft_view_insert_axis(&views[operand], 1);
        views[operand] = weft_view_broadcast(&views[operand], &views[OPERAND_OUTPUT].shape);
    }
    return images;
}

conv_axis_args weft_conv_axis_args(const weft_problem *images, int side) {
    if (side < weft_conv_first_side(images->call))
        return weft_pointwise_axis(1);
    weft_conv_axis axis = weft_conv_axis_of(images->call, side);
    const weft_shape *output = &images->views[OPERAND_OUTPUT].shape;
    int64_t outputs = output->size[axis_of(output, side)];
    /* A transposed convolution has a phase for each output position modulo the stride. A phase
     * takes every tap_step-th tap, where tap_step = stride / gcd(stride, dilation). */
    int64_t phases = images->call->op->is_transposed ? axis.stride : 1;
    return (conv_axis_args){.input_size = (int)axis.size,
                            .output_size = (int)outputs,
                            .taps = (int)axis.taps,
                            .stride = (int)axis.stride,
                            .dilation = (int)axis.dilation,
                            .padding = (int)axis.before,
                            .phases = (int)weft_min(phases, outputs),
                            .tap_step = (int)(phases / weft_common_divisor(phases, axis.dilation))};
}

int weft_conv_per_group(const weft_problem *images, int operand) {
    return (int)(images->views[operand].shape.size[C] /
                 weft_arguments_integer(&images->call->arguments, "groups"));
}

/* The fast variants add a tap's offset to a pixel's, and either may lie outside the image. So the
 * sum must fit 32 bits, and the sides must be plain strided axes in x and the output. */
static bool can_add_offsets(const weft_problem *images) {
    const weft_view *x = &images->views[OPERAND_X];
    double furthest = (double)weft_view_end(x);
    for (int side = weft_conv_first_side(images->call); side < WEFT_CONV_SIDES; side++) {
        weft_conv_axis axis = weft_conv_axis_of(images->call, side);
        double overhang = (double)(axis.before + axis.after + axis.extent + axis.extra);
        furthest += overhang * weft_axis_args(x, axis_of(&x->shape, side)).stride;
    }
    return furthest <= INT32_MAX && x->block_axis <= C &&
           images->views[OPERAND_OUTPUT].block_axis <= C;
}

/* The fast variants step through the extra input's pixels by strides too. */
static bool can_read_extra(const weft_problem *images) {
    const weft_view *extra = &images->views[OPERAND_EXTRA];
    return weft_problem_operands(images) <= OPERAND_EXTRA || extra->block_axis <= C ||
           extra->shape.size[extra->block_axis] == 1;
}

bool weft_conv_as_product(const weft_problem *problem, weft_product *product) {
    weft_problem images = weft_conv_as_images(problem);
    *product = (weft_product){
        .problem = images,
        .is_transposed = problem->call->op->is_transposed,
        .is_3d = problem->call->op->is_3d,
        .channel_axis = C,
        .weights_column_axis = problem->call->op->is_transposed ? C : N,
        .args = {.images = (int)images.views[OPERAND_OUTPUT].shape.size[N],
                 .groups = (int)weft_arguments_integer(&problem->call->arguments, "groups"),
                 .channels = weft_conv_per_group(&images, OPERAND_X),
                 .columns = weft_conv_per_group(&images, OPERAND_OUTPUT),
                 .multiplier = 1,
                 .z = weft_conv_axis_args(&images, WEFT_CONV_Z),
                 .y = weft_conv_axis_args(&images, WEFT_CONV_Y),
                 .x = weft_conv_axis_args(&images, WEFT_CONV_X),
                 .scatter = problem->scatter}};
    for (int operand = 0; operand < weft_product_operands(problem); operand++) {
        const weft_view *view = &images.views[operand];
        bool is_swapped = operand == OPERAND_WEIGHTS && product->is_transposed;
        product->args.operands[operand] =
            (operand_args){.image = weft_axis_args(view, is_swapped ? C : N),
                           .channel = weft_axis_args(view, is_swapped ? N : C),
                           .y = weft_axis_args(view, axis_of(&view->shape, WEFT_CONV_Y)),
                           .x = weft_axis_args(view, axis_of(&view->shape, WEFT_CONV_X))};
        if (product->is_3d)
            product->args.operands[operand].z =
                weft_axis_args(view, axis_of(&view->shape, WEFT_CONV_Z));
    }
    weft_product_place_operands(product);
    return can_add_offsets(&images) && can_read_extra(&images);
}
