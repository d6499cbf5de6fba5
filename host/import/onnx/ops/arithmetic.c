/* Elementwise arithmetic, mathematical functions and casts. Sub is in softmax.c, because it can end
 * a LogSoftmax that an exporter wrote out as several nodes. */
#include <math.h>
#include <string.h>

#include "import/onnx/op.h"

/* Combines any number of inputs by `target_op`, from left to right. */
static weft_value *fold(weft_builder *b, const weft_onnx_call *call) {
    weft_value *y = call->x;
    for (int index = 1; index < call->input_count; index++)
        y = weft_binary(b, call->target_op, y, call->inputs[index]);
    return y;
}

static weft_value *average(weft_builder *b, const weft_onnx_call *call) {
    return weft_with_scalar(b, "div", fold(b, call), call->input_count);
}

/* The exponent may be of another type than the base, whose type the result has. */
static weft_value *power(weft_builder *b, const weft_onnx_call *call) {
    weft_value *base = call->x, *exponent = call->inputs[1];
    if (weft_value_type(base) == weft_value_type(exponent))
        return weft_binary(b, "pow", base, exponent);
    if (weft_is_float(base))
        return weft_as_result_type(b,
                                   weft_binary(b, "pow", base, weft_as_type(b, exponent, WEFT_F32)),
                                   weft_value_type(base));
    if (!weft_is_float(exponent))
        return weft_binary(b, "pow", base, weft_as_type(b, exponent, weft_value_type(base)));
    /* An integer base stays in integers, since a power in floats can fall just short of a whole
     * result and then truncate to one less. */
    bool is_number = exponent->is_knowable && weft_value_count(exponent) == 1;
    double number = is_number ? weft_build_evaluate_number(b, exponent, "an exponent") : NAN;
    if (number != trunc(number) || number < 0 || number > INT8_MAX)
        return WEFT_LACKING(
            b, "an integer to the power of a float that is not a small whole constant");
    return weft_binary(b, "pow", base, weft_as_type(b, exponent, weft_value_type(base)));
}

static weft_value *modulo(weft_builder *b, const weft_onnx_call *call) {
    const char *op = weft_onnx_integer(call, "fmod", 0) ? "fmod" : "remainder";
    return weft_binary(b, op, call->x, call->inputs[1]);
}

static weft_value *reciprocal(weft_builder *b, const weft_onnx_call *call) {
    return weft_binary(b, "div", weft_scalar(b, weft_value_type(call->x), 1), call->x);
}

static weft_value *tangent(weft_builder *b, const weft_onnx_call *call) {
    weft_value *sine = weft_unary(b, "sin", call->x);
    return weft_binary(b, "div", sine, weft_unary(b, "cos", call->x));
}

static weft_value *one_minus(weft_builder *b, weft_value *x) {
    return weft_binary(b, "sub", weft_scalar(b, weft_value_type(x), 1), x);
}

/* Whether x holds results of a Fourier transform, which have only been moved since. */
static bool is_from_spectrum(const weft_value *x) {
    while (x->producer && x->producer->op->arithmetic == WEFT_MOVES)
        x = x->producer->inputs[0];
    return x->producer && x->producer->op->family == WEFT_FAMILY_FOURIER;
}

/* PyTorch exports a bin's phase as atan(imaginary / real), which is NaN where a bin cancels
 * exactly. A less exact transform leaves noise there, and models rely on that. Such a bin gets the
 * phase 0, as it has in PyTorch. */
static weft_value *arc_tangent(weft_builder *b, const weft_onnx_call *call) {
    const weft_node *ratio = call->x->producer;
    weft_value *y = weft_unary(b, "atan", call->x);
    if (!ratio || strcmp(ratio->op->name, "div") != 0 || !is_from_spectrum(ratio->inputs[0]) ||
        !is_from_spectrum(ratio->inputs[1]))
        return y;
    return weft_choose(b, weft_with_scalar(b, "equal", ratio->inputs[0], 0),
                       weft_scalar(b, weft_value_type(y), 0), y);
}

/* atan(x / sqrt((1 - x) (1 + x))) */
static weft_value *arc_sine(weft_builder *b, const weft_onnx_call *call) {
    weft_value *below = one_minus(b, call->x), *above = weft_with_scalar(b, "add", call->x, 1);
    weft_value *cosine = weft_unary(b, "sqrt", weft_binary(b, "mul", below, above));
    return weft_unary(b, "atan", weft_binary(b, "div", call->x, cosine));
}

