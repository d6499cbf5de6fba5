/* Works out from a net's ops, without running them, which precision each value needs: see weft_need
 * in graph/ir/net.h.
 *
 * Some ops magnify a rounding of their input without limit, such as the sine of a large angle, the
 * logarithm of a small number, or a comparison. Their need flows back to all the values that the
 * input is computed from. It weakens at each GEMM or norm, so that it does not keep a whole network
 * in f32. */
#ifndef WEFT_GRAPH_PASSES_NEEDS_H
#define WEFT_GRAPH_PASSES_NEEDS_H

#include "graph/ir/net.h"

/* Sets the `need` of every value, from the nodes that read it. */
void weft_net_find_needs(weft_net *net);
/* The need of the result of the node's op, before its `then` and its epilogue are applied. */
weft_need weft_node_need(const weft_node *node);

#endif
