/* Folds zeros that are added around an image into the padding of the convolution that reads it. */
#include "graph/passes/pass.h"

enum { SIDES = 2 };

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
    weft_node model = *node;
    weft_list *padding = weft_list_of(&model, "padding");
    for (int side = 0; side < SIDES; side++) {
        int before = 2 * (weft_shape_of(pad->output)->rank - SIDES + side);
        for (int end = 0; end < 2; end++)
            padding->values[end * SIDES + side] +=
                (double)weft_arguments_integer_or(&pad->arguments, "pads", before + end, 0);
    }
    model.inputs[0] = pad->inputs[0];
    weft_call call;
    return weft_node_bind(&model, &call) == WEFT_OK ? weft_net_replace(net, node, &model) : WEFT_OK;
}
