/* Makes halves safe, be they the file's own or the `halve` pass's. A result is widened to f32 if
 * the net shows that it needs that, or if an earlier run has. The kernels measure all the others.
 */
#ifndef WEFT_GRAPH_PASSES_WIDENING_H
#define WEFT_GRAPH_PASSES_WIDENING_H

#include "graph/ir/net.h"
#include "runtime/faults/sites.h"
#include "runtime/hash_table.h"

/* Below this a tensor is no burden on the memory, and is often a sum or a scale. */
enum { WEFT_FEWEST_HALVES = 1024 };

/* The keys of the nodes that runs have found fault with. They hold for a graph's life, at every
 * shape. Starts as {0}. */
typedef struct {
    weft_hash_table lacked_range, lacked_digits;
} weft_widenings;

weft_status weft_widenings_add(weft_widenings *widenings, const weft_site *site);
void weft_widenings_release(weft_widenings *widenings);

/* Gives each node its key, and what was found of it. `widenings` may be NULL. */
weft_status weft_net_recall(weft_net *net, const weft_widenings *widenings);
weft_status weft_net_widen(weft_net *net);

#endif
