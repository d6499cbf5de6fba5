/* The `residuals` pass moves an addition into the layer norm or the RMS norm that is its only
 * reader. It runs after `fuse`, and so gets the additions that no other kernel's epilogue took. */
#include "graph/passes/pass.h"

weft_status weft_pass_residuals(weft_net *net, weft_node *node) {
    if (node->op->norm_axes != WEFT_OVER_LAST_AXES || node->op->adds_residual)
        return WEFT_OK;
    const weft_node *add = weft_made_only_by(node->inputs[0], "add");
    if (!add)
        return WEFT_OK;
    /* Only the residual may be broadcast. */
    int side = !weft_same_shape(add->inputs[0], add->output);
    if (!weft_same_shape(add->inputs[side], add->output))
        return WEFT_OK;
    weft_node norm = *node;
    bool is_rms = strcmp(node->op->name, "rms_norm") == 0;
    WEFT_TRY(weft_op_find(is_rms ? "add_rms_norm" : "add_layer_norm", &norm.op));
    norm.inputs[0] = add->inputs[side];
    norm.inputs[1] = add->inputs[1 - side];
    for (int index = 1; index < node->input_count; index++)
        norm.inputs[index + 1] = node->inputs[index];
    norm.input_count++;
    return weft_net_replace(net, node, &norm);
}
