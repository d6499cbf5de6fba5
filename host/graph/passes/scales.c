/* The `scales` pass folds y = x * scale + shift, with constants for each channel, into the weights
 * and the bias of the convolution or linear layer that computes x. A batch_norm that follows no
 * such layer becomes a `mul` and an `add`, which can be fused into an epilogue. */
#include <float.h>
#include <math.h>

#include "base/product_inputs.h"
#include "graph/passes/pass.h"

typedef struct {
    double scale, shift;
} scale_and_shift;

/* A node that may compute x * scale + shift: a batch_norm, add, sub, mul or div. */
typedef struct {
    const weft_node *node;
    int input; /* which of the node's inputs is x */
    int axis;  /* the axis of the channels */
} scaling_node;

/* A constant's element for that channel. A constant of one element serves every channel. */
static double of_channel(const weft_value *value, int64_t channel) {
    return weft_element_of(value, weft_value_count(value) > 1 ? channel : 0);
}

static scale_and_shift norm_of_channel(const weft_node *node, int64_t channel) {
    enum { MEAN = 1, VARIANCE, GAIN, OFFSET };
    double gain = node->input_count > GAIN ? of_channel(node->inputs[GAIN], channel) : 1;
    double offset = node->input_count > OFFSET ? of_channel(node->inputs[OFFSET], channel) : 0;
    double scale =
        gain / sqrt(of_channel(node->inputs[VARIANCE], channel) + (float)weft_real_of(node, "eps"));
    return (scale_and_shift){scale, offset - of_channel(node->inputs[MEAN], channel) * scale};
}

static scale_and_shift scale_and_shift_of(const scaling_node *scaling, int64_t channel) {
    const weft_node *node = scaling->node;
    if (weft_node_is(node, "batch_norm"))
        return norm_of_channel(node, channel);
    double number = of_channel(node->inputs[1 - scaling->input], channel);
    if (weft_node_is(node, "add"))
        return (scale_and_shift){1, number};
    if (weft_node_is(node, "sub"))
        return scaling->input == 0 ? (scale_and_shift){1, -number} : (scale_and_shift){-1, number};
    return (scale_and_shift){weft_node_is(node, "mul") ? number : 1 / number, 0};
}

static int64_t channels_of(const scaling_node *scaling) {
    return weft_shape_of(scaling->node->output)->size[scaling->axis];
}

/* Whether all inputs but the one of that number are known float constants. */
static bool has_known_inputs(const weft_node *node, int except) {
    for (int index = 0; index < node->input_count; index++)
        if (index != except && !weft_is_known_float(node->inputs[index]))
            return false;
    return true;
}

/* Whether the node is a batch_norm, add, sub, mul or div of x, and its other inputs vary only along
 * the channels. */
static bool is_by_channel(const scaling_node *scaling) {
    const weft_node *node = scaling->node;
    if (weft_node_is(node, "batch_norm"))
        return scaling->input == 0 && scaling->axis == 1;
    if (!weft_node_is(node, "add") && !weft_node_is(node, "sub") && !weft_node_is(node, "mul") &&
        !(weft_node_is(node, "div") && scaling->input == 0))
        return false;
    const weft_value *other = node->inputs[1 - scaling->input];
    int place = weft_shape_of(node->output)->rank - scaling->axis;
    return weft_same_shape(node->inputs[scaling->input], node->output) &&
           weft_shape_size_from_end(weft_shape_of(other), place) == weft_value_count(other);
}

/* Whether the node can be folded. Its scales and shifts must be finite: an infinite scale in the
 * weights would give NaN for terms that are 0 or differ in sign, where the scaled sum is an
 * infinity. */
static bool is_scaling(const scaling_node *scaling) {
    if (!is_by_channel(scaling) || !has_known_inputs(scaling->node, scaling->input) ||
        weft_value_count(scaling->node->output) == 0)
        return false;
    for (int64_t channel = 0; channel < channels_of(scaling); channel++) {
        scale_and_shift line = scale_and_shift_of(scaling, channel);
        if (!(fabs(line.scale) <= FLT_MAX && fabs(line.shift) <= FLT_MAX))
            return false;
    }
    return true;
}

/* The output channel that a window of weights adds to. Windows are numbered in row-major order over
 * the weights' first two axes: outputs x inputs/groups, or inputs x outputs/groups if the
 * convolution is transposed. */
static int64_t channel_of_window(const weft_node *product, int64_t window) {
    const int64_t *size = weft_shape_of(product->inputs[WEIGHTS])->size;
    if (!product->op->is_transposed)
        return window / size[1];
    int64_t inputs = size[0] / weft_arguments_integer(&product->arguments, "groups");
    return window / size[1] / inputs * size[1] + window % size[1];
}

