/* Reads past what changes nothing: a copy, a reshape before a reshape, and an expand before an op
 * that broadcasts anyway. Weights that go by channel get the shape that broadcasts so. */
#include "graph/passes/pass.h"

static bool only_reshapes(const weft_node *node) {
    return weft_node_is(node, "reshape") || weft_node_is(node, "flatten") ||
           weft_node_is(node, "identity");
}

static bool only_copies(const weft_node *node) {
    bool may_copy = only_reshapes(node) || weft_node_is(node, "convert") ||
                    weft_node_is(node, "expand") || weft_node_is(node, "slice") ||
                    (weft_node_is(node, "concat") && node->input_count == 1);
    return may_copy && weft_same_shape(node->inputs[0], node->output);
}

/* Weights that were broadcast must not become a vector that goes by channel. */
static bool gives_same_shape(const weft_node *model) {
    weft_call call;
    return weft_node_bind(model, &call) == WEFT_OK && !weft_goes_by_channel(&call) &&
           weft_shape_equal(&call.output.shape, weft_shape_of(model->output));
}

static weft_status read_past(weft_net *net, weft_node *node, int index) {
    const weft_node *producer = node->inputs[index]->producer;
    bool is_needless = only_copies(producer) ||
                       (weft_node_is(node, "reshape") && only_reshapes(producer)) ||
                       (node->op->broadcasts && weft_node_is(producer, "expand"));
    if (!is_needless)
        return WEFT_OK;
    weft_node model = *node;
    model.inputs[index] = producer->inputs[0];
    return gives_same_shape(&model) ? weft_net_replace(net, node, &model) : WEFT_OK;
}

/* Only an op that broadcasts can be fused. */
static weft_status broadcast_channel_weights(weft_net *net, weft_node *node) {
    weft_call call;
    if (!node->op->has_channel_weights || weft_node_bind(node, &call) != WEFT_OK ||
        !weft_goes_by_channel(&call))
        return WEFT_OK;
    weft_shape shape = call.inputs[1].shape;
    while (shape.rank < call.output.shape.rank - 1)
        weft_shape_append(&shape, 1);
    weft_node model = *node;
    WEFT_TRY(weft_net_reshape(net, node->inputs[1], shape, &model.inputs[1]));
    return weft_net_replace(net, node, &model);
}

weft_status weft_pass_simplify(weft_net *net, weft_node *node) {
    WEFT_TRY(broadcast_channel_weights(net, node));
    for (int index = 0; index < node->input_count; index++)
        WEFT_TRY(read_past(net, node, index));
    /* An output reads it still, and a view costs no launch. */
    return only_copies(node) ? weft_net_rewrite(net, node, "identity", node->inputs, 1, NULL)
                             : WEFT_OK;
}
