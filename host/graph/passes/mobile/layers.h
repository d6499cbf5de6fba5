/* What the passes that fuse the blocks of mobile networks ask of a layer. */
#ifndef WEFT_GRAPH_PASSES_MOBILE_LAYERS_H
#define WEFT_GRAPH_PASSES_MOBILE_LAYERS_H

#include "base/mobile_blocks.h"
#include "graph/passes/pass.h"

/* Whether the node, which may be NULL, calls that op with constant weights, bias and scales, has no
 * table, and stores its results in their own order. */
bool weft_is_constant_layer(const weft_node *node, const char *op);
/* Whether such a node is a conv2d in which each output pixel reads just its own input pixel. */
bool weft_is_pointwise_layer(const weft_node *node);
/* Finds the one activation that the layer applies, as its `then` or as its whole epilogue. False if
 * it applies anything else. A hardsigmoid may have any parameters, and `found` gets them. */
bool weft_find_inner_activation(const weft_node *layer, weft_inner_choice *choice,
                                weft_inner_activation *found);
/* Replaces a constant by one of that type, if it has another. */
weft_status weft_constant_as(weft_net *net, weft_type type, weft_value **constant);
/* The layer's bias in that type, or zeros if it has none. */
weft_status weft_layer_bias(weft_net *net, const weft_node *layer, weft_type type,
                            weft_value **bias);
/* Whether a tensor of convolutions is sure to get the profile's layout for them. An input or an
 * output has the caller's, and one with a reshape or a permute beside it may get any. */
bool weft_keeps_feature_layout(const weft_value *value);
/* Whether the net's device may run that variant. */
bool weft_net_has_variant(const weft_net *net, const char *name);

#endif
