/* The `prune` pass removes the nodes that no output depends on. */
#include "graph/passes/pass.h"

weft_status weft_pass_prune(weft_net *net) {
    for (weft_node *node = net->last; node; node = node->previous)
        if (node->output->readers == 0)
            weft_net_remove(net, node);
    return WEFT_OK;
}
