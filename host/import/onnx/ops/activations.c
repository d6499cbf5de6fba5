/* Activations, and Dropout, which does nothing outside training. */
#include <float.h>
#include <math.h>

#include "import/onnx/op.h"

static weft_value *leaky_relu(weft_builder *b, const weft_onnx_call *call) {
    return WEFT_APPLY(b, "leaky_relu", call->x,
                      WEFT_NUMBERS("slope", weft_onnx_real(call, "alpha", 0.01)));
}

static weft_value *elu_of(weft_builder *b, weft_value *x, double alpha) {
    return WEFT_APPLY(b, "elu", x, WEFT_NUMBERS("alpha", alpha));
}

static weft_value *elu(weft_builder *b, const weft_onnx_call *call) {
    return elu_of(b, call->x, weft_onnx_real(call, "alpha", 1));
}

static weft_value *selu(weft_builder *b, const weft_onnx_call *call) {
    weft_value *y = elu_of(b, call->x, weft_onnx_real(call, "alpha", 1.6732632423543772));
    return weft_with_scalar(b, "mul", y, weft_onnx_real(call, "gamma", 1.0507009873554805));
}

/* max(x, 0) + min(alpha * (exp(x / alpha) - 1), 0), which holds for an alpha of either sign. */
static weft_value *celu(weft_builder *b, const weft_onnx_call *call) {
    double alpha = weft_onnx_real(call, "alpha", 1);
    weft_value *curve = weft_unary(b, "expm1", weft_with_scalar(b, "div", call->x, alpha));
    curve = weft_with_scalar(b, "minimum", weft_with_scalar(b, "mul", curve, alpha), 0);
    return weft_binary(b, "add", weft_unary(b, "relu", call->x), curve);
}

static weft_value *hard_sigmoid(weft_builder *b, const weft_onnx_call *call) {
    return WEFT_APPLY(b, "hardsigmoid", call->x,
                      WEFT_NUMBERS("slope", weft_onnx_real(call, "alpha", 0.2)),
                      WEFT_NUMBERS("offset", weft_onnx_real(call, "beta", 0.5)));
}

/* GeGLU and SwiGLU multiply the activation by their second input. Gelu and Swish have none. */
static weft_value *gated(weft_builder *b, const weft_onnx_call *call, weft_value *gate) {
    return call->inputs[1] ? weft_binary(b, "mul", gate, call->inputs[1]) : gate;
}

static weft_value *gelu(weft_builder *b, const weft_onnx_call *call) {
    const char *op = weft_onnx_string_is(call, "approximate", "tanh") ? "gelu_tanh" : "gelu";
    return gated(b, call, weft_unary(b, op, call->x));
}

static weft_value *swish(weft_builder *b, const weft_onnx_call *call) {
    double alpha = weft_onnx_real(call, "alpha", 1);
    if (alpha == 1)
        return gated(b, call, weft_unary(b, "silu", call->x));
    weft_value *gate = weft_unary(b, "sigmoid", weft_with_scalar(b, "mul", call->x, alpha));
    return gated(b, call, weft_binary(b, "mul", call->x, gate));
}

static weft_value *mish(weft_builder *b, const weft_onnx_call *call) {
    weft_value *gate = weft_unary(b, "tanh", weft_unary(b, "softplus", call->x));
    return weft_binary(b, "mul", call->x, gate);
}

static weft_value *softsign(weft_builder *b, const weft_onnx_call *call) {
    weft_value *divisor = weft_with_scalar(b, "add", weft_unary(b, "abs", call->x), 1);
    return weft_binary(b, "div", call->x, divisor);
}

static weft_value *exceeds(weft_builder *b, weft_value *x, double bound) {
    return weft_binary(b, "less", weft_scalar(b, WEFT_F32, bound), x);
}

static weft_value *thresholded_relu(weft_builder *b, const weft_onnx_call *call) {
    weft_value *passes = exceeds(b, call->x, weft_onnx_real(call, "alpha", 1));
    return weft_choose(b, passes, call->x, weft_scalar(b, weft_value_type(call->x), 0));
}

/* y = x + bias where x < -lambd, x - bias where x > lambd, and 0 between. */
static weft_value *shrink(weft_builder *b, const weft_onnx_call *call) {
    weft_value *x = call->x;
    double bound = weft_onnx_real(call, "lambd", 0.5), bias = weft_onnx_real(call, "bias", 0);
    weft_value *is_high = exceeds(b, x, bound), *lowered = weft_with_scalar(b, "add", x, -bias);
    weft_value *y = weft_choose(b, is_high, lowered, weft_scalar(b, weft_value_type(x), 0));
    weft_value *is_low = weft_with_scalar(b, "less", x, -bound);
    return weft_choose(b, is_low, weft_with_scalar(b, "add", x, bias), y);
}

/* Whether a bound is absent, or a constant that can be an argument of the op `clip`, which the
 * passes can fuse. Arguments are doubles, so 64 bits can't be one. */
