/* Fuses a shuffle into the store of the node that makes its input. */
#include "graph/passes/pass.h"
#include "ops/core/fusion.h"

weft_status weft_pass_scatter(weft_net *net, weft_node *node) {
    const weft_node *head = node->inputs[0]->producer;
    if (!head || head->shuffle || !node->op->movement || !weft_node_is(node, node->op->name) ||
        node->inputs[0]->readers > 1)
        return WEFT_OK;
    weft_call call, shuffle;
    WEFT_TRY(weft_node_bind_fused(head, &call));
    WEFT_TRY(weft_node_bind(node, &shuffle));
    if (!weft_fusion_can_shuffle(&call, &shuffle))
        return WEFT_OK;
    weft_node model = *head;
    model.shuffle = weft_net_allocate(net, sizeof *node);
    if (!model.shuffle)
        return WEFT_OUT_OF_MEMORY;
    *model.shuffle = *node;
    return weft_net_replace(net, node, &model);
}
