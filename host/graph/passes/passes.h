/* Chooses and runs the passes, which rewrite a net into a faster one with the same outputs. A value
 * that survives a pass holds the same numbers as before, apart from floating-point rounding.
 *
 * The two early passes, `integers` and `dequantize`, don't promise that. They decide what a
 * quantized net computes, so they count as a part of recording it. docs/graphs.md lists the
 * passes. */
#ifndef WEFT_GRAPH_PASSES_PASSES_H
#define WEFT_GRAPH_PASSES_PASSES_H

#include <weft/graph.h>

#include "graph/passes/widening.h"

typedef struct {
    uint64_t skipped; /* bit k is set if the k-th pass is left out */
} weft_pass_options;

/* Checks a graph's options, which may be NULL, and works out which passes they leave out. */
weft_status weft_passes_choose(const weft_graph_options *given, weft_pass_options *chosen);
weft_status weft_passes_run_early(weft_net *net, const weft_pass_options *options);
/* Runs `prune` ahead of its turn, unless it is left out. */
weft_status weft_passes_prune(weft_net *net, const weft_pass_options *options);
/* Runs all passes after the early ones, and the widening of halves, which can't be skipped.
 * `widenings` may be NULL. */
weft_status weft_passes_run(weft_net *net, const weft_pass_options *options,
                            const weft_widenings *widenings);
/* The name of the pass at that position in the order, or NULL past the last. */
const char *weft_pass_name(int index);
/* Runs the pass of that name alone, for tests. */
weft_status weft_passes_run_one(weft_net *net, const char *name);

#endif
