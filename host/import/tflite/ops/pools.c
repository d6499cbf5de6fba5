/* The pooling ops. A tensor's `held` is the net's value for it, whose axis k is the model's axis
 * `order.axes[k]`. */
#include <string.h>

#include "import/tflite/op.h"

/* Adds the row's pool on an N,C,H,W value. `is_last` says that it is the last op of the node's
 * translation. */
static weft_value *pool_of(weft_builder *b, const weft_tflite_call *call, weft_value *x,
                           bool is_last) {
    int64_t height = weft_tflite_option(call, "filter_height");
    int64_t width = weft_tflite_option(call, "filter_width");
    bool averages = strcmp(call->target_op, "avg_pool2d") == 0;
    const weft_argument *arguments =
        WEFT_ARGUMENTS(WEFT_NUMBERS("kernel", (double)height, (double)width),
                       {"stride", weft_tflite_strides(call)},
                       {"padding", weft_tflite_padding(b, call, weft_sizes(x), height, width)},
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

/* The schema's Pool2DOptions. */
#define POOL                                                                                       \
    { 5, WEFT_TFLITE_WINDOW " filter_width:int filter_height:int " WEFT_TFLITE_ACTIVATION }

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_pools[] = {
    {"AVERAGE_POOL_2D", 1, 1, pool, "avg_pool2d", POOL},
    {"L2_POOL_2D", 1, 1, l2_pool, "avg_pool2d", POOL, WEFT_TFLITE_DEQUANTIZE},
    {"MAX_POOL_2D", 1, 1, pool, "max_pool2d", POOL},
    {NULL},
};
