/* From one step of a decoder to the next, a net may differ in only two things: how many keys and
 * values its attentions find in their caches, and the constant positions of its rotary embeddings.
 * Those are its varying parts, and the outline is a digest of all the rest. Nets with one outline
 * can share an executable (graph/executable/lengthening.c). */
#ifndef WEFT_GRAPH_IR_OUTLINE_H
#define WEFT_GRAPH_IR_OUTLINE_H

#include "graph/ir/net.h"

typedef struct {
    int cache_count;       /* of the concats that append to an input */
    weft_value *positions; /* what every rotary embedding with constant positions reads, or NULL */
    /* A digest of the nodes that read the varying parts. If the passes leave it as it was, they
     * have drawn no conclusion from this step's length. */
    weft_digest readers;
} weft_varying_parts;

/* Whether the net is a whole graph, in which an attention with no mask reads a cache. */
bool weft_net_attends_to_cache(const weft_net *net);
/* False if the net's rotary embeddings have several different positions, or ones that the host has
 * not loaded. */
bool weft_net_find_varying_parts(const weft_net *net, weft_varying_parts *parts);
/* For a net that has been pruned, and on which no later pass has run. */
weft_digest weft_net_outline(const weft_net *net);

#endif
