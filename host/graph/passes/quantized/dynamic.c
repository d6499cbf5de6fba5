/* The `dynamic` pass moves into a dynamic product what a model spells out after its integer sums:
 *
 *     y = float(sums) * (x's scale * the weights' scales) + bias
 *
 * The kernel takes the same steps in the same order. */
#include "base/product_inputs.h"
#include "graph/ir/ranges.h"
#include "graph/passes/pass.h"
#include "ops/core/typed.h"

/* Like weft_made_only_by(), for a node that changes the type. It must give `type`. */
static const weft_node *sole_producer(const weft_value *value, weft_type type) {
    const weft_node *node = value->producer;
    return node && value->readers == 1 && !node->then && weft_value_type(value) == type ? node
                                                                                        : NULL;
}

static const weft_node *dynamic_product_behind(const weft_value *value, weft_type type) {
    const weft_node *node = sole_producer(value, type);
    return node && node->op->arithmetic == WEFT_MULTIPLIES_DYNAMICALLY ? node : NULL;
}

/* Whether the value is f32, and has one element, or one for each output channel of the product. */
static bool goes_by_channel(const weft_value *value, const weft_node *product) {
    int64_t count = weft_value_count(value);
    int place = weft_op_channels_from_end(product->op);
    bool has_channels = count == weft_value_count(product->inputs[BIAS]) &&
                        count == weft_shape_size_from_end(weft_shape_of(value), place);
    return weft_value_type(value) == WEFT_F32 && (count == 1 || has_channels);
}

/* Makes such a value the product's input of that number. */
static weft_status set_by_channel(weft_net *net, weft_value *value, weft_node *product, int input) {
    weft_shape shape = weft_sizes(product->inputs[input]);
    if (weft_value_count(value) != 1)
        return weft_net_reshape(net, value, shape, &product->inputs[input]);
    WEFT_TRY(weft_net_reshape(net, value, WEFT_SCALAR, &value));
    return weft_net_call(net, "expand", &value, 1,
                         WEFT_ARGUMENTS(weft_shape_argument("shape", &shape)), NULL,
                         &product->inputs[input]);
}

/* The s of factor = x's scale * s, where s goes by channel, or NULL. */
static weft_value *scales_beside_range(const weft_value *factor, const weft_node *product) {
    const weft_node *mul = weft_made_by(factor, "mul");
    for (int side = 0; mul && side < 2; side++)
        if (weft_range_of_scale(mul->inputs[side]) == product->inputs[RANGE] &&
            goes_by_channel(mul->inputs[1 - side], product))
            return mul->inputs[1 - side];
    return NULL;
}

/* The bare sums ignore the weights' scale and the bias, so the first must be 1, and the second is
 * replaced. */
static weft_status take_in_scales(weft_net *net, weft_node *node, int side) {
    const weft_node *cast = sole_producer(node->inputs[side], WEFT_F32);
    bool is_cast = cast && strcmp(cast->op->name, "convert") == 0;
    const weft_node *sums = is_cast ? dynamic_product_behind(cast->inputs[0], WEFT_I32) : NULL;
    weft_value *scales = sums ? scales_beside_range(node->inputs[1 - side], sums) : NULL;
    if (!scales || sums->inputs[WEIGHTS]->description.quantization.scale != 1)
        return WEFT_OK;
    weft_node product = *sums;
    void *zeros;
    WEFT_TRY(weft_net_zeros(net, WEFT_F32, weft_sizes(sums->inputs[BIAS]), &zeros,
                            &product.inputs[BIAS]));
    WEFT_TRY(set_by_channel(net, scales, &product, SCALES));
    return weft_net_replace(net, node, &product);
}

static bool is_all_zeros(const weft_value *value) {
    bool is_zero = value->is_constant && value->data;
    for (int64_t at = 0; is_zero && at < weft_value_count(value); at++)
        is_zero = weft_element_of(value, at) == 0;
    return is_zero;
}

static weft_status take_in_bias(weft_net *net, weft_node *node, int side) {
    const weft_node *scaled = dynamic_product_behind(node->inputs[side], WEFT_F32);
    weft_value *bias = node->inputs[1 - side];
    if (!scaled || !goes_by_channel(bias, scaled) || !is_all_zeros(scaled->inputs[BIAS]))
        return WEFT_OK;
    weft_node product = *scaled;
    WEFT_TRY(set_by_channel(net, bias, &product, BIAS));
    return weft_net_replace(net, node, &product);
}

weft_status weft_pass_dynamic(weft_net *net, weft_node *node) {
    for (int side = 0; side < 2; side++) {
        bool scales = weft_node_is(node, "mul");
        if ((scales || weft_node_is(node, "add")) &&
            weft_same_shape(node->inputs[side], node->output))
            WEFT_TRY((scales ? take_in_scales : take_in_bias)(net, node, side));
    }
    return WEFT_OK;
}
