/* The `rows` pass keeps the ops between 1-D convolutions on four axes. An importer runs such a
 * convolution as a 2-D one on a single row, between two reshapes. This pass moves each elementwise
 * op above the second reshape, and drops the pairs of reshapes that then meet. The ops can then be
 * fused into the convolutions, and their results get the layout of feature maps. */
#include "graph/passes/pass.h"
#include "ops/core/fusion.h"

/* The N,C,1,W value that this N,C,W one is a reshape of, or NULL. */
static weft_value *row_behind(const weft_value *value) {
    if (!weft_node_is(value->producer, "reshape") || weft_rank(value) != 3)
        return NULL;
    const int64_t *size = weft_shape_of(value)->size;
    weft_value *row = value->producer->inputs[0];
    bool is_row = weft_shape_equal(weft_shape_of(row), &WEFT_SHAPE(size[0], size[1], 1, size[2]));
    return is_row && row->producer && !row->is_constant ? row : NULL;
}

/* Makes the node read a row itself, and not its reshape to three axes and back. */
static weft_status skip_round_trips(weft_net *net, weft_node *node) {
    for (int index = 0; index < node->input_count; index++) {
        const weft_value *input = node->inputs[index];
        weft_value *row = weft_node_is(input->producer, "reshape")
                              ? row_behind(input->producer->inputs[0])
                              : NULL;
        if (!row || !weft_same_shape(row, input))
            continue;
        weft_node replacement = *node;
        replacement.inputs[index] = row;
        WEFT_TRY(weft_net_replace(net, node, &replacement));
    }
    return WEFT_OK;
}

/* Gives an operand the axis H, so that it broadcasts with rows as it did with three axes. One that
 * has only the last axis does so already. */
static weft_status as_row(weft_net *net, weft_value **operand) {
    const weft_shape *shape = weft_shape_of(*operand);
    if (row_behind(*operand)) {
        *operand = row_behind(*operand);
        return WEFT_OK;
    }
    if (weft_shape_product(shape, 0, shape->rank - 1) == 1)
        return WEFT_OK;
    weft_shape row =
        WEFT_SHAPE(weft_shape_size_from_end(shape, 3), weft_shape_size_from_end(shape, 2), 1,
                   weft_shape_size_from_end(shape, 1));
    bool is_weight = (*operand)->is_constant && !(*operand)->producer && !(*operand)->open_elements;
    WEFT_TRY(weft_net_reshape(net, *operand, row, operand));
    return is_weight ? weft_net_freeze(net, (*operand)->producer) : WEFT_OK;
}

/* The reshape of a row that gives the node an input of its result's shape, or NULL. */
static const weft_node *find_reshape(const weft_node *node) {
    for (int index = 0; index < node->input_count; index++)
        if (row_behind(node->inputs[index]) && weft_same_shape(node->inputs[index], node->output))
            return node->inputs[index]->producer;
    return NULL;
}

weft_status weft_pass_rows(weft_net *net, weft_node *node) {
    WEFT_TRY(skip_round_trips(net, node));
    const weft_node *found = find_reshape(node);
    if (!found)
        return WEFT_OK;
    weft_call call;
    WEFT_TRY(weft_node_bind(node, &call));
    if (!weft_fusion_can_follow(&call) || node->op->arithmetic == WEFT_MOVES)
        return WEFT_OK;
    weft_node moved = *node, reshape = *found;
    for (int index = 0; index < moved.input_count; index++)
        WEFT_TRY(as_row(net, &moved.inputs[index]));
    WEFT_TRY(weft_net_add(net, &moved, &reshape.inputs[0]));
    reshape.inputs[0]->need = node->output->need;
    node->sources = reshape.sources;
    return weft_net_replace(net, node, &reshape);
}
