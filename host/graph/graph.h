/* What importers, checks and benchmarks need of a graph beyond its public calls. */
#ifndef WEFT_GRAPH_GRAPH_H
#define WEFT_GRAPH_GRAPH_H

#include <weft/graph.h>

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

/* One op of a compiled graph. Its texts are valid until the graph runs on other tensors. */
typedef struct {
    const char *sources; /* the names of the nodes that it stands for, parted by ", " */
    const char *ops;     /* as in "conv2d+add+relu" */
    const char *variant;
    weft_description output; /* WEFT_STRIDED for a part of a larger tensor */
    int value;    /* the number of the recorded net's value that it writes; -1 if it is none */
    int launches; /* in the last run */
    uint64_t start_ns, end_ns; /* on the device's clock, from weft_graph_time() */
} weft_step_report;

typedef struct {
    int step_count;
    const weft_step_report *steps;
    size_t activation_bytes; /* held for what lies between the inputs and the outputs */
    size_t live_bytes;       /* the most of that which is alive at once */
    size_t scratch_bytes;    /* for the steps that work in two stages */
    size_t constant_bytes;   /* without their packed copies */
} weft_graph_report;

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
