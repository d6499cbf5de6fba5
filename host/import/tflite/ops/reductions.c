/* Reductions, ARG_MAX and ARG_MIN, CUMSUM, softmaxes and normalizations. A tensor's `held` is the
 * net's value for it, whose axis k is the model's axis `order.axes[k]`. */
#include "import/tflite/op.h"

/* Reduces in x's held order with the axes kept, and then drops them if the node asks for that. */
static weft_permuted reduce(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted x = call->x;
    weft_integer_list given = weft_tflite_integers(b, call, 1, "the axes");
    int rank = weft_rank(x.held);
    unsigned axes = rank > 0 ? weft_integers_as_axis_mask(b, given, rank) : 0;
    if (!axes)
        return x;
    weft_list held = {0};
    for (int axis = 0; axis < rank; axis++)
        if (axes >> x.order.axes[axis] & 1)
            held.values[held.count++] = axis;
    if (weft_value_type(x.held) == WEFT_BOOL)
        x.held = weft_as_type(b, x.held, WEFT_U8);
    x.held = weft_tflite_last_op(b, call, call->target_op, &x.held, 1,
                                 WEFT_ARGUMENTS({"axes", held}, WEFT_NUMBERS("keepdims", 1)));
    return weft_tflite_option(call, "keep_dims") ? x : weft_without_axes(b, x, axes);
}

static weft_permuted find_largest(weft_builder *b, const weft_tflite_call *call, weft_value *x) {
    int axis = weft_held_axis(b, call->x, weft_tflite_integer(b, call, 1, "the axis"));
    weft_value *indices = weft_build(
        b, "argmax", &x, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis), WEFT_NUMBERS("keepdims", 1)),
        WEFT_RESULT(.type = call->result->type));
    return weft_without_axes(b, weft_permuted_like(call->x, indices),
                             1U << call->x.order.axes[axis]);
}

static weft_permuted arg_max(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = call->x.held;
    return find_largest(b, call, weft_value_type(x) == WEFT_BOOL ? weft_as_type(b, x, WEFT_U8) : x);
}

/* The argmax of x with its order reversed. Integers use -1 - x, which unlike -x never wraps. */
static weft_permuted arg_min(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = call->x.held;
    if (weft_is_float(x))
        return find_largest(b, call, weft_unary(b, "neg", x));
    weft_type type = weft_value_type(x) == WEFT_I64 ? WEFT_I64 : WEFT_I32;
    weft_value *integers = weft_as_type(b, weft_relabelled(b, x, (weft_quantization){0}), type);
    return find_largest(b, call, weft_binary(b, "sub", weft_scalar(b, type, -1), integers));
}

static weft_permuted cumsum(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = call->x.held;
    int axis = weft_held_axis(b, call->x, weft_tflite_integer(b, call, 1, "the axis"));
    weft_value *y =
        WEFT_APPLY(b, "cumsum", x, WEFT_NUMBERS("axis", axis),
                   WEFT_NUMBERS("exclusive", weft_tflite_option(call, "exclusive") != 0),
                   WEFT_NUMBERS("reverse", weft_tflite_option(call, "reverse") != 0));
    return weft_permuted_like(call->x, weft_cast(b, y, weft_value_type(x)));
}

/* Applies the row's `target_op` along the model's last axis. */
static weft_permuted along_last(weft_builder *b, const weft_tflite_call *call, weft_permuted x) {
    return weft_permuted_like(
        x, weft_tflite_last_op(b, call, call->target_op, &x.held, 1,
                               WEFT_ARGUMENTS(WEFT_NUMBERS("axis", weft_held_axis(b, x, -1)))));
}

static weft_permuted softmax(weft_builder *b, const weft_tflite_call *call) {
    double beta = weft_tflite_real_option(call, "beta");
    weft_permuted x = beta == 1 ? call->x : weft_tflite_dequantized(b, call, 0);
    return along_last(b, call, weft_permuted_like(x, weft_with_scalar(b, "mul", x.held, beta)));
}

