/* What importers, checks and benchmarks need of a graph beyond the public calls of
 * <weft/graph.h>. */
#ifndef WEFT_GRAPH_GRAPH_H
#define WEFT_GRAPH_GRAPH_H

#include <weft/graph.h>

#include "graph/executable/report.h"
#include "graph/ir/net.h"

/* Where a graph's nets come from: a model, or recorded op calls. The source is asked for a new net
 * whenever the graph is compiled. */
typedef struct {
    void *data; /* the first argument of both functions */
    int input_count, output_count;
    /* Adds the nodes and outputs to a net that has only its inputs. The same inputs must give the
     * same net. */
    weft_status (*record)(void *data, weft_net *net);
    void (*release)(void *data);
} weft_graph_source;

/* The graph takes over the source. If this fails, it releases the source. */
weft_status weft_graph_from_source(weft_context *context, const weft_graph_options *options,
                                   weft_graph_source source, weft_graph **graph);

/* Gives the net for those inputs, on which only the early passes have run. The caller must release
 * the net before the graph. */
weft_status weft_graph_record(weft_graph *graph, weft_tensor *const *inputs, weft_net **net);

/* Describes the executable of the last run, or gives zeros if there is none. */
weft_graph_report weft_graph_describe(const weft_graph *graph);

/* Runs the graph and waits for it. Every output must be given. On a profiling context, the report
 * then has each step's times. */
weft_status weft_graph_time(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs);

/* Is called with each step's output, before a later step can overwrite it. A failure ends the
 * run. */
typedef weft_status weft_step_watcher(const weft_step_report *step, weft_tensor *output,
                                      void *data);
/* Runs the graph one step at a time, and calls the watcher after each. Every output must be
 * given. */
weft_status weft_graph_watch(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs,
                             weft_step_watcher *watcher, void *data);

#endif
