/* The `blocks` pass keeps weights by blocks packed. A product by unpacked weights becomes a
 * `block_linear`, which also takes in a bias that is added after it. A gather of unpacked rows
 * becomes the unpacking of gathered rows. The pass runs before `fold`, which would expand small
 * weights. */
#include "base/blocks.h"
#include "graph/passes/pass.h"

/* The node that unpacks a matrix, if the value is that matrix, or its transpose as `is_transposed`
 * says. Otherwise NULL. */
static const weft_node *unpacking_behind(const weft_value *matrix, bool is_transposed) {
    if (weft_rank(matrix) != 2)
        return NULL;
    for (const weft_node *permute; (permute = weft_made_by(matrix, "permute"));
         matrix = permute->inputs[0]) {
        const weft_list *axes = weft_arguments_list(&permute->arguments, "axes");
        is_transposed ^= axes->count == 0 || (int64_t)axes->values[0] % 2 != 0;
    }
    const weft_node *node = matrix->producer;
    bool unpacks = node && strcmp(node->op->name, "unpack_blocks") == 0 && !node->then;
    return unpacks && !is_transposed && weft_is_float(matrix) ? node : NULL;
}

static weft_status multiply_packed(weft_net *net, weft_node *node, bool is_matmul) {
    const weft_node *unpacking = unpacking_behind(node->inputs[1], is_matmul);
    if (!unpacking || !weft_is_float(node->inputs[0]))
        return WEFT_OK;
    weft_block_format format = weft_block_format_of(&unpacking->arguments);
    weft_node product;
    WEFT_TRY(weft_node_describe("block_linear", node->input_count,
                                WEFT_ARGUMENTS(WEFT_BLOCK_ARGUMENTS(format)), NULL, &product));
    weft_node replacement = *node;
    replacement.op = product.op;
    replacement.arguments = product.arguments;
    replacement.inputs[1] = unpacking->inputs[0];
    return weft_net_replace(net, node, &replacement);
}

static weft_status gather_packed(weft_net *net, weft_node *node) {
    const weft_node *unpacking = unpacking_behind(node->inputs[0], false);
    if (!unpacking || weft_arguments_integer(&node->arguments, "axis") % 2 != 0)
        return WEFT_OK;
    weft_node gather = {node->op, .arguments = node->arguments, .input_count = 2,
                        .inputs = {unpacking->inputs[0], node->inputs[1]},
                        .sources = node->sources};
    weft_node replacement = *unpacking;
    WEFT_TRY(weft_net_add(net, &gather, &replacement.inputs[0]));
    return weft_net_replace(net, node, &replacement);
}

/* As an input of the epilogue, the bias would leave no room for a residual. */
static weft_status take_in_bias(weft_net *net, weft_node *node) {
    for (int side = 0; side < 2; side++) {
        const weft_node *product = weft_made_only_by(node->inputs[side], "block_linear");
        weft_value *bias = node->inputs[1 - side];
        if (!product || product->input_count > 2 ||
            weft_arguments_integer(&product->arguments, "gate") || !weft_is_known_float(bias) ||
            bias->producer || weft_rank(bias) != 1 ||
            weft_value_count(bias) != weft_shape_of(product->inputs[1])->size[0])
            continue;
        weft_node replacement = *product;
        replacement.inputs[replacement.input_count++] = bias;
        return weft_net_replace(net, node, &replacement);
    }
    return WEFT_OK;
}

weft_status weft_pass_blocks(weft_net *net, weft_node *node) {
    if (node->op->family == WEFT_FAMILY_GEMM) {
        bool is_matmul = strcmp(node->op->name, "matmul") == 0;
        return is_matmul || strcmp(node->op->name, "linear") == 0
                   ? multiply_packed(net, node, is_matmul)
                   : WEFT_OK;
    }
    if (weft_node_is(node, "gather"))
        return gather_packed(net, node);
    return weft_node_is(node, "add") ? take_in_bias(net, node) : WEFT_OK;
}
