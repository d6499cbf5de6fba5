/* The `linears` pass turns a matmul by a constant matrix into a `linear`, which can later take a
 * bias and a residual. Its weights are the transpose of that matrix. */
#include "graph/passes/pass.h"

weft_status weft_pass_linears(weft_net *net, weft_node *node) {
    if (!weft_node_is(node, "matmul") || !weft_is_known_float(node->inputs[1]) ||
        node->inputs[1]->producer || weft_rank(node->inputs[1]) != 2)
        return WEFT_OK;
    weft_value *weights;
    WEFT_TRY(weft_net_transpose(net, node->inputs[1], &weights));
    return weft_net_rewrite(net, node, "linear", WEFT_VALUES(node->inputs[0], weights), NULL);
}
