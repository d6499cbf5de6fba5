/* What a net's own ops show about the precision that each of its values needs. */
#ifndef WEFT_GRAPH_PASSES_NEEDS_H
#define WEFT_GRAPH_PASSES_NEEDS_H

#include "graph/ir/net.h"

/* Sets the `need` of every value, from the nodes that read it. */
void weft_net_find_needs(weft_net *net);
/* The need of what the node's own op computes, before its activation and its chain. */
weft_need weft_node_need(const weft_node *node);

#endif
