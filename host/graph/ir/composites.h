/* Adds a composite (ops/core/compose.h) to a net, as the nodes of the calls that it is made of. */
#ifndef WEFT_GRAPH_IR_COMPOSITES_H
#define WEFT_GRAPH_IR_COMPOSITES_H

#include "graph/ir/net.h"

typedef struct {
    weft_value *value; /* NULL if the output is not wanted */
    /* If the output's size depends on the data, the output is only the first `count` places of
     * `value` along `axis`. Otherwise `count` is NULL. */
    weft_value *count;
    int axis;
} weft_composed_output;

/* An optional input may be NULL. Output k is wanted if results[k] is not NULL. */
weft_status weft_net_call_composite(weft_net *net, const weft_op *op, weft_value *const *inputs,
                                    int input_count, const weft_argument *arguments,
                                    const weft_result *const *results,
                                    weft_composed_output *outputs, int output_count);

#endif
