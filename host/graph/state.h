/* What a graph is made of. */
#ifndef WEFT_GRAPH_STATE_H
#define WEFT_GRAPH_STATE_H

#include "graph/passes.h"
#include "graph/routine.h"

struct weft_graph {
    weft_context *context;
    weft_pass_options passes;
    weft_graph_source source;
    weft_routine *routine; /* of the last run; it leads to the older ones */
};

/* Checks the caller's tensors. `outputs` may be NULL, and so may each of them. */
weft_status weft_graph_check_tensors(const weft_graph *graph, weft_tensor *const *inputs,
                                     weft_tensor *const *outputs);
/* Makes the routine for those tensors the graph's own, and compiles it if there is none. */
weft_status weft_graph_select(weft_graph *graph, weft_tensor *const *inputs,
                              weft_tensor *const *outputs);
/* The routine that was compiled for those inputs and, unless they are NULL, those outputs. It gives
 * the link that points at it, or at NULL. */
weft_status weft_graph_find(weft_graph *graph, weft_tensor *const *inputs,
                            weft_tensor *const *outputs, weft_routine ***link);

#endif
