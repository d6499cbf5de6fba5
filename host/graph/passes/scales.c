/* Folds x * scale + shift, by channel, into the weights and the bias of the product that makes x. A
 * batch_norm that has no such product becomes a mul and an add, which a chain can take. */
#include <float.h>
#include <math.h>

#include "base/product_inputs.h"
#include "graph/passes/pass.h"

typedef struct {
    double scale, shift;
} affine;

/* A node that is affine in one of its inputs. */
typedef struct {
    const weft_node *node;
    int input;
    int axis; /* of the channels */
} stage;

static double of_channel(const weft_value *value, int64_t channel) {
    return weft_element_of(value, weft_value_count(value) > 1 ? channel : 0);
}

static affine norm_of_channel(const weft_node *node, int64_t channel) {
    enum { MEAN = 1, VARIANCE, GAIN, OFFSET };
    double gain = node->input_count > GAIN ? of_channel(node->inputs[GAIN], channel) : 1;
    double offset = node->input_count > OFFSET ? of_channel(node->inputs[OFFSET], channel) : 0;
    double scale =
        gain / sqrt(of_channel(node->inputs[VARIANCE], channel) + (float)weft_real_of(node, "eps"));
    return (affine){scale, offset - of_channel(node->inputs[MEAN], channel) * scale};
}

static affine affine_of(const stage *own, int64_t channel) {
    const weft_node *node = own->node;
    if (weft_node_is(node, "batch_norm"))
        return norm_of_channel(node, channel);
    double number = of_channel(node->inputs[1 - own->input], channel);
    if (weft_node_is(node, "add"))
        return (affine){1, number};
    if (weft_node_is(node, "sub"))
        return own->input == 0 ? (affine){1, -number} : (affine){-1, number};
    return (affine){weft_node_is(node, "mul") ? number : 1 / number, 0};
}

static int64_t channels_of(const stage *own) {
    return weft_shape_of(own->node->output)->size[own->axis];
}

static bool has_known_inputs(const weft_node *node, int but) {
    for (int index = 0; index < node->input_count; index++)
        if (index != but && !weft_is_known_float(node->inputs[index]))
            return false;
    return true;
}

static bool is_by_channel(const stage *own) {
    const weft_node *node = own->node;
    if (weft_node_is(node, "batch_norm"))
        return own->input == 0 && own->axis == 1;
    if (!weft_node_is(node, "add") && !weft_node_is(node, "sub") && !weft_node_is(node, "mul") &&
        !(weft_node_is(node, "div") && own->input == 0))
        return false;
    const weft_value *other = node->inputs[1 - own->input];
    int place = weft_shape_of(node->output)->rank - own->axis;
    return weft_same_shape(node->inputs[own->input], node->output) &&
           weft_shape_size_from_end(weft_shape_of(other), place) == weft_value_count(other);
}

/* An infinite factor would meet each term's zeros and signs, and not only the sum's. */
static bool is_affine(const stage *own) {
    if (!is_by_channel(own) || !has_known_inputs(own->node, own->input) ||
        weft_value_count(own->node->output) == 0)
        return false;
    for (int64_t channel = 0; channel < channels_of(own); channel++) {
        affine line = affine_of(own, channel);
        if (!(fabs(line.scale) <= FLT_MAX && fabs(line.shift) <= FLT_MAX))
            return false;
    }
    return true;
}

/* The output channel that the weights' window number `window` adds to. */
static int64_t channel_of_window(const weft_node *product, int64_t window) {
    const int64_t *size = weft_shape_of(product->inputs[WEIGHTS])->size;
    if (!weft_node_is(product, "conv_transpose2d"))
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
    WEFT_TRY(weft_net_blank(net, WEFT_F32, *shape, &data, scaled));
    for (int64_t window = 0; window < shape->size[0] * shape->size[1]; window++) {
        double scale = scales[channel_of_window(product, window)];
        for (int64_t at = window * taps; at < (window + 1) * taps; at++)
            ((float *)data)[at] = (float)(weft_element_of(weights, at) * scale);
    }
    return WEFT_OK;
}

/* The stage's scales, and what it makes of `bias`, which may be NULL. Both have that shape. */
static weft_status tabulate(weft_net *net, const stage *own, const weft_value *bias,
                            weft_shape shape, weft_value **scales, weft_value **shifts) {
    void *scale, *shift;
    WEFT_TRY(weft_net_blank(net, WEFT_F32, shape, &scale, scales));
    WEFT_TRY(weft_net_blank(net, WEFT_F32, shape, &shift, shifts));
    for (int64_t channel = 0; channel < channels_of(own); channel++) {
        affine line = affine_of(own, channel);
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

static weft_status fold(weft_net *net, weft_node *node, const stage *own,
                        const weft_node *product) {
    weft_node model = *product;
    weft_value *scales;
    WEFT_TRY(tabulate(net, own, product->input_count > BIAS ? product->inputs[BIAS] : NULL,
                      WEFT_SHAPE(channels_of(own)), &scales, &model.inputs[BIAS]));
    model.input_count = BIAS + 1;
    if (!are_all_one(scales))
        WEFT_TRY(scale_weights(net, product, scales->data, &model.inputs[WEIGHTS]));
    return weft_net_replace(net, node, &model);
}

static weft_status spell_out(weft_net *net, weft_node *node, const stage *own) {
    weft_shape column = WEFT_SHAPE(channels_of(own));
    while (column.rank < weft_shape_of(node->output)->rank - 1)
        weft_shape_append(&column, 1);
    weft_value *scales, *shifts, *scaled;
    WEFT_TRY(tabulate(net, own, NULL, column, &scales, &shifts));
    WEFT_TRY(weft_net_call(net, "mul", WEFT_VALUES(node->inputs[X], scales), NULL, NULL, &scaled));
    return weft_net_rewrite(net, node, "add", WEFT_VALUES(scaled, shifts), NULL);
}

static const weft_node *product_behind(const weft_value *value) {
    const weft_node *node = value->producer;
    bool is_layer = node && node->op->has_weights && weft_made_only_by(value, node->op->name);
    return is_layer && has_known_inputs(node, X) ? node : NULL;
}

weft_status weft_pass_scales(weft_net *net, weft_node *node) {
    /* Nine ninths need not add up to 1, and a floor would tell. */
    bool is_exact_quotient = weft_node_is(node, "div") && node->output->need.is_exact;
    if (!weft_is_float(node->output) || is_exact_quotient)
        return WEFT_OK;
    int rank = weft_shape_of(node->output)->rank;
    for (int input = 0; input < node->input_count && input < 2; input++) {
        const weft_node *product = product_behind(node->inputs[input]);
        stage own = {node, input, rank - (product && product->op->channels_first ? 3 : 1)};
        if (product && is_affine(&own))
            return fold(net, node, &own, product);
    }
    stage norm = {node, X, 1};
    return weft_node_is(node, "batch_norm") && is_affine(&norm) ? spell_out(net, node, &norm)
                                                                : WEFT_OK;
}
