/* Joins the constants of several layers into those of one wider layer. The result has a recipe, so
 * only it goes to the device, and nothing is read until it does. */
#ifndef WEFT_GRAPH_PASSES_TRANSFORMERS_JOIN_H
#define WEFT_GRAPH_PASSES_TRANSFORMERS_JOIN_H

#include "graph/passes/edit.h"

/* Whether both are constants, the same at all sizes, that differ at most in their size along that
 * axis, and are stored alike. */
bool weft_can_join(const weft_value *a, const weft_value *b, int axis);
/* Concatenates up to WEFT_RECIPE_INPUTS such constants along that axis. */
weft_status weft_net_join(weft_net *net, weft_value *const *parts, int count, int axis,
                          weft_value **joined);
/* Replaces a layer by its part of the wider layer's result, from that column on. */
weft_status weft_node_become_slice(weft_net *net, weft_node *layer, weft_value *whole,
                                   int64_t first);

#endif
