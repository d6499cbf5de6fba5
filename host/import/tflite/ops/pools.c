/* The pooling ops. A tensor's `held` is the net's value for it, whose axis k is the model's axis
 * `order.axes[k]`. */
#include <string.h>

#include "import/tflite/op.h"

/* Adds the row's pool on an N,C,H,W value. `is_last` says that it is the last op of the node's
 * translation. */
static weft_value *pool_of(weft_builder *b, const weft_tflite_call *call, weft_value *x,
                           bool is_last) {
    weft_list kernel = WEFT_LIST(weft_tflite_real_option(call, "filter_height"),
                                 weft_tflite_real_option(call, "filter_width"));
    bool averages = strcmp(call->target_op, "avg_pool2d") == 0;
    const weft_argument *arguments =
        WEFT_ARGUMENTS({"kernel", kernel}, {"stride", weft_tflite_strides(call)},
                       {"padding", weft_tflite_padding(b, call, weft_sizes(x), kernel)},
                       WEFT_NUMBERS(averages ? "count_include_pad" : NULL, 0));
    return is_last ? weft_tflite_last_op(b, call, call->target_op, &x, 1, arguments)
                   : weft_build(b, call->target_op, &x, 1, arguments, NULL);
}

static weft_permuted pool(weft_builder *b, const weft_tflite_call *call) {
    return weft_tflite_round_like(b, pool_of(b, call, weft_in_nchw(b, call->x), true),
                                  call->x.held);
}

/* sqrt(the average of x^2) */
static weft_permuted l2_pool(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = weft_in_nchw(b, call->x);
    weft_value *means = pool_of(b, call, weft_binary(b, "mul", x, x), false);
    return weft_from_nchw(weft_tflite_last_op(b, call, "sqrt", &means, 1, NULL));
}

/* MediaPipe's second output is a float: the largest element's number in its window, plus 0.1. */
static weft_permuted pool_with_argmax(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = weft_in_nchw(b, call->x);
    int64_t height = weft_tflite_option(call, "filter_height");
    int64_t width = weft_tflite_option(call, "filter_width");
    weft_value *numbers = weft_build(
        b, "max_pool_indices", &x, 1,
        WEFT_ARGUMENTS(WEFT_NUMBERS("kernel", (double)height, (double)width),
                       {"stride", weft_tflite_strides(call)},
                       {"padding", weft_tflite_padding(b, call, weft_sizes(x),
                                                       WEFT_LIST((double)height, (double)width))},
                       WEFT_WORD("numbering", "window")),
        WEFT_RESULT(.type = WEFT_I32));
    if (call->output_count > 1)
        call->outputs[1] =
            weft_from_nchw(weft_with_scalar(b, "add", weft_as_type(b, numbers, WEFT_F32), 0.1));
    return weft_from_nchw(pool_of(b, call, x, true));
}

/* MediaPipe's unpooling turns each element into a window, which is zero but at the place that the
 * second input numbers. y[n, c, i, p, j, q] = numbers[n, c, i, j] is p * width + q ? x : 0. */
static weft_permuted unpool(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = weft_in_nchw(b, call->x), *numbers = weft_in_nchw(b, call->inputs[1]), *places;
    weft_shape shape = weft_sizes(x);
    int64_t height = weft_tflite_option(call, "filter_height");
    int64_t width = weft_tflite_option(call, "filter_width");
    if (!weft_shape_equal(&shape, weft_shape_of(numbers)) || height < 1 || width < 1)
        WEFT_MALFORMED(b, "the indices must have the input's shape, and the filter some elements");
    if (!weft_is_float(numbers))
        WEFT_LACKING(b, "indices that are not floats");
    if (weft_tflite_option(call, "stride_h") != height ||
        weft_tflite_option(call, "stride_w") != width)
        WEFT_LACKING(b, "a stride that is not the filter's size");
    weft_tflite_check_table_length(b, height * width);
    float *table = weft_build_zeros(b, WEFT_F32, WEFT_SHAPE(height, 1, width), &places);
    for (int64_t place = 0; table && place < height * width; place++)
        table[place] = (float)place;
    const int64_t *size = shape.size;
    weft_shape windows = WEFT_SHAPE(size[0], size[1], size[2], 1, size[3], 1);
    numbers = weft_as_shape(b, weft_unary(b, "floor", numbers), windows);
    weft_value *y =
        weft_choose(b, weft_binary(b, "equal", numbers, places), weft_as_shape(b, x, windows),
                    weft_scalar(b, weft_value_type(x), 0));
    return weft_from_nchw(
        weft_as_shape(b, y, WEFT_SHAPE(size[0], size[1], size[2] * height, size[3] * width)));
}

/* The schema's Pool2DOptions, whose fields MediaPipe's custom ops have too. */
#define FIELDS WEFT_TFLITE_WINDOW " filter_width:int filter_height:int " WEFT_TFLITE_ACTIVATION
#define POOL                                                                                       \
    { 5, FIELDS }

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_pools[] = {
    {"AVERAGE_POOL_2D", 1, 1, pool, "avg_pool2d", POOL},
    {"L2_POOL_2D", 1, 1, l2_pool, "avg_pool2d", POOL, WEFT_TFLITE_DEQUANTIZE},
    {"MAX_POOL_2D", 1, 1, pool, "max_pool2d", POOL},
    {"MaxPoolingWithArgmax2D",
     1,
     1,
     pool_with_argmax,
     "max_pool2d",
     {0, FIELDS},
     WEFT_TFLITE_DEQUANTIZE},
    {"MaxUnpooling2D", 2, 2, unpool, .options = {0, FIELDS}, WEFT_TFLITE_DEQUANTIZE},
    {NULL},
};
