/* ONNX Runtime's QLinear ops other than products. Each is lowered to the float op between a
 * dequantize of each input and a quantize, which the `integers` pass turns into that op on bytes.
 * Among a node's inputs, each tensor is followed by its scale and its zero point. */
#include "import/onnx/ops/quantized/linear.h"
#include "import/onnx/ops/windows.h"

enum { TRIPLE = 3 };

/* A zero point may be left out, so the rows can't require the inputs that come after one. */
static bool has_input(weft_builder *b, const weft_onnx_call *call, int input) {
    if (input >= call->input_count || !call->inputs[input])
        WEFT_MALFORMED(b, "its input %d is missing", input + 1);
    return !b->status;
}

static weft_value *real_input(weft_builder *b, const weft_onnx_call *call, int input) {
    if (!has_input(b, call, input) || !has_input(b, call, input + 1))
        return &b->placeholder;
    return weft_onnx_dequantize(b, call->inputs[input], weft_onnx_scaling_at(call, input + 1));
}

/* Quantizes y by the scale that is the input of that number. The result has its zero point's type,
 * or else that of the first input. */
static weft_value *as_result(weft_builder *b, const weft_onnx_call *call, weft_value *y,
                             int scale) {
    if (!has_input(b, call, scale))
        return &b->placeholder;
    weft_onnx_scaling scaling = weft_onnx_scaling_at(call, scale);
    return weft_onnx_quantize(b, y, scaling,
                              weft_value_type(scaling.zero ? scaling.zero : call->x));
}

/* An op of one input, as the op that the row's `target_op` names in that table. */
static weft_value *unary_in(weft_builder *b, const weft_onnx_call *call, const weft_onnx_node *node,
                            const weft_onnx_op *table) {
    weft_value *x = real_input(b, call, 0);
    return as_result(b, call, weft_onnx_translate_as(b, node, table, call->target_op, &x, 1),
                     TRIPLE);
}

static weft_value *activation(weft_builder *b, const weft_onnx_call *call) {
    return unary_in(b, call, call->node, weft_onnx_activations);
}

static weft_value *reduction(weft_builder *b, const weft_onnx_call *call) {
    return unary_in(b, call, call->node, weft_onnx_reductions);
}

/* The attribute `opset` says which Softmax the node stands for. Its axis is the last by default. */
static weft_value *softmax(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_node node = *call->node;
    node.opset = weft_onnx_find_attribute(&node, "axis") ? (int)weft_onnx_integer(call, "opset", 1)
                                                         : WEFT_ONNX_NEWEST_OPSET;
    return unary_in(b, call, &node, weft_onnx_softmax);
}

/* Moves the channels from the last axis to axis 1, or back. */
static weft_value *move_channels(weft_builder *b, weft_value *x, bool to_last) {
    weft_list order = {weft_rank(x)};
    int spatial = order.count - 2;
    for (int axis = 0; axis <= spatial; axis++)
        order.values[1 + axis] = 1 + (axis + (to_last ? 1 : spatial)) % (spatial + 1);
    return WEFT_APPLY(b, "permute", x, {"axes", order});
}

static weft_value *pool(weft_builder *b, const weft_onnx_call *call) {
    if (!weft_onnx_integer(call, "channels_last", 0))
        return unary_in(b, call, call->node, weft_onnx_pools);
    weft_value *x =
        weft_onnx_dequantize(b, move_channels(b, call->x, false), weft_onnx_scaling_at(call, 1));
    weft_value *y = weft_onnx_translate_as(b, call->node, weft_onnx_pools, call->target_op, &x, 1);
    return move_channels(b, as_result(b, call, y, TRIPLE), true);
}

static weft_value *binary(weft_builder *b, const weft_onnx_call *call) {
    weft_value *left = real_input(b, call, 0), *right = real_input(b, call, TRIPLE);
    return as_result(b, call, weft_binary(b, call->target_op, left, right), 2 * TRIPLE);
}

static weft_value *where(weft_builder *b, const weft_onnx_call *call) {
    weft_value *chosen = real_input(b, call, 1), *otherwise = real_input(b, call, 1 + TRIPLE);
    return as_result(b, call, weft_choose(b, call->x, chosen, otherwise), 1 + 2 * TRIPLE);
}

/* The result's scale and zero point come first. */
static weft_value *concat(weft_builder *b, const weft_onnx_call *call) {
    int count = (call->input_count - 2) / TRIPLE;
    if (count < 1 || call->input_count != 2 + count * TRIPLE)
        return WEFT_MALFORMED(b, "it has %d inputs, and needs 2 and then 3 for each tensor",
                              call->input_count);
    weft_value **parts = weft_build_memory(b, count, sizeof(weft_value *));
    for (int part = 0; parts && part < count; part++)
        parts[part] = real_input(b, call, 2 + part * TRIPLE);
    if (b->status)
        return &b->placeholder;
    return as_result(
        b, call, weft_onnx_translate_as(b, call->node, weft_onnx_movement, "Concat", parts, count),
        0);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_quantized_operators[] = {
    {"com.microsoft.QLinearAdd", 1, 2, 8, binary, .target_op = "add"},
    {"com.microsoft.QLinearMul", 1, 2, 8, binary, .target_op = "mul"},
    {"com.microsoft.QLinearSigmoid", 1, 2, 5, activation, .target_op = "Sigmoid"},
    {"com.microsoft.QLinearLeakyRelu", 1, 2, 5, activation, WEFT_ONNX_ANY, "alpha:float",
     "LeakyRelu"},
    {"com.microsoft.QLinearSoftmax", 1, 2, 5, softmax, WEFT_ONNX_ANY, "axis:int opset:int!",
     "Softmax"},
    {"com.microsoft.QLinearReduceMean", 1, 2, 5, reduction, WEFT_ONNX_ANY, "axes:ints keepdims:0|1",
     "ReduceMean"},
    {"com.microsoft.QLinearAveragePool", 1, 2, 5, pool, WEFT_ONNX_ANY,
     WEFT_ONNX_WINDOWS "kernel_shape:ints! ceil_mode:0|1 count_include_pad:0|1 channels_last:0|1",
     "AveragePool"},
    {"com.microsoft.QLinearGlobalAveragePool", 1, 5, 5, pool, WEFT_ONNX_ANY, "channels_last:0|1",
     "GlobalAveragePool"},
    {"com.microsoft.QLinearConcat", 1, 5, WEFT_ONNX_MANY, concat, .attributes = "axis:int!"},
    {"com.microsoft.QLinearWhere", 1, 9, 9, where},
    {NULL},
};
