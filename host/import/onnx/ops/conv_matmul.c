/* Convolutions and matrix products. */
#include "import/onnx/ops/windows.h"

/* The window's sizes, from the weights. The attribute kernel_shape is optional, and must agree. */
static weft_integer_list kernel_shape_of(weft_builder *b, const weft_onnx_call *call) {
    const weft_shape *w = &call->inputs[1]->description.shape;
    weft_integer_list taps = {true, (int)weft_max(w->rank - 2, 0), w->size + 2};
    weft_integer_list stated = weft_onnx_integers(b, call, "kernel_shape", -1);
    if (taps.count > 3)
        WEFT_LACKING(b, "a window of %d axes", taps.count);
    for (int axis = 0; axis < stated.count; axis++)
        if (stated.count != taps.count || stated.values[axis] != taps.values[axis])
            WEFT_MALFORMED(b, "kernel_shape is not that of w, %s", weft_shape_text(w).text);
    return taps;
}

/* A 1-D convolution runs as a 2-D one of height 1. This reshapes its input or its weights. */
static weft_value *as_2d(weft_builder *b, weft_value *x) {
    weft_shape shape = weft_sizes(x);
    return shape.rank == 3
               ? weft_as_shape(b, x, WEFT_SHAPE(shape.size[0], shape.size[1], 1, shape.size[2]))
               : x;
}

/* Undoes as_2d() for the result. */
static weft_value *as_input_rank(weft_builder *b, const weft_onnx_call *call, weft_value *y) {
    weft_shape shape = weft_sizes(y);
    return weft_rank(call->x) == 3
               ? weft_as_shape(b, y, WEFT_SHAPE(shape.size[0], shape.size[1], shape.size[3]))
               : y;
}

static weft_onnx_sides as_sides(const weft_onnx_windows *windows) {
    return weft_onnx_last_windows(windows, windows->count == 3 ? 3 : 2);
}

/* Adds the convolution whose name starts with `target_op`, with one `extra` argument, which may be
 * empty. Only quantized/sums.c gives five inputs, for a dynamic convolution's bare sums. */
static weft_value *convolve(weft_builder *b, const weft_onnx_call *call,
                            const weft_onnx_sides *sides, weft_value *bias, weft_argument extra) {
    weft_value *x = as_2d(b, call->x);
    weft_value *inputs[] = {x, as_2d(b, call->inputs[1]), bias, call->inputs[3], call->inputs[4]};
    bool is_dynamic = call->inputs[4];
    weft_onnx_window_arguments lists = weft_onnx_arguments_for(sides);
    weft_text op = {0};
    weft_text_add(&op, "%s%s%dd", is_dynamic ? "dynamic_" : "", call->target_op, sides->count);
    return weft_build(
        b, op.text, inputs, is_dynamic ? 5 : 2 + (bias != NULL),
        WEFT_ARGUMENTS(lists.stride, lists.padding, lists.dilation,
                       WEFT_NUMBERS("groups", (double)weft_onnx_integer(call, "group", 1)), extra),
        is_dynamic ? WEFT_RESULT(.type = WEFT_I32) : NULL);
}

static weft_value *conv(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = weft_onnx_padded_windows(b, call, kernel_shape_of(b, call));
    weft_onnx_sides sides = as_sides(&windows);
    return as_input_rank(b, call, convolve(b, call, &sides, call->inputs[2], (weft_argument){0}));
}

/* The windows of a ConvTranspose, whose pads crop the result. Each `after` has output_padding
 * subtracted, so it is negative where the result is longer than the last window reaches. */
static weft_onnx_windows transposed_windows(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = weft_onnx_read_windows(b, call, kernel_shape_of(b, call));
    weft_integer_list extra = weft_onnx_integers(b, call, "output_padding", -1);
    weft_integer_list sizes = weft_onnx_integers(b, call, "output_shape", -1);
    /* output_shape may include N and C. */
    if (sizes.count == windows.count + 2)
        sizes = (weft_integer_list){true, windows.count, sizes.values + 2};
    if (extra.count)
        weft_require_count(b, "output_padding", extra.count, windows.count);
    if (sizes.count)
        weft_require_count(b, "output_shape", sizes.count, windows.count);
    for (int axis = 0; !b->status && axis < windows.count; axis++) {
        weft_onnx_window *window = &windows.along[axis];
        int64_t added = extra.count ? extra.values[axis] : 0;
        int64_t uncropped = (window->size - 1) * window->stride + weft_onnx_extent(window) + added;
        if (sizes.count)
            weft_onnx_split_padding(call, uncropped - sizes.values[axis], window);
        else if (windows.is_same)
            weft_onnx_split_padding(call, weft_max(uncropped - window->size * window->stride, 0),
                                    window);
        window->after -= added;
    }
    return windows;
}

