/* Matches the nodes that dynamic_quantize is composed of (ops/elementwise/range_ops.c). */
#include "graph/ir/ranges.h"

/* The value's producer, if that is the op with nothing fused into it, and gives that type. */
static const weft_node *plain_producer(const weft_value *value, const char *op, weft_type type) {
    const weft_node *node = value->producer;
    bool is_plain = node && !node->then && node->epilogue.step_count == 0 &&
                    weft_value_type(value) == type && !weft_has_scale(value);
    return is_plain && strcmp(node->op->name, op) == 0 ? node : NULL;
}

/* The f32 vector of two whose element `index` the scalar is, or NULL. */
static weft_value *range_around(const weft_value *limit, int index) {
    const weft_node *reshape = plain_producer(limit, "reshape", WEFT_F32);
    const weft_node *slice = reshape ? plain_producer(reshape->inputs[0], "slice", WEFT_F32) : NULL;
    if (!slice || weft_rank(limit) != 0 ||
        weft_arguments_integer(&slice->arguments, "starts") != index)
        return NULL;
    weft_value *range = slice->inputs[0];
    bool is_pair = weft_shape_equal(weft_shape_of(range), &WEFT_SHAPE(2));
    return is_pair && weft_value_type(range) == WEFT_F32 ? range : NULL;
}

/* The range whose limits are the node's last two inputs, or NULL. */
static weft_value *range_read_by(const weft_node *node) {
    weft_value *range = range_around(node->inputs[node->input_count - 2], 0);
    return range == range_around(node->inputs[node->input_count - 1], 1) ? range : NULL;
}

weft_value *weft_range_of_scale(const weft_value *scale) {
    const weft_node *node = plain_producer(scale, "scale_between", WEFT_F32);
    return node ? range_read_by(node) : NULL;
}

weft_value *weft_range_of_zero_point(const weft_value *zero_point) {
    const weft_node *node = plain_producer(zero_point, "quantize_between", WEFT_U8);
    const weft_value *x = node ? node->inputs[0] : NULL;
    bool is_zero = x && x->is_constant && x->data && weft_value_count(x) == 1 &&
                   weft_element_load(weft_value_type(x), x->data, 0) == 0;
    return is_zero ? range_read_by(node) : NULL;
}
