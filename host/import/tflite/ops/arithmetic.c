/* Elementwise ops of several inputs, which broadcast: arithmetic, comparisons and selections. A
 * tensor's `held` is the net's value for it, whose axis k is the model's axis `order.axes[k]`. */
#include "import/tflite/op.h"

/* Applies the row's `target_op` to the inputs, once they are in one axis order. */
static weft_permuted apply_aligned(weft_builder *b, const weft_tflite_call *call,
                                   const weft_permuted *inputs) {
    weft_value *held[WEFT_TFLITE_MOST_NAMED_INPUTS];
    weft_axis_order order = weft_align_orders(b, inputs, call->input_count, held);
    return (weft_permuted){
        weft_tflite_last_op(b, call, call->target_op, held, call->input_count, NULL), order};
}

static weft_permuted direct(weft_builder *b, const weft_tflite_call *call) {
    return apply_aligned(b, call, call->inputs);
}

static weft_permuted swapped(weft_builder *b, const weft_tflite_call *call) {
    return apply_aligned(b, call, (weft_permuted[]){call->inputs[1], call->x});
}

static weft_permuted prelu(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted slopes = call->inputs[1];
    if (weft_rank(slopes.held) == 1)
        slopes = weft_from_model_order(weft_broadcast_slopes(b, slopes.held, call->x.held));
    return apply_aligned(b, call, (weft_permuted[]){call->x, slopes});
}

/* In SELECT, a condition of one axis chooses along the first axis of the other inputs. */
static weft_permuted select_rows(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted condition = call->x;
    if (weft_rank(condition.held) == 1)
        condition.held = weft_along_axis(b, condition.held, 0, weft_rank(call->inputs[1].held));
    return apply_aligned(b, call, (weft_permuted[]){condition, call->inputs[1], call->inputs[2]});
}

static weft_permuted squared_difference(weft_builder *b, const weft_tflite_call *call) {
    weft_value *held[2];
    weft_axis_order order = weft_align_orders(b, call->inputs, 2, held);
    weft_value *difference = weft_binary(b, "sub", held[0], held[1]);
    return (weft_permuted){weft_binary(b, "mul", difference, difference), order};
}

/* Integers use (x - remainder) / y, which is exact, since the op `div` truncates toward zero. */
static weft_permuted floor_div(weft_builder *b, const weft_tflite_call *call) {
    weft_value *held[2];
    weft_axis_order order = weft_align_orders(b, call->inputs, 2, held);
    if (weft_is_float(held[0]))
        return (weft_permuted){weft_unary(b, "floor", weft_binary(b, "div", held[0], held[1])),
                               order};
    weft_value *rest = weft_binary(b, "remainder", held[0], held[1]);
    return (weft_permuted){weft_binary(b, "div", weft_binary(b, "sub", held[0], rest), held[1]),
                           order};
}

/* LiteRT takes a negative shift for 0, and a long one for the type's width less 1. */
static weft_permuted right_shift(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted places = call->inputs[1];
    int width = 8 * weft_type_of(weft_value_type(places.held))->bytes;
    places.held =
        WEFT_APPLY(b, "clip", places.held, WEFT_NUMBERS("min", 0), WEFT_NUMBERS("max", width - 1));
    return apply_aligned(b, call, (weft_permuted[]){call->x, places});
}

static weft_permuted add_n(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted sum = call->x;
    for (int index = 1; index < call->input_count; index++) {
        weft_value *held[2];
        sum.order = weft_align_orders(b, (weft_permuted[]){sum, call->inputs[index]}, 2, held);
        sum.held = weft_binary(b, "add", held[0], held[1]);
    }
    return sum;
}

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_arithmetic[] = {
    {"ADD", 2, 2, direct, "add", {11, WEFT_TFLITE_ACTIVATION " pot_scale_int16:flag"}},
    {"ADD_N", 1, WEFT_TFLITE_MANY, add_n, .input_mode = WEFT_TFLITE_DEQUANTIZE},
    {"BITWISE_XOR", 2, 2, direct, "bitwise_xor"},
    {"DIV", 2, 2, direct, "div", {29, WEFT_TFLITE_ACTIVATION}},
    {"EQUAL", 2, 2, direct, "equal"},
    {"FLOOR_DIV", 2, 2, floor_div, .input_mode = WEFT_TFLITE_DEQUANTIZE},
    {"FLOOR_MOD", 2, 2, direct, "remainder"},
    {"GREATER", 2, 2, swapped, "less"},
    {"GREATER_EQUAL", 2, 2, swapped, "less_equal"},
    {"LESS", 2, 2, direct, "less"},
    {"LESS_EQUAL", 2, 2, direct, "less_equal"},
    {"LOGICAL_AND", 2, 2, direct, "logical_and"},
    {"LOGICAL_OR", 2, 2, direct, "logical_or"},
    {"MAXIMUM", 2, 2, direct, "maximum"},
    {"MINIMUM", 2, 2, direct, "minimum"},
    {"MUL", 2, 2, direct, "mul", {21, WEFT_TFLITE_ACTIVATION}},
    {"NOT_EQUAL", 2, 2, direct, "not_equal"},
    {"POW", 2, 2, direct, "pow"},
    {"PRELU", 2, 2, prelu, "prelu"},
    {"RIGHT_SHIFT", 2, 2, right_shift, "bitwise_right_shift"},
    {"SELECT", 3, 3, select_rows, "where"},
    {"SELECT_V2", 3, 3, direct, "where"},
    {"SQUARED_DIFFERENCE", 2, 2, squared_difference, .input_mode = WEFT_TFLITE_DEQUANTIZE},
    {"SUB", 2, 2, direct, "sub", {28, WEFT_TFLITE_ACTIVATION " pot_scale_int16:flag"}},
    {NULL},
};
