/* The `fold` pass evaluates on the host each node whose inputs are all constants. */
#include "graph/passes/pass.h"

/* A result that is much larger than its inputs, such as a broadcast, is cheaper to compute in each
 * run than to store and read. A large GEMM would keep the host busy for longer than many runs take.
 * Neither is folded. */
enum { MOST_GROWTH = 4, SMALL_BYTES = 1 << 20, MOST_TERMS = 1 << 26 };

weft_status weft_pass_fold(weft_net *net, weft_node *node) {
    size_t input_bytes = 0;
    for (int index = 0; index < node->input_count; index++) {
        /* A constant that still has a producer was not folded itself. */
        if (!node->inputs[index]->is_constant || node->inputs[index]->producer)
            return WEFT_OK;
        input_bytes += weft_value_bytes(node->inputs[index]);
    }
    weft_call call;
    WEFT_TRY(weft_node_bind(node, &call));
    if (weft_value_bytes(node->output) > MOST_GROWTH * input_bytes + SMALL_BYTES ||
        (node->op->count_terms && node->op->count_terms(&call) > MOST_TERMS))
        return WEFT_OK;
    /* Folding is optional, so it leaves half of the allowance for what the host must compute. */
    return net->spent + weft_node_cost(node) <= net->allowance / 2 ? weft_net_freeze(net, node)
                                                                   : WEFT_OK;
}
