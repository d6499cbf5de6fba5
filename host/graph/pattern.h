/* A pattern is the list of op calls that a graph was recorded from (recording.c). Whenever the
 * graph is compiled, replay.c makes the same calls on a new net, with the actual inputs' shapes. */
#ifndef WEFT_GRAPH_PATTERN_H
#define WEFT_GRAPH_PATTERN_H

#include "graph/ir/net.h"

typedef struct weft_pattern_call {
    struct weft_pattern_call *next;
    const weft_op *op;
    const char *name; /* as in "conv2d_3" */
    const weft_argument *arguments;
    int input_count, output_count;
    /* These are values of the pattern's `example`. An absent input is NULL, and so are the result
     * and the value of an output that is not wanted. */
    weft_value **inputs, *outputs[WEFT_MAX_OUTPUTS];
    const weft_result *results[WEFT_MAX_OUTPUTS];
} weft_pattern_call;

typedef struct {
    /* The net for the shapes that were recorded. It has the inputs, the outputs and the constants,
     * and its heap holds the calls. */
    weft_net *example;
    weft_pattern_call *first, *last;
} weft_pattern;

/* Adds the call to a net, with those values for its inputs, and sets the wanted `outputs`. */
weft_status weft_pattern_call_add(const weft_pattern_call *call, weft_net *net,
                                  weft_value *const *inputs, weft_value **outputs);
/* Fills a net that has its inputs, as the `record` of a weft_graph_source does. */
weft_status weft_pattern_replay(const weft_pattern *pattern, weft_net *net);

#endif
