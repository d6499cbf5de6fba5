/* The `pads` pass folds a `pad` that adds zeros around the spatial axes into the padding of the
 * convolution that reads it. */
#include "graph/passes/pass.h"

/* Whether the pad adds zeros, only on the last `sides` axes, and crops nothing. */
static bool adds_zeros_around(const weft_node *pad, int sides) {
    const weft_list *pads = weft_arguments_list(&pad->arguments, "pads");
    int first_spatial = 2 * (weft_shape_of(pad->output)->rank - sides);
    for (int index = 0; index < pads->count; index++)
        if (index < first_spatial ? pads->values[index] != 0 : pads->values[index] < 0)
            return false;
    return weft_arguments_integer(&pad->arguments, "mode") == WEFT_PAD_CONSTANT &&
           weft_fills_with_zeros(pad);
}

/* A pad lists its margins as before and after for each axis in turn. A convolution lists all those
 * before, and then all those after. */
weft_status weft_pass_pads(weft_net *net, weft_node *node) {
    const weft_node *pad = weft_made_by(node->inputs[0], "pad");
    int sides = weft_op_spatial_axes(node->op);
    if (strcmp(node->op->name, node->op->is_3d ? "conv3d" : "conv2d") != 0 || !pad ||
        !adds_zeros_around(pad, sides))
        return WEFT_OK;
    weft_node replacement = *node;
    weft_list *padding = weft_list_of(&replacement, "padding");
    for (int side = 0; side < sides; side++) {
        int before = 2 * (weft_shape_of(pad->output)->rank - sides + side);
        for (int end = 0; end < 2; end++)
            padding->values[end * sides + side] +=
                (double)weft_arguments_integer_or(&pad->arguments, "pads", before + end, 0);
    }
    replacement.inputs[0] = pad->inputs[0];
    weft_call call;
    return weft_node_bind(&replacement, &call) == WEFT_OK
               ? weft_net_replace(net, node, &replacement)
               : WEFT_OK;
}
