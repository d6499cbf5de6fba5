/* The `hoist` pass moves an elementwise op of one tensor above the views and shuffles that lead to
 * it, so that `fuse` can merge it into the node before them. It also moves an op of two tensors,
 * such as a residual addition, above a reshape of rows. */
#include "graph/passes/pass.h"
#include "ops/core/fusion.h"

/* Each move allocates a node. Without a limit, n elementwise ops after n views would take n
 * squared. */
enum { MOST_MOVES = 8 };

/* The index of the only input that is not a scalar constant, or -1 if there is not exactly one. */
static int find_tensor(const weft_node *node) {
    int found = -1;
    double number;
    for (int index = 0; index < node->input_count; index++) {
        const weft_value *input = node->inputs[index];
        if (weft_is_number(input, &number) && weft_shape_of(input)->rank == 0)
            continue;
        if (found >= 0)
            return -1;
        found = index;
    }
    return found;
}

/* Whether the node's result has each element of its input exactly once. */
static bool only_reorders(const weft_node *node) {
    static const char *const ops[] = {
        "identity",        "reshape",        "flatten",        "permute",         "pixel_shuffle",
        "pixel_unshuffle", "depth_to_space", "space_to_depth", "channel_shuffle", NULL};
    for (const char *const *op = ops; *op; op++)
        if (weft_node_is(node, *op))
            return true;
    return false;
}

/* Turns op(movement(x)) into movement(op(x)). `node` becomes the movement, and `above` is the new
 * elementwise node. */
static weft_status swap(weft_net *net, weft_node *node, int input, weft_node **above) {
    weft_node moved = *node, movement = *node->inputs[input]->producer;
    moved.inputs[input] = movement.inputs[0];
    net->place = node;
    WEFT_TRY(weft_net_add(net, &moved, &movement.inputs[0]));
    *above = movement.inputs[0]->producer;
    node->sources = movement.sources;
    return weft_net_replace(net, node, &movement);
}

/* Whether an elementwise op saves a launch by reading what the value is a reshape of. It does after
 * a linear layer, whose epilogue it can join, and after a permute, which the reshape would copy. */
static bool hides_producer(const weft_value *value) {
    const weft_node *reshape = weft_made_only_by(value, "reshape");
    const weft_node *producer = reshape ? reshape->inputs[0]->producer : NULL;
    return producer && producer->output->readers == 1 &&
           weft_last_size(producer->output) == weft_last_size(value) &&
           (weft_node_is(producer, "permute") ||
            (producer->op->has_weights && !producer->op->channels_first));
}

/* Turns op(reshape(x), y) into reshape(op(x, reshape(y))), if y is not a view that its own reshape
 * would have to copy. */
static weft_status hoist_pair(weft_net *net, weft_node *node) {
    int side = hides_producer(node->inputs[1]);
    weft_value *other = weft_before_reshapes(node->inputs[1 - side]);
    if (!hides_producer(node->inputs[side]) || (other->producer && other->producer->op->as_view) ||
        !weft_same_shape(node->inputs[0], node->inputs[1]))
        return WEFT_OK;
    weft_node moved = *node, reshape = *node->inputs[side]->producer;
    moved.inputs[side] = reshape.inputs[0];
    moved.inputs[1 - side] = other;
    if (!weft_same_shape(other, reshape.inputs[0]))
        WEFT_TRY(
            weft_net_reshape(net, other, weft_sizes(reshape.inputs[0]), &moved.inputs[1 - side]));
    WEFT_TRY(weft_net_add(net, &moved, &reshape.inputs[0]));
    node->sources = reshape.sources;
    return weft_net_replace(net, node, &reshape);
}

weft_status weft_pass_hoist(weft_net *net, weft_node *node) {
    weft_call call;
    WEFT_TRY(weft_node_bind(node, &call));
    int input = find_tensor(node);
    if (input < 0 && node->input_count == 2 && node->op->broadcasts &&
        weft_fusion_can_follow(&call) && weft_node_is(node, node->op->name) &&
        weft_is_float(node->output))
        return hoist_pair(net, node);
    /* An `expand` can be fused too, but it changes the shape, so it must stay where it is. */
    if (input < 0 || !weft_fusion_can_follow(&call) || node->op->arithmetic == WEFT_MOVES ||
        !weft_is_float(node->inputs[input]) || !weft_is_float(node->output))
        return WEFT_OK;
    for (int moves = 0; moves < MOST_MOVES; moves++) {
        if (node->inputs[input]->readers != 1 || !only_reorders(node->inputs[input]->producer))
            break;
        WEFT_TRY(swap(net, node, input, &node));
    }
    return WEFT_OK;
}
