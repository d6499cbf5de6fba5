/* Comparisons, boolean ops and Where. A value is knowable if the host can compute it, which it can
 * in i64 too. */
#include <math.h>

#include "import/derived.h"
#include "import/onnx/op.h"

/* Whether x is an i64 constant whose elements all lie strictly between INT32_MIN and INT32_MAX. */
static bool is_small_constant(weft_builder *b, weft_value *x) {
    if (!x->is_constant || weft_value_type(x) != WEFT_I64)
        return false;
    weft_extremes values = weft_extremes_of(b, x, "a constant");
    return !b->status && values.lowest > INT32_MIN && values.highest < INT32_MAX;
}

/* Whether the elements of an i64 are sure to fit i32. They are if x is a small constant, the result
 * of an argmax, or converted from a narrower integer, perhaps through ops that only move
 * elements. */
static bool fits_i32(weft_builder *b, weft_value *x) {
    while (!x->is_constant && x->producer && x->producer->op->arithmetic == WEFT_MOVES &&
           x->producer->op->as_view)
        x = x->producer->inputs[0];
    if (x->is_constant)
        return is_small_constant(b, x);
    return x->producer &&
           (x->producer->op->arithmetic == WEFT_FINDS_INDICES ||
            (x->producer->input_count == 1 && weft_value_type(x->producer->inputs[0]) != WEFT_I64 &&
             !weft_is_float(x->producer->inputs[0])));
}

static bool are_i64(const weft_value *x, const weft_value *y) {
    return weft_value_type(x) == WEFT_I64 && weft_value_type(y) == WEFT_I64;
}

/* The device has no i64 arithmetic, yet models often make masks by comparing an ArgMax or token
 * ids. Those are compared in i32 where the answer is the same: if both sides fit, or if one is a
 * small constant, since the other stays on its side of that constant when it saturates. */
static weft_value *compare(weft_builder *b, const char *op, weft_value *x, weft_value *y) {
    if (are_i64(x, y) && !(x->is_knowable && y->is_knowable) &&
        (is_small_constant(b, x) || is_small_constant(b, y) ||
         (fits_i32(b, x) && fits_i32(b, y)))) {
        x = weft_as_type(b, x, WEFT_I32);
        y = weft_as_type(b, y, WEFT_I32);
    }
    return weft_binary(b, op, x, y);
}

static weft_value *in_order(weft_builder *b, const weft_onnx_call *call) {
    return compare(b, call->target_op, call->x, call->inputs[1]);
}

static weft_value *swapped(weft_builder *b, const weft_onnx_call *call) {
    return compare(b, call->target_op, call->inputs[1], call->x);
}

/* int64 operands that fit i32 are chosen in i32, which is cheaper than weft_choose_any_type(). */
static weft_value *where(weft_builder *b, const weft_onnx_call *call) {
    weft_value *x = call->inputs[1], *y = call->inputs[2];
    if (!are_i64(x, y) || (call->x->is_knowable && x->is_knowable && y->is_knowable) ||
        !fits_i32(b, x) || !fits_i32(b, y))
        return weft_choose_any_type(b, call->x, x, y);
    x = weft_as_type(b, x, WEFT_I32);
    y = weft_as_type(b, y, WEFT_I32);
    return weft_as_type(b, weft_choose(b, call->x, x, y), WEFT_I64);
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
    {"Equal", 7, 2, 2, in_order, .target_op = "equal"},
    {"Less", 7, 2, 2, in_order, .target_op = "less"},
    {"LessOrEqual", 12, 2, 2, in_order, .target_op = "less_equal"},
    {"Greater", 7, 2, 2, swapped, .target_op = "less"},
    {"GreaterOrEqual", 12, 2, 2, swapped, .target_op = "less_equal"},
    {"And", 7, 2, 2, weft_onnx_direct, .target_op = "logical_and"},
    {"Or", 7, 2, 2, weft_onnx_direct, .target_op = "logical_or"},
    {"Xor", 7, 2, 2, weft_onnx_direct, .target_op = "not_equal"},
    {"Not", 1, 1, 1, weft_onnx_direct, .target_op = "logical_not"},
    {"Where", 9, 3, 3, where},
    {"IsNaN", 9, 1, 1, is_nan, WEFT_ONNX_FLOATS},
    {"IsInf", 10, 1, 1, is_infinite, WEFT_ONNX_FLOATS, "detect_negative:0|1 detect_positive:0|1"},
    {NULL},
};
