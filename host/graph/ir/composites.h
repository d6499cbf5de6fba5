/* Adds a composite (ops/core/compose.h) to a net, as the nodes of the calls that it is made of. */
#ifndef WEFT_GRAPH_IR_COMPOSITES_H
#define WEFT_GRAPH_IR_COMPOSITES_H

#include "graph/ir/net.h"

/* An optional input may be NULL. Output k is wanted if results[k] is not NULL, and is otherwise set
 * to NULL. One whose size depends on the data is a result of weft_net_cut(). */
weft_status weft_net_call_composite(weft_net *net, const weft_op *op, weft_value *const *inputs,
                                    int input_count, const weft_argument *arguments,
                                    const weft_result *const *results, weft_value **outputs,
                                    int output_count);

#endif
