/* Softmax, and LogSoftmax, which is lowered so that it meets the tolerances of the standard's
 * tests. Sub is here because it can end a LogSoftmax that an exporter wrote out as several nodes.
 */
#include "graph/passes/edit.h"
#include "import/onnx/op.h"

static weft_value *softmax_of(weft_builder *b, weft_value *x, int axis) {
    return WEFT_APPLY(b, "softmax", x, WEFT_NUMBERS("axis", axis));
}

/* The logarithm of a probability within 1e-7 of 1 is lost in the rounding of the sum. At most one
 * element has a logarithm above -0.5, and for that one it is recomputed as log1p(-(the sum of the
 * other probabilities)). */
static weft_value *log_softmax_of(weft_builder *b, weft_value *x, int axis) {
    weft_value *logs = WEFT_APPLY(b, "log_softmax", x, WEFT_NUMBERS("axis", axis));
    if (weft_value_type(x) == WEFT_F16)
        return logs;
    weft_value *is_likeliest = weft_binary(b, "less", weft_scalar(b, WEFT_F32, -0.5), logs);
    weft_value *probabilities = weft_unary(b, "exp", logs);
    probabilities = weft_choose(b, is_likeliest, weft_scalar(b, WEFT_F32, 0), probabilities);
    weft_value *others = weft_reduced(b, "sum", probabilities, 1U << axis, true);
    return weft_choose(b, is_likeliest, weft_unary(b, "log1p", weft_unary(b, "neg", others)), logs);
}

/* Applies `function` along the node's axis. Before opset 13, all axes from `axis` on count as
 * one. */
static weft_value *along_axis(weft_builder *b, const weft_onnx_call *call,
                              weft_value *(*function)(weft_builder *, weft_value *, int)) {
    weft_shape shape = weft_sizes(call->x), merged = shape;
    bool flattens = call->node->opset < 13;
    int axis = weft_onnx_axis(b, call, flattens ? 1 : -1);
    if (flattens && weft_shape_product(&shape, axis + 1, shape.rank) != 1) {
        merged.rank = axis;
        weft_shape_append(&merged, weft_shape_product(&shape, axis, shape.rank));
    }
    return weft_as_shape(b, function(b, weft_as_shape(b, call->x, merged), axis), shape);
}

static weft_value *softmax(weft_builder *b, const weft_onnx_call *call) {
    return along_axis(b, call, softmax_of);
}

static weft_value *log_softmax(weft_builder *b, const weft_onnx_call *call) {
    return along_axis(b, call, log_softmax_of);
}

/* The producer of the node's first input if it is of that op, and else NULL. `node` may be NULL. */
static const weft_node *input_producer(const weft_node *node, const char *op) {
    return node ? weft_made_by(node->inputs[0], op) : NULL;
}

/* Recognises x - log(sum(exp(x))) along one axis as a LogSoftmax. Any other Sub is a plain
 * `sub`. */
static weft_value *subtract(weft_builder *b, const weft_onnx_call *call) {
    const weft_node *sum = input_producer(weft_made_by(call->inputs[1], "log"), "sum");
    const weft_node *powers = input_producer(sum, "exp");
    if (powers && powers->inputs[0] == call->x &&
        weft_arguments_integer(&sum->arguments, "keepdims") &&
        weft_arguments_list(&sum->arguments, "axes")->count == 1)
        return log_softmax_of(b, call->x, (int)weft_arguments_integer(&sum->arguments, "axes"));
    return weft_binary(b, "sub", call->x, call->inputs[1]);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_softmax[] = {
    {"Softmax", 1, 1, 1, softmax, WEFT_ONNX_FLOATS, "axis:int"},
    {"LogSoftmax", 1, 1, 1, log_softmax, WEFT_ONNX_FLOATS, "axis:int"},
    {"Sub", 7, 2, 2, subtract},
    {NULL},
};
