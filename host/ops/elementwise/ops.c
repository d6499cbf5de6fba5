/* The elementwise ops, with NumPy's broadcasting: their shape inference, their rows in the op
 * table, and their typed C functions. The arithmetic of the op NAME is op_NAME in
 * cl_kernels/common/functions.cl, unless its row names another `function`. variants.c lists the
 * ways to run them. */
#include <inttypes.h>
#include <math.h>

#include "base/integers.h"
#include "ops/elementwise/ops.h"

static weft_status infer_unary(weft_call *call) {
    call->output.shape = call->inputs[0].shape;
    return WEFT_OK;
}

static weft_status broadcast(const weft_shape *a, const weft_shape *b, weft_shape *both) {
    *both = WEFT_SCALAR;
    for (int place = (int)weft_max(a->rank, b->rank); place > 0; place--) {
        int64_t a_size = weft_shape_size_from_end(a, place),
                b_size = weft_shape_size_from_end(b, place);
        if (a_size != b_size && a_size != 1 && b_size != 1)
            return WEFT_REFUSE("%s and %s don't broadcast: on axis %d, %" PRId64 " meets %" PRId64
                               "; counted from the last axis, sizes must be equal or 1",
                               weft_shape_text(a).text, weft_shape_text(b).text, -place, a_size,
                               b_size);
        weft_shape_append(both, a_size == 1 ? b_size : a_size);
    }
    return WEFT_OK;
}

/* The shape rule for a 1-D weight that holds one value for each channel, or a single value. */
static weft_status infer_by_channel(weft_call *call) {
    const weft_shape *a = &call->inputs[0].shape;
    int64_t count = call->inputs[1].shape.size[0];
    if (count != 1 && count != a->size[1])
        return WEFT_REFUSE("a 1-D weight goes by channel, and its %" PRId64
                           " values don't fit the %" PRId64 " channels of %s; to broadcast it "
                           "along the last axis, reshape it to 1x%" PRId64,
                           count, a->size[1], weft_shape_text(a).text, count);
    return infer_unary(call);
}

weft_status weft_infer_broadcast(weft_call *call) {
    if (call->op->has_channel_weights && call->inputs[0].shape.rank > 1 &&
        call->inputs[1].shape.rank == 1)
        return infer_by_channel(call);
    for (int input = 0; input < call->input_count; input++) {
        weft_shape so_far = call->output.shape;
        WEFT_TRY(broadcast(&so_far, &call->inputs[input].shape, &call->output.shape));
    }
    return WEFT_OK;
}

static weft_status infer_expand(weft_call *call) {
    weft_shape wanted = {0};
    int rank = weft_arguments_list(&call->arguments, "shape")->count;
    if (rank > WEFT_MAX_RANK)
        return WEFT_REFUSE("a tensor has 0 to %d axes, not %d", WEFT_MAX_RANK, rank);
    for (int axis = 0; axis < rank; axis++)
        weft_shape_append(&wanted, weft_arguments_integer_or(&call->arguments, "shape", axis, 0));
    return broadcast(&call->inputs[0].shape, &wanted, &call->output.shape);
}

static weft_status infer_batch_norm(weft_call *call) {
    static const char *const names[] = {"x", "mean", "var", "weight", "bias"};
    const weft_shape *x = &call->inputs[0].shape;
    WEFT_TRY(weft_shape_check_channels(x));
    for (int input = 1; input < call->input_count; input++)
        if (!weft_shape_equal(&call->inputs[input].shape, &WEFT_SHAPE(x->size[1])))
            return WEFT_REFUSE(
                "%s is %s, and must have one value for each of x's %" PRId64 " channels",
                names[input], weft_shape_text(&call->inputs[input].shape).text, x->size[1]);
    return infer_unary(call);
}

/* The row of a copy that changes the element type. */
#define CONVERSION(op, kind, text)                                                                 \
    {                                                                                              \
        WEFT_ELEMENTWISE_OP(op, text), WEFT_ONE_INPUT, .arithmetic = (kind), .function = "copy",   \
                                                       .infer = infer_unary                        \
    }

