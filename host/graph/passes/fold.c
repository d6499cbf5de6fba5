/* The `fold` pass leaves to the host each node whose inputs are all constants, unless it draws
 * random numbers. */
#include "graph/ir/open_sizes.h"
#include "graph/passes/pass.h"

/* A result that is much larger than its inputs, such as a broadcast, is cheaper to compute in each
 * run than to store and read. A large GEMM or DFT would keep the host busy for longer than many
 * runs take. Neither is folded. */
enum { MOST_GROWTH = 4, SMALL_BYTES = 1 << 20, MOST_TERMS = 1 << 26 };

/* A constant that depends on an open size is computed and uploaded at each new size. That is done
 * only for a short list or a narrow table, and never from weights, which the device holds. The
 * limit is on typical counts, so that a node is folded at all sizes or at none. */
static bool is_cheap_at_each_size(const weft_node *node) {
    const int64_t most_elements = 8192, most_weights = 1024;
    for (weft_value *const *input = node->inputs; input < node->inputs + node->input_count; input++)
        if (weft_typical_count(*input) > ((*input)->open_elements ? most_elements : most_weights))
            return false;
    return weft_typical_count(node->output) <= most_elements;
}

weft_status weft_pass_fold(weft_net *net, weft_node *node) {
    size_t input_bytes = 0;
    if (weft_op_is_random(node->op))
        return WEFT_OK;
    for (int index = 0; index < node->input_count; index++) {
        /* A constant that still has a producer was not folded itself. */
        if (!node->inputs[index]->is_constant || node->inputs[index]->producer)
            return WEFT_OK;
        input_bytes += weft_value_bytes(node->inputs[index]);
    }
    if (node->output->open_elements && !is_cheap_at_each_size(node))
        return WEFT_OK;
    weft_call call;
    WEFT_TRY(weft_node_bind(node, &call));
    if (weft_value_bytes(node->output) > MOST_GROWTH * input_bytes + SMALL_BYTES ||
        (node->op->count_terms && node->op->count_terms(&call) > MOST_TERMS) ||
        (node->op->family == WEFT_FAMILY_FOURIER && weft_node_cost(node) > MOST_TERMS))
        return WEFT_OK;
    /* Folding is optional, so it leaves half of the allowance for what the host must compute. */
    return net->spent + weft_node_cost(node) <= net->allowance / 2 ? weft_net_freeze(net, node)
                                                                   : WEFT_OK;
}
