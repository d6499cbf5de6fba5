/* The `linears` pass turns a matmul by a constant matrix into a `linear`, which can later take a
 * bias and a residual. The matrix is transposed on the host. */
#include "graph/passes/pass.h"

weft_status weft_pass_linears(weft_net *net, weft_node *node) {
    if (!weft_node_is(node, "matmul") || !weft_is_known_float(node->inputs[1]) ||
        weft_shape_of(node->inputs[1])->rank != 2)
        return WEFT_OK;
    weft_value *weights;
    WEFT_TRY(weft_net_call(net, "permute", &node->inputs[1], 1,
                           WEFT_ARGUMENTS(WEFT_NUMBERS("axes", 1, 0)), NULL, &weights));
    WEFT_TRY(weft_net_freeze(net, weights->producer));
    return weft_net_rewrite(net, node, "linear", WEFT_VALUES(node->inputs[0], weights), NULL);
}
