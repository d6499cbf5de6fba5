/* TensorFlow spells a dilated convolution as space_to_batch, a dense one, and batch_to_space. */
#include "graph/passes/pass.h"

enum { SIDES = 2, FIRST_SIDE = 2, MOST_BETWEEN = 8 };

static bool blocks_planes(const weft_node *node) {
    int axis;
    const weft_shape *shape = weft_shape_of(node->output);
    return shape->rank == FIRST_SIDE + SIDES &&
           weft_shape_axis(shape, weft_arguments_integer(&node->arguments, "axis"), &axis) ==
               WEFT_OK &&
           axis == FIRST_SIDE;
}

static double number_of(const weft_node *node, const char *name, int place, int64_t otherwise) {
    return (double)weft_arguments_integer_or(&node->arguments, name, place, otherwise);
}

/* False if the two don't match, or if more is cropped than was padded. */
static bool spread(const weft_node *split, const weft_node *join, int side, weft_node *conv) {
    double block = number_of(split, "block", side, 1);
    weft_list *padding = weft_list_of(conv, "padding");
    weft_list_of(conv, "dilation")->values[side] *= block;
    for (int end = 0; end < 2; end++) {
        double *margin = &padding->values[end * SIDES + side];
        *margin = *margin * block + number_of(split, "paddings", 2 * side + end, 0) -
                  number_of(join, "crops", 2 * side + end, 0);
        if (*margin < 0)
            return false;
    }
    return block == number_of(join, "block", side, 1) && number_of(conv, "stride", side, 1) == 1;
}

/* Whether each result comes from the first input's element in its place, and from its channel. */
static bool is_blind_to_places(const weft_node *node) {
    for (int index = 1; index < node->input_count; index++) {
        const weft_value *other = node->inputs[index];
        if (weft_shape_size_from_end(weft_shape_of(other), 1 + SIDES) != weft_value_count(other))
            return false;
    }
    return (node->op->is_activation || node->op->broadcasts) &&
           weft_same_shape(node->inputs[0], node->output);
}

/* The nodes from the convolution to the join are made again after the new one. */
static weft_status replace(weft_net *net, weft_node *join, weft_node model,
                           const weft_node *const *between, int count) {
    while (count-- > 0) {
        weft_value *y;
        WEFT_TRY(weft_net_add(net, &model, &y));
        model = *between[count];
        model.inputs[0] = y;
    }
    return weft_net_replace(net, join, &model);
}

static const weft_node *only_producer(const weft_node *node) {
    return node->inputs[0]->readers == 1 ? node->inputs[0]->producer : NULL;
}

weft_status weft_pass_dilate(weft_net *net, weft_node *node) {
    if (!weft_node_is(node, "batch_to_space_nd"))
        return WEFT_OK;
    const weft_node *conv = only_producer(node), *between[MOST_BETWEEN];
    int count = 0;
    for (; conv && count < MOST_BETWEEN && is_blind_to_places(conv); conv = only_producer(conv))
        between[count++] = conv;
    if (!conv || strcmp(conv->op->name, "conv2d") != 0)
        return WEFT_OK;
    const weft_node *split = weft_made_by(conv->inputs[0], "space_to_batch_nd");
    if (!split || !blocks_planes(split) || !blocks_planes(node) || !weft_fills_with_zeros(split))
        return WEFT_OK;
    weft_node model = *conv;
    model.inputs[0] = split->inputs[0];
    weft_call call;
    bool is_equal = spread(split, node, 0, &model) && spread(split, node, 1, &model) &&
                    weft_node_bind(&model, &call) == WEFT_OK;
    return is_equal ? replace(net, node, model, between, count) : WEFT_OK;
}