/* The fields of an op that applies the function `name` to x and a tensor of scales. */
#define SCALED(kind, name)                                                                         \
    .input_names = "x scales", .fewest_inputs = 2, .most_inputs = 2, .positive_inputs = 1 << 1,    \
    .arithmetic = (kind), .function = (name), .broadcasts = true, .infer = weft_infer_broadcast

#define BINARY(op, text)                                                                           \
    WEFT_ELEMENTWISE_OP(op, text), WEFT_TWO_INPUTS, .arithmetic = WEFT_KEEPS_INTEGERS
/* The fields of an op with one input, which can be fused as another op's `then`. UNARY is the same,
 * and marks those without parameters. */
#define ACTIVATION(op, kind, text)                                                                 \
    WEFT_ELEMENTWISE_OP(op, text), WEFT_ONE_INPUT, .arithmetic = (kind), .is_activation = true,    \
                                                   .infer = infer_unary

#define UNARY(op, kind, text) ACTIVATION(op, kind, text)

/* ops/core/op.h explains the members. Bit k of `positive_inputs` keeps the random test data of
 * input k positive. `f32_depths` marks the inputs whose rounding the op magnifies, which a graph
 * therefore keeps in f32. */
const weft_op weft_elementwise_ops[] = {
    {WEFT_ELEMENTWISE_OP(convert, "a copy in another layout or type"), WEFT_ONE_INPUT,
     .parameters = WEFT_PARAMETERS(
         {"wrap", "from integers to integers, keeps the low bits of what does not fit", WEFT_FLAG,
          .shares_tunings = true}),
     .arithmetic = WEFT_MOVES, .function = "copy", .infer = infer_unary},
    CONVERSION(quantize, WEFT_QUANTIZES, "round_even(x / scale) + zero, saturated"),
    CONVERSION(dequantize, WEFT_DEQUANTIZES, "(x - zero) * scale"),

    {WEFT_ELEMENTWISE_OP(quantize_by, "quantize of x / scales, for a scale by channel"),
     SCALED(WEFT_QUANTIZES, "div")},
    {WEFT_ELEMENTWISE_OP(dequantize_by, "dequantize, times scales, for a scale by channel"),
     SCALED(WEFT_DEQUANTIZES, "mul")},

    {WEFT_ELEMENTWISE_OP(expand, "a copy that is broadcast with a shape"), WEFT_ONE_INPUT,
     .parameters = WEFT_PARAMETERS({"shape", "a size of 1 keeps x's; none for a scalar",
                                    WEFT_INTEGERS, WEFT_NOT_NEGATIVE, WEFT_OPTIONAL}),
     .arithmetic = WEFT_MOVES, .function = "copy", .infer = infer_expand},

    {BINARY(add, "a + b")},
    {BINARY(sub, "a - b"), .f32_depths = {1, 1}},
    {BINARY(mul, "a * b")},
    {BINARY(div, "a / b; integers truncate, and give 0 over 0"), .f32_depths = {0, 1}},
    {BINARY(pow, "a to the power b"), .positive_inputs = 1 << 0, .f32_depths = {0, 1}},
    {BINARY(remainder, "of a / b rounded down, with b's sign"), .is_discontinuous = true},
    {BINARY(fmod, "of a / b truncated, with a's sign"), .is_discontinuous = true},
    {BINARY(maximum, "the larger of a and b")},
    {BINARY(minimum, "the smaller of a and b")},
    {WEFT_ELEMENTWISE_OP(prelu, "a where it is positive, else a * b; a 1-D b goes by channel"),
     .input_names = "a b", .fewest_inputs = 2, .most_inputs = 2, .arithmetic = WEFT_KEEPS_INTEGERS,
     .has_channel_weights = true, .broadcasts = true, .infer = weft_infer_broadcast},

    {UNARY(relu, WEFT_KEEPS_INTEGERS, "max(x, 0)")},
    {UNARY(sigmoid, WEFT_MAKES_FRACTIONS, "1 / (1 + exp(-x))")},
    {ACTIVATION(hardsigmoid, WEFT_MAKES_FRACTIONS, "clip(x * slope + offset, 0, 1)"),
     .parameters = WEFT_PARAMETERS({"slope", "of the ramp", WEFT_REAL, .fallback = 1.0 / 6},
                                   {"offset", "its height at 0", WEFT_REAL, .fallback = 0.5})},
    {UNARY(hardswish, WEFT_MAKES_FRACTIONS, "x * hardsigmoid(x)")},
    {UNARY(silu, WEFT_MAKES_FRACTIONS, "x * sigmoid(x)")},
    {UNARY(tanh, WEFT_MAKES_FRACTIONS, "the hyperbolic tangent")},
    {UNARY(gelu, WEFT_MAKES_FRACTIONS, "x * (1 + erf(x / sqrt(2))) / 2")},
    {UNARY(gelu_tanh, WEFT_MAKES_FRACTIONS, "gelu with its usual approximation by tanh")},
    {UNARY(softplus, WEFT_MAKES_FRACTIONS, "log(1 + exp(x))")},
    {UNARY(exp, WEFT_MAKES_FRACTIONS, "e to the power x"), .f32_depths = {1}},
    {UNARY(log, WEFT_MAKES_FRACTIONS, "the natural logarithm"), .positive_inputs = 1 << 0,
     .f32_depths = {3}},
    {UNARY(expm1, WEFT_MAKES_FRACTIONS, "exp(x) - 1, precise near 0"), .f32_depths = {1}},
    {UNARY(log1p, WEFT_MAKES_FRACTIONS, "log(1 + x), precise near 0"), .positive_inputs = 1 << 0},
    {UNARY(sin, WEFT_MAKES_FRACTIONS, "the sine"), .f32_depths = {3}},
    {UNARY(cos, WEFT_MAKES_FRACTIONS, "the cosine"), .f32_depths = {3}},
    {UNARY(atan, WEFT_MAKES_FRACTIONS, "the arc tangent")},
    {UNARY(sinh, WEFT_MAKES_FRACTIONS, "the hyperbolic sine"), .f32_depths = {1}},
    {UNARY(cosh, WEFT_MAKES_FRACTIONS, "the hyperbolic cosine"), .f32_depths = {1}},
    {UNARY(asinh, WEFT_MAKES_FRACTIONS, "the inverse of sinh")},
    {UNARY(acosh, WEFT_MAKES_FRACTIONS, "the inverse of cosh, from 1 on"),
     .positive_inputs = 1 << 0, .f32_depths = {3}},
    {UNARY(atanh, WEFT_MAKES_FRACTIONS, "the inverse of tanh, between -1 and 1"),
     .f32_depths = {3}},
    {UNARY(sqrt, WEFT_MAKES_FRACTIONS, "the square root"), .positive_inputs = 1 << 0,
     .f32_depths = {1}},
    {UNARY(erf, WEFT_MAKES_FRACTIONS, "the error function")},
    {UNARY(neg, WEFT_KEEPS_INTEGERS, "-x")},
    {UNARY(abs, WEFT_KEEPS_INTEGERS, "the magnitude")},

    {UNARY(sign, WEFT_KEEPS_INTEGERS, "-1, 0 or 1; NaN gives 0"), .is_discontinuous = true},
    {UNARY(floor, WEFT_KEEPS_INTEGERS, "rounds down"), .is_discontinuous = true},
    {UNARY(ceil, WEFT_KEEPS_INTEGERS, "rounds up"), .is_discontinuous = true},
    {UNARY(round, WEFT_KEEPS_INTEGERS, "to the nearest whole number, and a tie to the even one"),
     .is_discontinuous = true},
    {ACTIVATION(clip, WEFT_KEEPS_INTEGERS, "x, held between two bounds"),
     .parameters = WEFT_PARAMETERS({"min", "the lower bound", WEFT_REAL, .fallback = -INFINITY},
                                   {"max", "the upper bound", WEFT_REAL, .fallback = INFINITY})},
    {ACTIVATION(leaky_relu, WEFT_MAKES_FRACTIONS, "x where it is positive, else x * slope"),
     .parameters = WEFT_PARAMETERS({"slope", "below zero", WEFT_REAL, .fallback = 0.01})},
    {ACTIVATION(elu, WEFT_MAKES_FRACTIONS, "x where it is positive, else alpha * (exp(x) - 1)"),
     .parameters =
         WEFT_PARAMETERS({"alpha", "minus the limit below zero", WEFT_REAL, .fallback = 1})},

    {WEFT_ELEMENTWISE_OP(batch_norm, "(x - mean) / sqrt(var + eps) * weight + bias, by channel"),
     .input_names = "x mean var [weight bias]", .fewest_inputs = 3, .most_inputs = 5,
     .parameters = WEFT_PARAMETERS(
         {"eps", "added to the variance", WEFT_REAL, WEFT_NOT_NEGATIVE, .fallback = 1e-5}),
     .arithmetic = WEFT_MAKES_FRACTIONS, .channels_first = true, .positive_inputs = 1 << 2,
     .infer = infer_batch_norm},
    {NULL},
};

