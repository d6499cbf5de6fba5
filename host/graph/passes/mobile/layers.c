/* Recognises the layers that the blocks of mobile networks are made of. */
#include "graph/passes/mobile/layers.h"

#include "base/product_inputs.h"
#include "runtime/devices/profile.h"

static int own_inputs(const weft_node *node) {
    return node->input_count - node->epilogue.input_count;
}

bool weft_is_constant_layer(const weft_node *node, const char *op) {
    if (!node || strcmp(node->op->name, op) != 0 || node->shuffle || own_inputs(node) > TABLE ||
        weft_value_count(node->inputs[WEIGHTS]) == 0)
        return false;
    for (int index = WEIGHTS; index < own_inputs(node); index++) {
        const weft_value *input = node->inputs[index];
        if (!input->is_constant || input->producer || input->open_axes || input->open_elements)
            return false;
    }
    return true;
}

bool weft_is_pointwise_layer(const weft_node *node) {
    return weft_is_constant_layer(node, "conv2d") && weft_rank(node->output) == 4 &&
           weft_shape_product(weft_shape_of(node->inputs[WEIGHTS]), 2, 4) == 1 &&
           weft_numbers_are_all(node, "groups", 1) && weft_numbers_are_all(node, "stride", 1) &&
           weft_numbers_are_all(node, "padding", 0);
}

bool weft_find_inner_activation(const weft_node *layer, weft_inner_choice *choice,
                                weft_inner_activation *found) {
    const weft_epilogue *epilogue = &layer->epilogue;
    const weft_op *op = epilogue->step_count ? epilogue->steps[0].op : layer->then;
    *choice = WEFT_INNER_NONE;
    *found = (weft_inner_activation){op ? op->name : NULL};
    if (!op || epilogue->step_count + (layer->then != NULL) > 1 || !op->is_activation)
        return !op;
    for (int index = 0; index < 2 && op->parameters && op->parameters[index].name; index++)
        found->parameters[index] =
            layer->then ? (float)layer->then_arguments.lists[index].values[0]
                        : epilogue->numbers[epilogue->steps[0].first_parameter + index];
    for (*choice = WEFT_INNER_RELU; *choice < WEFT_INNER_COUNT; ++*choice) {
        weft_inner_activation known = weft_inner_activation_for(*choice);
        if (strcmp(known.op, op->name) == 0)
            return *choice == WEFT_INNER_HARDSIGMOID ||
                   (known.parameters[0] == found->parameters[0] &&
                    known.parameters[1] == found->parameters[1]);
    }
    return false;
}

weft_status weft_constant_as(weft_net *net, weft_type type, weft_value **constant) {
    if (weft_value_type(*constant) == type)
        return WEFT_OK;
    WEFT_TRY(weft_net_call(net, "convert", constant, 1, NULL, WEFT_RESULT(.type = type), constant));
    return weft_net_freeze(net, (*constant)->producer);
}

weft_status weft_layer_bias(weft_net *net, const weft_node *layer, weft_type type,
                            weft_value **bias) {
    void *zeros;
    if (own_inputs(layer) <= BIAS)
        return weft_net_zeros(net, type, WEFT_SHAPE(weft_shape_of(layer->inputs[WEIGHTS])->size[0]),
                              &zeros, bias);
    *bias = layer->inputs[BIAS];
    return weft_constant_as(net, type, bias);
}

static bool rearranges(const weft_node *node) {
    return node->op->as_view && strcmp(node->op->name, "slice") != 0;
}

bool weft_keeps_feature_layout(const weft_value *value) {
    if (!value->producer || rearranges(value->producer) || value->need.is_output)
        return false;
    int unseen = value->readers;
    for (const weft_node *node = value->producer->next; node && unseen > 0; node = node->next) {
        for (int index = 0; index < node->input_count; index++)
            unseen -= node->inputs[index] == value;
        if (rearranges(node) && node->inputs[0] == value)
            return false;
    }
    return true;
}

bool weft_net_has_variant(const weft_net *net, const char *name) {
    if (!net->profile)
        return false;
    for (const char *const *variant = net->profile->variants; *variant; variant++)
        if (strcmp(*variant, name) == 0)
            return true;
    return false;
}
