/* The `norms` pass recognises a layer norm that is spelled out in simpler ops, as (x - mean(x)) /
 * sqrt(mean((x - mean(x))^2) + eps), with both means over the last axes. It then absorbs a
 * following `mul` as the norm's weight, and an `add` as its bias. */
#include "graph/passes/pass.h"

/* The x of mean(x), or NULL. The mean must keep its axes, and be over all the axes from `*first`
 * on. If `*first` is -1, any first axis will do, and is stored there. */
static weft_value *averaged_in(const weft_value *mean, int *first) {
    const weft_node *node = weft_made_by(mean, "mean");
    if (!node || weft_shape_of(mean)->rank != weft_shape_of(node->inputs[0])->rank)
        return NULL;
    const weft_shape *whole = weft_shape_of(node->inputs[0]);
    int kept = 0;
    while (kept < whole->rank && weft_shape_of(mean)->size[kept] == whole->size[kept])
        kept++;
    if (kept == whole->rank || weft_shape_product(weft_shape_of(mean), kept, whole->rank) != 1 ||
        (*first >= 0 && *first != kept))
        return NULL;
    *first = kept;
    return node->inputs[0];
}

/* The x of x - mean(x), or NULL. */
static weft_value *centred_in(const weft_value *value, int *first) {
    const weft_node *node = value ? weft_made_by(value, "sub") : NULL;
    return node && averaged_in(node->inputs[1], first) == node->inputs[0] ? node->inputs[0] : NULL;
}

/* The x of x * x or of pow(x, 2), or NULL. */
static weft_value *squared_in(const weft_value *square) {
    const weft_node *node = square ? square->producer : NULL;
    double power;
    bool is_square = weft_node_is(node, "pow")
                         ? weft_is_number(node->inputs[1], &power) && power == 2
                         : weft_node_is(node, "mul") && node->inputs[0] == node->inputs[1];
    return is_square && weft_same_shape(node->inputs[0], square) ? node->inputs[0] : NULL;
}

/* Whether value = sqrt(mean((x - mean(x))^2) + epsilon). */
static bool is_deviation_of(const weft_value *value, const weft_value *x, int first,
                            double *epsilon) {
    const weft_node *root = weft_made_by(value, "sqrt");
    const weft_node *add = root ? weft_made_by(root->inputs[0], "add") : NULL;
    for (int side = 0; add && side < 2; side++)
        if (weft_is_number(add->inputs[side], epsilon) && *epsilon >= 0 &&
            centred_in(squared_in(averaged_in(add->inputs[1 - side], &first)), &first) == x)
            return true;
    return false;
}

/* Replaces a `div` by a layer_norm, if it is the last op of that formula. */
static weft_status recognise(weft_net *net, weft_node *node) {
    int first = -1;
    double epsilon;
    weft_value *x = centred_in(node->inputs[0], &first);
    if (!x || !weft_same_shape(x, node->output) ||
        !is_deviation_of(node->inputs[1], x, first, &epsilon))
        return WEFT_OK;
    return weft_net_rewrite(
        net, node, "layer_norm", &x, 1,
        WEFT_ARGUMENTS(WEFT_NUMBERS("axis", first), WEFT_NUMBERS("eps", epsilon)));
}

/* If one operand of the node is a layer norm whose next input would have the index `input`, makes
 * the other operand that input. */
static weft_status absorb(weft_net *net, weft_node *node, int input) {
    for (int side = 0; side < 2; side++) {
        const weft_node *norm = weft_made_only_by(node->inputs[side], "layer_norm");
        if (!norm || norm->input_count != input)
            continue;
        weft_node replacement = *norm;
        weft_call call;
        replacement.inputs[replacement.input_count++] = node->inputs[1 - side];
        if (weft_node_bind(&replacement, &call) == WEFT_OK)
            return weft_net_replace(net, node, &replacement);
    }
    return WEFT_OK;
}

weft_status weft_pass_norms(weft_net *net, weft_node *node) {
    enum { WEIGHT = 1, BIAS };
    if (!weft_is_float(node->output))
        return WEFT_OK;
    if (weft_node_is(node, "div"))
        return recognise(net, node);
    if (weft_node_is(node, "mul"))
        return absorb(net, node, WEIGHT);
    return weft_node_is(node, "add") ? absorb(net, node, BIAS) : WEFT_OK;
}
