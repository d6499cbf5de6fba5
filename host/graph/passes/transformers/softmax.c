/* The `softmax` pass recognises exp(x - amax(x)) / sum(exp(x - amax(x))), so that the `attention`
 * pass can find it. It also skips a subtraction of the largest element before a softmax, which does
 * that itself. */
#include "graph/passes/pass.h"

/* The x of op(x), a reduction that keeps its axes, or NULL. It must shorten one axis, which is put
 * in `axis`. */
static weft_value *reduced_in(const weft_value *value, const char *op, int *axis) {
    const weft_node *node = weft_made_by(value, op);
    if (!node || weft_rank(value) != weft_rank(node->inputs[0]))
        return NULL;
    const weft_list *axes = weft_arguments_list(&node->arguments, "axes");
    bool has_one_axis =
        axes->count == 1 &&
        weft_shape_axis(weft_shape_of(value), (int64_t)axes->values[0], axis) == WEFT_OK;
    return has_one_axis ? node->inputs[0] : NULL;
}

/* The x of x - amax(x) along that axis, or NULL. */
static weft_value *lowered_in(const weft_value *value, int axis) {
    const weft_node *sub = weft_made_by(value, "sub");
    int along = -1;
    return sub && reduced_in(sub->inputs[1], "amax", &along) == sub->inputs[0] && along == axis
               ? sub->inputs[0]
               : NULL;
}

weft_status weft_pass_softmax(weft_net *net, weft_node *node) {
    const weft_value *lowered = NULL;
    int axis = 0;
    if (weft_node_is(node, "softmax")) {
        WEFT_TRY(weft_shape_axis(weft_shape_of(node->output),
                                 weft_arguments_integer(&node->arguments, "axis"), &axis));
        lowered = node->inputs[0];
    } else if (weft_node_is(node, "div") && weft_made_by(node->inputs[0], "exp") &&
               reduced_in(node->inputs[1], "sum", &axis) == node->inputs[0]) {
        lowered = node->inputs[0]->producer->inputs[0];
    }
    weft_value *x = lowered && weft_is_float(lowered) ? lowered_in(lowered, axis) : NULL;
    return x ? weft_net_rewrite(net, node, "softmax", &x, 1,
                                WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis)))
             : WEFT_OK;
}
