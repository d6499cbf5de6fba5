/* Nets as text, for tests. A statement names the result of a case, whose tensors may be names. Any
 * other tensor is a constant:
 *
 *     x = input 1x4x5x5; y = conv2d x 8x4x3x3 padding=1; z = mul y scalar:value=2; output z
 */
#ifndef WEFT_TESTS_GRAPH_SCRIPT_H
#define WEFT_TESTS_GRAPH_SCRIPT_H

#include "graph/graph.h"
#include "support/testing.h"

enum { MOST_NAMES = 128 };

/* Starts as {net}. An `input` is the net's next, or else a new one. */
typedef struct {
    weft_net *net;
    int count, inputs_taken;
    const char *names[MOST_NAMES];
    weft_value *values[MOST_NAMES];
} script;

/* One statement. If it fails, it has added no node. */
weft_status script_say(script *own, const char *statement);
/* All of them, as a graph's source records. */
weft_status script_record(void *text, weft_net *net);
/* For the caller to release. */
weft_net *net_of(const char *text);
/* The text must outlive the graph. */
weft_graph *graph_of(weft_context *context, const weft_graph_options *options, const char *text);

#endif