// clang-format off
WEFT_UNARY_FUNCTION(convert) WEFT_UNARY_FUNCTION(quantize) WEFT_UNARY_FUNCTION(dequantize)
WEFT_BINARY_FUNCTION(add) WEFT_BINARY_FUNCTION(sub) WEFT_BINARY_FUNCTION(mul)
WEFT_BINARY_FUNCTION(div) WEFT_BINARY_FUNCTION(pow) WEFT_BINARY_FUNCTION(prelu)
WEFT_BINARY_FUNCTION(maximum) WEFT_BINARY_FUNCTION(minimum)
WEFT_UNARY_FUNCTION(relu) WEFT_UNARY_FUNCTION(sigmoid) WEFT_UNARY_FUNCTION(hardsigmoid)
WEFT_UNARY_FUNCTION(hardswish) WEFT_UNARY_FUNCTION(silu) WEFT_UNARY_FUNCTION(tanh)
WEFT_UNARY_FUNCTION(gelu) WEFT_UNARY_FUNCTION(exp) WEFT_UNARY_FUNCTION(log)
WEFT_UNARY_FUNCTION(sqrt) WEFT_UNARY_FUNCTION(erf) WEFT_UNARY_FUNCTION(neg) WEFT_UNARY_FUNCTION(abs)
WEFT_BINARY_FUNCTION(remainder) WEFT_BINARY_FUNCTION(fmod) WEFT_UNARY_FUNCTION(gelu_tanh)
WEFT_UNARY_FUNCTION(softplus) WEFT_UNARY_FUNCTION(expm1) WEFT_UNARY_FUNCTION(log1p)
WEFT_UNARY_FUNCTION(sin) WEFT_UNARY_FUNCTION(cos) WEFT_UNARY_FUNCTION(atan)
WEFT_UNARY_FUNCTION(sign) WEFT_UNARY_FUNCTION(floor) WEFT_UNARY_FUNCTION(ceil)
WEFT_UNARY_FUNCTION(round) WEFT_UNARY_FUNCTION(sinh) WEFT_UNARY_FUNCTION(cosh)
WEFT_UNARY_FUNCTION(asinh) WEFT_UNARY_FUNCTION(acosh) WEFT_UNARY_FUNCTION(atanh)
WEFT_FUNCTION_WITH(leaky_relu, double, slope)
WEFT_FUNCTION_WITH(elu, double, alpha)

weft_status weft_clip(weft_tensor *x, double min, double max, const weft_result *result,
                      weft_tensor **y) {
    return WEFT_RUN_ON_X("clip", WEFT_GIVEN(min), WEFT_GIVEN(max));
}
// clang-format on

weft_status weft_expand(weft_tensor *x, weft_shape shape, const weft_result *result,
                        weft_tensor **y) {
    return WEFT_RUN_ON_X("expand", weft_shape_argument("shape", &shape));
}

weft_status weft_batch_norm(weft_tensor *x, weft_tensor *mean, weft_tensor *variance,
                            weft_tensor *weight, weft_tensor *bias, double epsilon,
                            const weft_result *result, weft_tensor **y) {
    weft_tensor *inputs[] = {x, mean, variance, weight, bias};
    if (bias && !weight)
        return WEFT_REFUSE("batch_norm: a bias needs a weight; give one of ones");
    int count = bias ? 5 : weight ? 4 : 3;
    return weft_run("batch_norm", inputs, count, WEFT_ARGUMENTS(WEFT_NUMBERS("eps", epsilon)),
                    result, y);
}
