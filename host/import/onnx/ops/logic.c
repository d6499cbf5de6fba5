/* Comparisons, boolean and bitwise ops, and Where. */
#include <math.h>
#include <string.h>

#include "import/onnx/op.h"

static weft_value *swapped(weft_builder *b, const weft_onnx_call *call) {
    return weft_binary(b, call->target_op, call->inputs[1], call->x);
}

static weft_value *shift(weft_builder *b, const weft_onnx_call *call) {
    bool goes_left = strcmp(weft_onnx_string(call, "direction", ""), "LEFT") == 0;
    return weft_binary(b, goes_left ? "bitwise_left_shift" : "bitwise_right_shift", call->x,
                       call->inputs[1]);
}

static weft_value *is_nan(weft_builder *b, const weft_onnx_call *call) {
    return weft_binary(b, "not_equal", call->x, call->x);
}

/* If neither sign is to be detected, x is compared with NaN, which is false everywhere. */
static weft_value *is_infinite(weft_builder *b, const weft_onnx_call *call) {
    bool finds_negative = weft_onnx_integer(call, "detect_negative", 1);
    bool finds_positive = weft_onnx_integer(call, "detect_positive", 1);
    if (finds_negative && finds_positive)
        return weft_with_scalar(b, "equal", weft_unary(b, "abs", call->x), INFINITY);
    return weft_with_scalar(b, "equal", call->x,
                            finds_negative   ? -INFINITY
                            : finds_positive ? INFINITY
                                             : NAN);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_logic[] = {
    {"Equal", 7, 2, 2, weft_onnx_direct, .target_op = "equal"},
    {"Less", 7, 2, 2, weft_onnx_direct, .target_op = "less"},
    {"LessOrEqual", 12, 2, 2, weft_onnx_direct, .target_op = "less_equal"},
    {"Greater", 7, 2, 2, swapped, .target_op = "less"},
    {"GreaterOrEqual", 12, 2, 2, swapped, .target_op = "less_equal"},
    {"And", 7, 2, 2, weft_onnx_direct, .target_op = "logical_and"},
    {"Or", 7, 2, 2, weft_onnx_direct, .target_op = "logical_or"},
    {"Xor", 7, 2, 2, weft_onnx_direct, .target_op = "not_equal"},
    {"Not", 1, 1, 1, weft_onnx_direct, .target_op = "logical_not"},
    {"BitwiseAnd", 18, 2, 2, weft_onnx_direct, .target_op = "bitwise_and"},
    {"BitwiseOr", 18, 2, 2, weft_onnx_direct, .target_op = "bitwise_or"},
    {"BitwiseXor", 18, 2, 2, weft_onnx_direct, .target_op = "bitwise_xor"},
    {"BitwiseNot", 18, 1, 1, weft_onnx_direct, .target_op = "bitwise_not"},
    {"BitShift", 11, 2, 2, shift, .attributes = "direction:LEFT|RIGHT!"},
    {"Where", 9, 3, 3, weft_onnx_direct, .target_op = "where"},
    {"IsNaN", 9, 1, 1, is_nan, WEFT_ONNX_FLOATS},
    {"IsInf", 10, 1, 1, is_infinite, WEFT_ONNX_FLOATS, "detect_negative:0|1 detect_positive:0|1"},
    {NULL},
};
