/* Makes halves safe, whether the model's file or the `halve` pass asked for them. A result is
 * widened to f32 if the net's ops show that it needs that, or if an earlier run has shown it. The
 * results that stay in halves are measured by their kernels, unless they can't leave the range of
 * their inputs. */
#ifndef WEFT_GRAPH_PASSES_WIDENING_H
#define WEFT_GRAPH_PASSES_WIDENING_H

#include "graph/ir/net.h"
#include "runtime/faults/sites.h"
#include "runtime/hash_table.h"

/* A tensor with fewer elements stays f32. It takes little memory, and is often a sum or a scale. */
enum { WEFT_FEWEST_HALVES = 1024 };

/* The keys of the nodes for which runs have found halves unfit, as two sets. They hold for the
 * graph's life, at every input shape. Starts as {0}. */
typedef struct {
    weft_hash_table lacked_range, lacked_precision;
} weft_widenings;

/* Records whatever was found at the site. */
weft_status weft_widenings_add(weft_widenings *widenings, const weft_site *site);
void weft_widenings_release(weft_widenings *widenings);

/* Gives each node its `key`, and sets its `lacked_range` and `lacked_precision` from the widenings,
 * which may be NULL. */
weft_status weft_net_recall_widenings(weft_net *net, const weft_widenings *widenings);
/* Widens the results that need it, and sets each node's `measures_peak`, `is_compared` and
 * `needs_floats`. */
weft_status weft_net_widen(weft_net *net);

#endif