static bool can_be_argument(const weft_value *bound) {
    return !bound || (bound->is_constant && weft_type_of(weft_value_type(bound))->bytes < 8);
}

/* The bounds are attributes before opset 11, with FLT_MAX as their default, and inputs since. */
static weft_value *clip(weft_builder *b, const weft_onnx_call *call) {
    weft_value *y = call->x, *lower = call->inputs[1], *upper = call->inputs[2];
    if (!can_be_argument(lower) || !can_be_argument(upper)) {
        y = lower ? weft_binary(b, "maximum", y, weft_as_shape(b, lower, WEFT_SCALAR)) : y;
        return upper ? weft_binary(b, "minimum", y, weft_as_shape(b, upper, WEFT_SCALAR)) : y;
    }
    double widest = call->node->opset < 11 ? FLT_MAX : INFINITY;
    double min = weft_onnx_real(call, "min", -widest), max = weft_onnx_real(call, "max", widest);
    min = lower ? weft_build_evaluate_number(b, lower, "min") : min;
    max = upper ? weft_build_evaluate_number(b, upper, "max") : max;
    if (min == -INFINITY && max == INFINITY)
        return y;
    return WEFT_APPLY(b, "clip", y, WEFT_NUMBERS("min", min), WEFT_NUMBERS("max", max));
}

static weft_value *prelu(weft_builder *b, const weft_onnx_call *call) {
    return weft_binary(b, "prelu", call->x, weft_broadcast_slopes(b, call->inputs[1], call->x));
}

/* Passes x on. Training is refused, unless its ratio is 0 and so drops nothing. The optional second
 * output is a mask that keeps every element. */
static weft_value *dropout(weft_builder *b, const weft_onnx_call *call) {
    weft_value *ratio = call->inputs[1], *training = call->inputs[2];
    if (training && weft_build_evaluate_number(b, training, "a training_mode") != 0 &&
        (!ratio || weft_build_evaluate_number(b, ratio, "a ratio") != 0))
        return WEFT_LACKING(b, "training_mode=1");
    if (weft_onnx_output_is_read(call, 1)) {
        weft_type mask = call->node->opset < 10 ? weft_value_type(call->x) : WEFT_BOOL;
        call->outputs[1] = weft_expanded(b, weft_scalar(b, mask, 1), weft_sizes(call->x));
    }
    return call->x;
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_activations[] = {
    {"Relu", 6, 1, 1, weft_onnx_direct, .target_op = "relu"},
    {"PRelu", 7, 2, 2, prelu},
    {"Sigmoid", 6, 1, 1, weft_onnx_direct, WEFT_ONNX_FLOATS, .target_op = "sigmoid"},
    {"Tanh", 6, 1, 1, weft_onnx_direct, WEFT_ONNX_FLOATS, .target_op = "tanh"},
    {"HardSwish", 14, 1, 1, weft_onnx_direct, WEFT_ONNX_FLOATS, .target_op = "hardswish"},
    {"Softplus", 1, 1, 1, weft_onnx_direct, WEFT_ONNX_FLOATS, .target_op = "softplus"},
    {"LeakyRelu", 6, 1, 1, leaky_relu, WEFT_ONNX_FLOATS, "alpha:float"},
    {"Elu", 6, 1, 1, elu, WEFT_ONNX_FLOATS, "alpha:float"},
    {"Selu", 6, 1, 1, selu, WEFT_ONNX_WIDENED, "alpha:float gamma:float"},
    {"Celu", 12, 1, 1, celu, WEFT_ONNX_WIDENED, "alpha:float"},
    {"HardSigmoid", 6, 1, 1, hard_sigmoid, WEFT_ONNX_FLOATS, "alpha:float beta:float"},
    {"Gelu", 20, 1, 1, gelu, WEFT_ONNX_FLOATS, "approximate:none|tanh"},
    {"GeGLU", 29, 2, 2, gelu, WEFT_ONNX_WIDENED, "approximate:none|tanh"},
    {"Swish", 24, 1, 1, swish, WEFT_ONNX_WIDENED, "alpha:float"},
    {"SwiGLU", 28, 2, 2, swish, WEFT_ONNX_WIDENED, "alpha:float"},
    {"Mish", 18, 1, 1, mish, WEFT_ONNX_WIDENED},
    {"Softsign", 1, 1, 1, softsign, WEFT_ONNX_WIDENED},
    {"ThresholdedRelu", 10, 1, 1, thresholded_relu, WEFT_ONNX_FLOATS, "alpha:float"},
    {"Shrink", 9, 1, 1, shrink, WEFT_ONNX_WIDENED, "bias:float lambd:float"},
    {"Clip", 6, 1, 3, clip, .attributes = "min:float max:float"},
    {"Dropout", 7, 1, 3, dropout, .attributes = "ratio:float seed:int"},
    {NULL},
};
