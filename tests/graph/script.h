/* Nets as text, for tests. A script is statements separated by ";". A statement gives a name to the
 * result of a case, whose tensors may be earlier names. Any other tensor becomes a constant:
 *
 *     x = input 1x4x5x5; y = conv2d x 8x4x3x3 padding=1; z = mul y scalar:value=2; output z
 * */
#ifndef WEFT_TESTS_GRAPH_SCRIPT_H
#define WEFT_TESTS_GRAPH_SCRIPT_H

#include "graph/graph.h"
#include "support/testing.h"

enum { MOST_NAMES = 128 };

/* A script while it is being recorded. Starts as {net}. An `input` statement names the net's next
 * input, and adds one if the net has no more. */
typedef struct {
    weft_net *net;
    int count, inputs_taken;
    const char *names[MOST_NAMES];
    weft_value *values[MOST_NAMES];
} script;

/* Records the text up to the first ";". If that fails, no node has been added. */
weft_status script_add_statement(script *state, const char *statement);
weft_status script_add_all(script *state, const char *text);
/* Records a whole script. It has the type of a weft_graph_source's `record`. */
weft_status script_record(void *text, weft_net *net);
/* The script's net, for the caller to release. */
weft_net *net_of(const char *text);
/* A graph whose source is the script. The text must outlive the graph. */
weft_graph *graph_of(weft_context *context, const weft_graph_options *options, const char *text);

#endif
