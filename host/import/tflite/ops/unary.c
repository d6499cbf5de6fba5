/* Activations and other elementwise ops of one input. A tensor's `held` is the net's value for it,
 * whose axis k is the model's axis `order.axes[k]`. */
#include "import/tflite/op.h"

static weft_permuted apply(weft_builder *b, const weft_tflite_call *call, const char *op,
                           const weft_argument *arguments) {
    return weft_permuted_like(call->x,
                              weft_tflite_last_op(b, call, op, &call->x.held, 1, arguments));
}

/* The translation of an op that is the row's `target_op`. */
static weft_permuted direct(weft_builder *b, const weft_tflite_call *call) {
    return apply(b, call, call->target_op, NULL);
}

static weft_permuted clip(weft_builder *b, const weft_tflite_call *call, double min, double max) {
    return apply(b, call, "clip",
                 WEFT_ARGUMENTS(WEFT_NUMBERS("min", min), WEFT_NUMBERS("max", max)));
}

static weft_permuted relu6(weft_builder *b, const weft_tflite_call *call) {
    return clip(b, call, 0, 6);
}

static weft_permuted relu_n1_to_1(weft_builder *b, const weft_tflite_call *call) {
    return clip(b, call, -1, 1);
}

static weft_permuted relu_0_to_1(weft_builder *b, const weft_tflite_call *call) {
    return clip(b, call, 0, 1);
}

static weft_permuted leaky_relu(weft_builder *b, const weft_tflite_call *call) {
    return apply(b, call, "leaky_relu",
                 WEFT_ARGUMENTS(WEFT_NUMBERS("slope", weft_tflite_real_option(call, "alpha"))));
}

static weft_permuted gelu(weft_builder *b, const weft_tflite_call *call) {
    return apply(b, call, weft_tflite_option(call, "approximate") ? "gelu_tanh" : "gelu", NULL);
}

static weft_permuted square(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = call->x.held;
    return weft_permuted_like(call->x,
                              weft_tflite_last_op(b, call, "mul", (weft_value *[]){x, x}, 2, NULL));
}

static weft_permuted rsqrt(weft_builder *b, const weft_tflite_call *call) {
    weft_value *root = weft_unary(b, "sqrt", call->x.held);
    return weft_permuted_like(
        call->x, weft_binary(b, "div", weft_scalar(b, weft_value_type(root), 1), root));
}

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_unary[] = {
    {"ABS", 1, 1, direct, "abs"},
    {"CEIL", 1, 1, direct, "ceil"},
    {"COS", 1, 1, direct, "cos"},
    {"ELU", 1, 1, direct, "elu"},
    {"EXP", 1, 1, direct, "exp"},
    {"FLOOR", 1, 1, direct, "floor"},
    {"GELU", 1, 1, gelu, .options = {116, "approximate:flag"}},
    {"HARD_SWISH", 1, 1, direct, "hardswish"},
    {"LEAKY_RELU", 1, 1, leaky_relu, .options = {75, "alpha:float"}},
    {"LOG", 1, 1, direct, "log"},
    {"LOGICAL_NOT", 1, 1, direct, "logical_not"},
    {"LOGISTIC", 1, 1, direct, "sigmoid"},
    {"NEG", 1, 1, direct, "neg"},
    {"RELU", 1, 1, direct, "relu"},
    {"RELU6", 1, 1, relu6},
    {"RELU_0_TO_1", 1, 1, relu_0_to_1},
    {"RELU_N1_TO_1", 1, 1, relu_n1_to_1},
    {"ROUND", 1, 1, direct, "round"},
    {"RSQRT", 1, 1, rsqrt, .input_mode = WEFT_TFLITE_DEQUANTIZE},
    {"SIGN", 1, 1, direct, "sign"},
    {"SIN", 1, 1, direct, "sin"},
    {"SQRT", 1, 1, direct, "sqrt"},
    {"SQUARE", 1, 1, square},
    {"TANH", 1, 1, direct, "tanh"},
    {NULL},
};
