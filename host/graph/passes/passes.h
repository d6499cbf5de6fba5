/* The passes, which turn a net into one that gives the same outputs sooner. A value that they keep
 * holds the same numbers as before, but for a float's rounding. The early ones don't promise that:
 * they choose what the net computes, and count as a part of recording it. */
#ifndef WEFT_GRAPH_PASSES_PASSES_H
#define WEFT_GRAPH_PASSES_PASSES_H

#include <weft/graph.h>

#include "graph/passes/widening.h"

typedef struct {
    unsigned skipped; /* bit k: the k-th pass */
} weft_pass_options;

/* `given` may be NULL. */
weft_status weft_passes_choose(const weft_graph_options *given, weft_pass_options *chosen);
weft_status weft_passes_run_early(weft_net *net, const weft_pass_options *options);
/* The others, and the widening of halves, which can't be skipped. `widenings` may be NULL. */
weft_status weft_passes_run(weft_net *net, const weft_pass_options *options,
                            const weft_widenings *widenings);
/* In the order that they run in; NULL past the last. */
const char *weft_pass_name(int index);
/* One pass alone, by its name. */
weft_status weft_passes_run_one(weft_net *net, const char *name);

#endif
