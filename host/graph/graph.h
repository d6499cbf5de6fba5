/* What importers, checks and benchmarks need of a graph beyond its public calls. */
#ifndef WEFT_GRAPH_GRAPH_H
#define WEFT_GRAPH_GRAPH_H

#include <weft/graph.h>

#include "graph/executable/report.h"
#include "graph/ir/net.h"

/* What records a graph's net, anew for each set of input shapes. */
typedef struct {
    void *data;
    int input_count, output_count;
    /* The net comes with its inputs. The same inputs must give the same net. */
    weft_status (*record)(void *data, weft_net *net);
    void (*release)(void *data);
} weft_graph_source;

/* Takes over the source, also if it fails. */
weft_status weft_graph_from_source(weft_context *context, const weft_graph_options *options,
                                   weft_graph_source source, weft_graph **graph);

/* The net for those inputs, after the early passes alone. The caller releases it, before the graph.
 */
weft_status weft_graph_record(weft_graph *graph, weft_tensor *const *inputs, weft_net **net);

/* Of the last run. */
weft_graph_report weft_graph_describe(const weft_graph *graph);

/* Runs into outputs that are all given, and waits. On a profiling context, it times the steps. */
weft_status weft_graph_time(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs);

/* Sees each step's output before a later step can write over it. A failure ends the run. */
typedef weft_status weft_step_watcher(const weft_step_report *step, weft_tensor *output,
                                      void *data);
weft_status weft_graph_watch(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs,
                             weft_step_watcher *watcher, void *data);

#endif