static weft_status scale_weights(weft_net *net, const weft_node *product, const float *scales,
                                 weft_value **scaled) {
    const weft_value *weights = product->inputs[WEIGHTS];
    const weft_shape *shape = weft_shape_of(weights);
    int64_t taps = weft_shape_product(shape, 2, shape->rank);
    void *data;
    WEFT_TRY(weft_net_zeros(net, WEFT_F32, *shape, &data, scaled));
    for (int64_t window = 0; window < shape->size[0] * shape->size[1]; window++) {
        double scale = scales[channel_of_window(product, window)];
        for (int64_t at = window * taps; at < (window + 1) * taps; at++)
            ((float *)data)[at] = (float)(weft_element_of(weights, at) * scale);
    }
    return WEFT_OK;
}

/* Makes two constants of that shape, with an element for each channel: the scale, and bias * scale
 * + shift. `bias` may be NULL, for zeros. */
static weft_status tabulate(weft_net *net, const scaling_node *scaling, const weft_value *bias,
                            weft_shape shape, weft_value **scales, weft_value **shifts) {
    void *scale, *shift;
    WEFT_TRY(weft_net_zeros(net, WEFT_F32, shape, &scale, scales));
    WEFT_TRY(weft_net_zeros(net, WEFT_F32, shape, &shift, shifts));
    for (int64_t channel = 0; channel < channels_of(scaling); channel++) {
        scale_and_shift line = scale_and_shift_of(scaling, channel);
        double before = bias ? weft_element_of(bias, channel) : 0;
        ((float *)scale)[channel] = (float)line.scale;
        ((float *)shift)[channel] = (float)(before * line.scale + line.shift);
    }
    return WEFT_OK;
}

static bool are_all_one(const weft_value *scales) {
    for (int64_t channel = 0; channel < weft_value_count(scales); channel++)
        if (weft_element_of(scales, channel) != 1)
            return false;
    return true;
}

static weft_status fold(weft_net *net, weft_node *node, const scaling_node *scaling,
                        const weft_node *product) {
    weft_node replacement = *product;
    weft_value *scales;
    WEFT_TRY(tabulate(net, scaling, product->input_count > BIAS ? product->inputs[BIAS] : NULL,
                      WEFT_SHAPE(channels_of(scaling)), &scales, &replacement.inputs[BIAS]));
    replacement.input_count = BIAS + 1;
    if (!are_all_one(scales))
        WEFT_TRY(scale_weights(net, product, scales->data, &replacement.inputs[WEIGHTS]));
    return weft_net_replace(net, node, &replacement);
}

static weft_status split_batch_norm(weft_net *net, weft_node *node, const scaling_node *scaling) {
    weft_shape column = WEFT_SHAPE(channels_of(scaling));
    while (column.rank < weft_shape_of(node->output)->rank - 1)
        weft_shape_append(&column, 1);
    weft_value *scales, *shifts, *scaled;
    WEFT_TRY(tabulate(net, scaling, NULL, column, &scales, &shifts));
    WEFT_TRY(weft_net_call(net, "mul", WEFT_VALUES(node->inputs[X], scales), NULL, NULL, &scaled));
    return weft_net_rewrite(net, node, "add", WEFT_VALUES(scaled, shifts), NULL);
}

/* The layer that computes the value, if its weights and bias are known floats, nothing is fused
 * into it, and the value has one reader. Otherwise NULL. */
static const weft_node *product_behind(const weft_value *value) {
    const weft_node *node = value->producer;
    bool is_layer = node && node->op->has_weights && weft_made_only_by(value, node->op->name);
    return is_layer && has_known_inputs(node, X) ? node : NULL;
}

weft_status weft_pass_scales(weft_net *net, weft_node *node) {
    /* A quotient that is rounded or compared must stay exact. With the division folded into the
     * weights, nine ninths need not add up to 1, and a `floor` would show that. */
    bool is_exact_quotient = weft_node_is(node, "div") && node->output->need.is_exact;
    if (!weft_is_float(node->output) || is_exact_quotient)
        return WEFT_OK;
    int rank = weft_shape_of(node->output)->rank;
    for (int input = 0; input < node->input_count && input < 2; input++) {
        const weft_node *product = product_behind(node->inputs[input]);
        /* The channels are the third axis from the end in a convolution, and the last in a
         * `linear`. */
        scaling_node scaling = {node, input,
                                rank - (product && product->op->channels_first ? 3 : 1)};
        if (product && is_scaling(&scaling))
            return fold(net, node, &scaling, product);
    }
    scaling_node norm = {node, X, 1};
    return weft_node_is(node, "batch_norm") && is_scaling(&norm)
               ? split_batch_norm(net, node, &norm)
               : WEFT_OK;
}