/* 2 atan(sqrt((1 - x) / (1 + x))) */
static weft_value *arc_cosine(weft_builder *b, const weft_onnx_call *call) {
    weft_value *below = one_minus(b, call->x), *above = weft_with_scalar(b, "add", call->x, 1);
    weft_value *root = weft_unary(b, "sqrt", weft_binary(b, "div", below, above));
    return weft_with_scalar(b, "mul", weft_unary(b, "atan", root), 2);
}

/* ONNX's sign of NaN is NaN, and that of Weft's op is 0. */
static weft_value *sign(weft_builder *b, const weft_onnx_call *call) {
    weft_value *x = call->x, *y = weft_unary(b, "sign", x);
    return weft_is_float(x) ? weft_choose(b, weft_binary(b, "equal", x, x), y, x) : y;
}

/* CastLike takes the type from its second input, and Cast from the attribute `to`. */
static weft_value *cast(weft_builder *b, const weft_onnx_call *call) {
    weft_type type = call->inputs[1] ? weft_value_type(call->inputs[1]) : WEFT_DEFAULT_TYPE;
    if (!type)
        b->status = weft_onnx_type(weft_onnx_integer(call, "to", 0), &type);
    return b->status ? call->x : weft_cast(b, call->x, type);
}

/* The rows of ops that map directly to one of Weft's: for any type, and for one input of floats. */
#define ANY_TYPE(name, since, inputs, op)                                                          \
    { name, since, inputs, inputs, weft_onnx_direct, .target_op = (op) }
#define OF_FLOATS(name, since, op)                                                                 \
    { name, since, 1, 1, weft_onnx_direct, WEFT_ONNX_FLOATS, .target_op = (op) }
/* These attributes can be ignored: they only affect the 8-bit floats, which Weft does not have. */
#define CAST_OPTIONS "saturate:int round_mode:up|down|nearest"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_arithmetic[] = {
    ANY_TYPE("Add", 7, 2, "add"),
    ANY_TYPE("Mul", 7, 2, "mul"),
    ANY_TYPE("Div", 7, 2, "div"),
    ANY_TYPE("Abs", 6, 1, "abs"),
    ANY_TYPE("Neg", 6, 1, "neg"),
    OF_FLOATS("Floor", 6, "floor"),
    OF_FLOATS("Ceil", 6, "ceil"),
    OF_FLOATS("Round", 11, "round"),
    OF_FLOATS("Sqrt", 6, "sqrt"),
    OF_FLOATS("Exp", 6, "exp"),
    OF_FLOATS("Expm1", 29, "expm1"),
    OF_FLOATS("Log", 6, "log"),
    OF_FLOATS("Log1p", 29, "log1p"),
    OF_FLOATS("Erf", 9, "erf"),
    OF_FLOATS("Sin", 7, "sin"),
    OF_FLOATS("Cos", 7, "cos"),
    {"Atan", 7, 1, 1, arc_tangent, WEFT_ONNX_FLOATS},
    OF_FLOATS("Sinh", 9, "sinh"),
    OF_FLOATS("Cosh", 9, "cosh"),
    OF_FLOATS("Asinh", 9, "asinh"),
    OF_FLOATS("Acosh", 9, "acosh"),
    OF_FLOATS("Atanh", 9, "atanh"),
    {"Tan", 7, 1, 1, tangent, WEFT_ONNX_WIDENED},
    {"Asin", 7, 1, 1, arc_sine, WEFT_ONNX_WIDENED},
    {"Acos", 7, 1, 1, arc_cosine, WEFT_ONNX_WIDENED},
    {"Reciprocal", 6, 1, 1, reciprocal, WEFT_ONNX_FLOATS},
    {"Sign", 9, 1, 1, sign},
    {"Pow", 7, 2, 2, power},
    {"Mod", 10, 2, 2, modulo, .attributes = "fmod:0|1"},
    {"Max", 6, 1, WEFT_ONNX_MANY, fold, .target_op = "maximum"},
    {"Min", 6, 1, WEFT_ONNX_MANY, fold, .target_op = "minimum"},
    {"Sum", 6, 1, WEFT_ONNX_MANY, fold, .target_op = "add"},
    {"Mean", 6, 1, WEFT_ONNX_MANY, average, WEFT_ONNX_WIDENED, .target_op = "add"},
    {"Cast", 6, 1, 1, cast, .attributes = "to:type! " CAST_OPTIONS},
    {"CastLike", 15, 2, 2, cast, .attributes = CAST_OPTIONS},
    {NULL},
};