/* Weft's op takes an output_padding that is less than the stride or the dilation. A larger one is
 * lowered to a pad with zeros, and the bias is added after that. */
static weft_value *conv_transpose(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = transposed_windows(b, call);
    weft_onnx_sides sides = as_sides(&windows);
    int rank = 2 + sides.count;
    weft_list output_padding = {sides.count}, pads = {2 * rank};
    bool op_takes_it = true;
    for (int side = 0; side < sides.count; side++) {
        weft_onnx_window *window = &sides.along[side];
        output_padding.values[side] = (double)weft_max(-window->after, 0);
        pads.values[2 * (2 + side) + 1] = output_padding.values[side];
        op_takes_it &= -window->after < weft_max(window->stride, window->dilation);
        window->after = weft_max(window->after, 0);
    }
    weft_value *bias = call->inputs[2];
    if (op_takes_it)
        return as_input_rank(
            b, call,
            convolve(b, call, &sides, bias, (weft_argument){"output_padding", output_padding}));
    weft_value *y =
        WEFT_APPLY(b, "pad", convolve(b, call, &sides, NULL, (weft_argument){0}), {"pads", pads});
    return as_input_rank(b, call,
                         bias ? weft_binary(b, "add", y, weft_along_axis(b, bias, 1, rank)) : y);
}

/* Swaps the last two axes. Their numbers add up to 2 * rank - 3, so each is that minus the
 * other. */
static weft_value *transposed(weft_builder *b, weft_value *x) {
    weft_list order = {weft_rank(x)};
    for (int axis = 0; axis < order.count; axis++)
        order.values[axis] = axis < order.count - 2 ? axis : 2 * order.count - 3 - axis;
    return order.count < 2 ? x : WEFT_APPLY(b, "permute", x, {"axes", order});
}

static weft_value *scaled(weft_builder *b, weft_value *x, double factor) {
    return factor == 1 ? x : weft_binary(b, "mul", x, weft_scalar(b, WEFT_F32, factor));
}

/* y = alpha * A B + beta * C, by the op `linear`, whose weights are B transposed. C is its bias if
 * it has one number for each column and alpha is 1. */
static weft_value *gemm(weft_builder *b, const weft_onnx_call *call) {
    double alpha = weft_onnx_real(call, "alpha", 1), beta = weft_onnx_real(call, "beta", 1);
    weft_value *x = weft_onnx_integer(call, "transA", 0) ? transposed(b, call->x) : call->x;
    weft_value *w = call->inputs[1], *c = beta == 0 ? NULL : call->inputs[2];
    w = weft_onnx_integer(call, "transB", 0) ? w : transposed(b, w);
    int64_t outputs = weft_sizes(w).size[0];
    bool is_bias = c && alpha == 1 && weft_value_count(c) == outputs &&
                   weft_shape_size_from_end(&c->description.shape, 1) == outputs;
    c = c ? scaled(b, is_bias ? weft_as_shape(b, c, WEFT_SHAPE(outputs)) : c, beta) : NULL;
    /* If more steps follow the product, its result is f32, so that halves are rounded only once. */
    const weft_result *wide = WEFT_RESULT(.type = WEFT_F32);
    weft_value *y = weft_build(b, "linear", (weft_value *[]){x, w, c}, is_bias ? 3 : 2, NULL,
                               alpha != 1 || (c && !is_bias) ? wide : NULL);
    y = scaled(b, y, alpha);
    return weft_as_result_type(b, c && !is_bias ? weft_binary(b, "add", y, c) : y,
                               weft_value_type(call->x));
}

#define CONVOLUTION WEFT_ONNX_WINDOWS "kernel_shape:ints group:int"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_conv_matmul[] = {
    {"Conv", 1, 2, 3, conv, WEFT_ONNX_FLOATS, CONVOLUTION, "conv"},
    {"ConvTranspose", 1, 2, 3, conv_transpose, WEFT_ONNX_FLOATS,
     CONVOLUTION " output_padding:ints output_shape:ints", "conv_transpose"},
    {"Gemm", 7, 2, 3, gemm, WEFT_ONNX_FLOATS, "alpha:float beta:float transA:int transB:int"},
    {"MatMul", 1, 2, 2, weft_onnx_direct, WEFT_ONNX_FLOATS, .target_op = "matmul"},
    {NULL},
};
