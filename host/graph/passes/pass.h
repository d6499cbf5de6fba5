/* What a pass is, and the entry point of each. The pass weft_pass_NAME is in NAME.c, and the table
 * in passes.c gives their order. */
#ifndef WEFT_GRAPH_PASSES_PASS_H
#define WEFT_GRAPH_PASSES_PASS_H

#include "graph/passes/edit.h"

/* A node pass is called for each node in turn. It may change that node and the nodes before it. The
 * nodes that it adds are inserted before that node. */
typedef weft_status weft_node_pass(weft_net *net, weft_node *node);
/* A net pass is called once, for the whole net. */
typedef weft_status weft_net_pass(weft_net *net);

weft_node_pass weft_pass_fold, weft_pass_simplify, weft_pass_activations, weft_pass_norms,
    weft_pass_shuffles, weft_pass_interleave, weft_pass_linears, weft_pass_pads, weft_pass_scales,
    weft_pass_integers, weft_pass_dilate, weft_pass_hoist, weft_pass_fuse, weft_pass_scatter;
weft_node_pass weft_pass_gates, weft_pass_prenorms; /* in transformers/decoder.c */
weft_node_pass weft_pass_rows;
weft_node_pass weft_pass_upsampling;                                     /* in convolutions/ */
weft_node_pass weft_pass_dynamic, weft_pass_tables, weft_pass_blocks;    /* in quantized/ */
weft_node_pass weft_pass_softmax, weft_pass_rotary, weft_pass_residuals; /* in transformers/ */
weft_net_pass weft_pass_attention, weft_pass_masks, weft_pass_merge;     /* there too */
weft_node_pass weft_pass_excite, weft_pass_separable;                    /* in mobile/ */
weft_net_pass weft_pass_prune, weft_pass_dequantize, weft_pass_halve;

#endif
