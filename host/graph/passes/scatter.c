/* The `scatter` pass fuses a shuffle (pixel_shuffle, depth_to_space or channel_shuffle) into the
 * convolution before it, the head, which then stores each result where the shuffle would have moved
 * it. */
#include "graph/passes/pass.h"
#include "ops/core/fusion.h"

weft_status weft_pass_scatter(weft_net *net, weft_node *node) {
    const weft_node *head = node->inputs[0]->producer;
    /* weft_node_is() with the node's own op tests that nothing is fused into it, and that it keeps
     * its type. */
    if (!head || head->shuffle || node->op->family != WEFT_FAMILY_MOVEMENT ||
        !weft_node_is(node, node->op->name) || node->inputs[0]->readers > 1)
        return WEFT_OK;
    weft_call call, shuffle;
    WEFT_TRY(weft_node_bind_fused(head, &call));
    WEFT_TRY(weft_node_bind(node, &shuffle));
    if (!weft_fusion_can_shuffle(&call, &shuffle))
        return WEFT_OK;
    weft_node replacement = *head;
    replacement.shuffle = weft_net_allocate(net, sizeof *node);
    if (!replacement.shuffle)
        return WEFT_OUT_OF_MEMORY;
    *replacement.shuffle = *node;
    return weft_net_replace(net, node, &replacement);
}
