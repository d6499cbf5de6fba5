/* The `dilate` pass recognises TensorFlow's spelling of a dilated convolution: space_to_batch_nd, a
 * convolution, and batch_to_space_nd. Elementwise ops may lie between the last two. In this file
 * `split` is the space_to_batch_nd, and `join` is the batch_to_space_nd. */
#include "graph/passes/pass.h"

/* The sides of an N,C,H,W tensor are H and W, which start at axis 2. */
enum { SIDES = 2, FIRST_SIDE = 2, MOST_BETWEEN = 8 };

/* Whether a split or a join works on the H and W of an N,C,H,W tensor. */
static bool works_on_planes(const weft_node *node) {
    int axis;
    const weft_shape *shape = weft_shape_of(node->output);
    return shape->rank == FIRST_SIDE + SIDES &&
           weft_shape_axis(shape, weft_arguments_integer(&node->arguments, "axis"), &axis) ==
               WEFT_OK &&
           axis == FIRST_SIDE;
}

/* The number at `place` in the node's argument of that name, or `otherwise` if it has none
 * there. */
static double number_of(const weft_node *node, const char *name, int place, int64_t otherwise) {
    return (double)weft_arguments_integer_or(&node->arguments, name, place, otherwise);
}

/* Changes the convolution's dilation and padding on one side (0 is H, 1 is W) so that it does the
 * work of the split and the join. False if their blocks differ, if the convolution has a stride, or
 * if more is cropped than was padded. */
static bool dilate_side(const weft_node *split, const weft_node *join, int side, weft_node *conv) {
    double block = number_of(split, "block", side, 1);
    weft_list *padding = weft_list_of(conv, "padding");
    weft_list_of(conv, "dilation")->values[side] *= block;
    for (int end = 0; end < 2; end++) {
        /* `end` is 0 before the side and 1 after it. The convolution lists top, left, bottom,
         * right, and the split and the join list top, bottom, left, right. */
        double *margin = &padding->values[end * SIDES + side];
        *margin = *margin * block + number_of(split, "paddings", 2 * side + end, 0) -
                  number_of(join, "crops", 2 * side + end, 0);
        if (*margin < 0)
            return false;
    }
    return block == number_of(join, "block", side, 1) && number_of(conv, "stride", side, 1) == 1;
}

/* Whether the node is elementwise in its first input, and its other inputs vary only by channel.
 * Such a node gives the same results before the join as after it. */
static bool ignores_position(const weft_node *node) {
    for (int index = 1; index < node->input_count; index++) {
        const weft_value *other = node->inputs[index];
        if (weft_shape_size_from_end(weft_shape_of(other), 1 + SIDES) != weft_value_count(other))
            return false;
    }
    return (node->op->is_activation || node->op->broadcasts) &&
           weft_same_shape(node->inputs[0], node->output);
}

/* Adds the dilated convolution and then copies of the nodes `between`, which are listed from the
 * join backwards. The last of all these takes the join's place. */
static weft_status replace(weft_net *net, weft_node *join, weft_node replacement,
                           const weft_node *const *between, int count) {
    while (count-- > 0) {
        weft_value *y;
        WEFT_TRY(weft_net_add(net, &replacement, &y));
        replacement = *between[count];
        replacement.inputs[0] = y;
    }
    return weft_net_replace(net, join, &replacement);
}

/* The producer of the node's first input, or NULL if that input has another reader. */
static const weft_node *only_producer(const weft_node *node) {
    return node->inputs[0]->readers == 1 ? node->inputs[0]->producer : NULL;
}

weft_status weft_pass_dilate(weft_net *net, weft_node *node) {
    if (!weft_node_is(node, "batch_to_space_nd"))
        return WEFT_OK;
    const weft_node *conv = only_producer(node), *between[MOST_BETWEEN];
    int count = 0;
    for (; conv && count < MOST_BETWEEN && ignores_position(conv); conv = only_producer(conv))
        between[count++] = conv;
    if (!conv || strcmp(conv->op->name, "conv2d") != 0)
        return WEFT_OK;
    const weft_node *split = weft_made_by(conv->inputs[0], "space_to_batch_nd");
    if (!split || !works_on_planes(split) || !works_on_planes(node) ||
        !weft_fills_with_zeros(split))
        return WEFT_OK;
    weft_node replacement = *conv;
    replacement.inputs[0] = split->inputs[0];
    weft_call call;
    bool is_equal = dilate_side(split, node, 0, &replacement) &&
                    dilate_side(split, node, 1, &replacement) &&
                    weft_node_bind(&replacement, &call) == WEFT_OK;
    return is_equal ? replace(net, node, replacement, between, count) : WEFT_OK;
}
