/* What a graph is made of. */
#ifndef WEFT_GRAPH_STATE_H
#define WEFT_GRAPH_STATE_H

#include "graph/executable/executable.h"
#include "graph/graph.h"
#include "graph/passes/passes.h"

struct weft_graph {
    weft_context *context;
    weft_pass_options passes;
    weft_graph_source source;
    weft_executable *executable; /* of the last run; it leads to the older ones */
    weft_widenings widenings;
    weft_tensor **outputs; /* during a run: the caller's, and those made for it */
};

weft_status weft_graph_check_counts(const weft_graph *graph, const void *inputs, int input_count,
                                    const void *outputs, int output_count);
/* Checks the caller's tensors. `outputs` may be NULL, and so may each of them. */
weft_status weft_graph_check_tensors(const weft_graph *graph, weft_tensor *const *inputs,
                                     weft_tensor *const *outputs);
/* Makes the routine for those tensors the graph's own, and compiles it if there is none. */
weft_status weft_graph_select(weft_graph *graph, weft_tensor *const *inputs,
                              weft_tensor *const *outputs);
/* The routine that was compiled for those inputs and, unless they are NULL, those outputs. It gives
 * the link that points at it, or at NULL. */
weft_status weft_graph_find(weft_graph *graph, weft_tensor *const *inputs,
                            weft_tensor *const *outputs, weft_executable ***link);
/* A routine that the graph does not keep, as weft_executable_create() makes it. */
weft_status weft_graph_compile(weft_graph *graph, weft_tensor *const *inputs,
                               weft_tensor *const *outputs, const weft_style *style,
                               weft_executable *older, weft_executable **executable);
/* Runs it into outputs of its own, so that it has widened all that those inputs need. */
weft_status weft_graph_settle(weft_graph *graph, weft_tensor *const *inputs);
/* Releases every routine. */
void weft_graph_forget(weft_graph *graph);

#endif