static weft_permuted log_softmax(weft_builder *b, const weft_tflite_call *call) {
    return along_last(b, call, call->x);
}

/* y = x / max(sqrt(the sum of x^2 over the last axis), 1e-6) */
static weft_permuted l2_normalization(weft_builder *b, const weft_tflite_call *call) {
    const double least_length = 1e-6;
    weft_value *x = call->x.held;
    weft_value *squares = weft_reduced(b, "sum", weft_binary(b, "mul", x, x),
                                       1U << weft_held_axis(b, call->x, -1), true);
    weft_value *length =
        weft_with_scalar(b, "maximum", weft_unary(b, "sqrt", squares), least_length);
    return weft_permuted_like(call->x, weft_binary(b, "div", x, length));
}

/* y = x / (bias + alpha * the sum of x^2 over the channels within `radius`) ^ beta. The sum is an
 * average pool times its width, for which each pixel's channels become one row of a plane. */
static weft_permuted local_response(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = weft_in_model_order(b, call->x);
    weft_shape shape = weft_sizes(x);
    int64_t channels = weft_shape_size_from_end(&shape, 1);
    double radius = (double)weft_min(weft_tflite_option(call, "radius"), channels);
    weft_value *rows =
        weft_as_shape(b, weft_binary(b, "mul", x, x), WEFT_SHAPE(1, 1, -1, channels));
    weft_value *means = WEFT_APPLY(b, "avg_pool2d", rows, WEFT_NUMBERS("kernel", 1, 2 * radius + 1),
                                   WEFT_NUMBERS("stride", 1), WEFT_NUMBERS("padding", 0, radius));
    weft_value *scaled =
        weft_with_scalar(b, "mul", weft_as_shape(b, means, shape),
                         weft_tflite_real_option(call, "alpha") * (2 * radius + 1));
    weft_value *base = weft_with_scalar(b, "add", scaled, weft_tflite_real_option(call, "bias"));
    weft_value *factor = weft_with_scalar(b, "pow", base, -weft_tflite_real_option(call, "beta"));
    return weft_from_model_order(weft_binary(b, "mul", x, factor));
}

/* The schema's ReducerOptions. */
#define REDUCER                                                                                    \
    { 27, "keep_dims:flag" }

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_reductions[] = {
    {"ARG_MAX", 2, 2, arg_max, .options = {40, "output_type:byte"}},
    {"ARG_MIN", 2, 2, arg_min, .options = {57, "output_type:byte"}},
    {"CUMSUM", 2, 2, cumsum, .options = {102, "exclusive:flag reverse:flag"},
     WEFT_TFLITE_DEQUANTIZE},
    {"L2_NORMALIZATION", 1, 1, l2_normalization, .options = {12, "activation:NONE"},
     WEFT_TFLITE_DEQUANTIZE},
    {"LOCAL_RESPONSE_NORMALIZATION", 1, 1, local_response,
     .options = {13, "radius:int bias:float alpha:float beta:float"}, WEFT_TFLITE_DEQUANTIZE},
    {"LOG_SOFTMAX", 1, 1, log_softmax, "log_softmax"},
    {"MEAN", 2, 2, reduce, "mean", REDUCER},
    {"REDUCE_ALL", 2, 2, reduce, "amin", REDUCER},
    {"REDUCE_ANY", 2, 2, reduce, "amax", REDUCER},
    {"REDUCE_MAX", 2, 2, reduce, "amax", REDUCER},
    {"REDUCE_MIN", 2, 2, reduce, "amin", REDUCER},
    {"REDUCE_PROD", 2, 2, reduce, "prod", REDUCER},
    {"SOFTMAX", 1, 1, softmax, "softmax", {9, "beta:float"}},
    {"SUM", 2, 2, reduce, "sum", REDUCER},
    {NULL},
};
