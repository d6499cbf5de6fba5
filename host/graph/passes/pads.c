/* The `pads` pass folds a `pad` that adds zeros around H and W into the padding of the convolution
 * that reads it. */
#include "graph/passes/pass.h"

/* H and W. A pad lists its margins as before and after for each axis in turn, and a convolution as
 * top, left, bottom, right. */
enum { SIDES = 2 };

/* Whether the pad adds zeros, only on the last two axes, and crops nothing. */
static bool adds_zeros_to_planes(const weft_node *pad) {
    const weft_list *pads = weft_arguments_list(&pad->arguments, "pads");
    int first_of_planes = 2 * (weft_shape_of(pad->output)->rank - SIDES);
    for (int index = 0; index < pads->count; index++)
        if (index < first_of_planes ? pads->values[index] != 0 : pads->values[index] < 0)
            return false;
    return weft_arguments_integer(&pad->arguments, "mode") == WEFT_PAD_CONSTANT &&
           weft_fills_with_zeros(pad);
}

weft_status weft_pass_pads(weft_net *net, weft_node *node) {
    const weft_node *pad = weft_made_by(node->inputs[0], "pad");
    if (strcmp(node->op->name, "conv2d") != 0 || !pad || !adds_zeros_to_planes(pad))
        return WEFT_OK;
    weft_node replacement = *node;
    weft_list *padding = weft_list_of(&replacement, "padding");
    for (int side = 0; side < SIDES; side++) {
        int before = 2 * (weft_shape_of(pad->output)->rank - SIDES + side);
        for (int end = 0; end < 2; end++)
            padding->values[end * SIDES + side] +=
                (double)weft_arguments_integer_or(&pad->arguments, "pads", before + end, 0);
    }
    replacement.inputs[0] = pad->inputs[0];
    weft_call call;
    return weft_node_bind(&replacement, &call) == WEFT_OK
               ? weft_net_replace(net, node, &replacement)
               : WEFT_OK;
}
