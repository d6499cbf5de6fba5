/* The `scales` pass folds y = x * scale + shift, with constants for each channel, into the weights
 * and the bias of the convolution or linear layer that computes x. A batch_norm that follows no
 * such layer becomes a `mul` and an `add`, which can be fused into an epilogue. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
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

/* The tables of a node's scales and shifts are made by recipes, with these inputs and numbers. A
 * batch_norm's inputs keep their places, and the other ops have one constant operand. */
enum { OLD_BIAS, MEAN, VARIANCE, GAIN, OFFSET, OPERAND = MEAN };
enum { FORM, CHANNELS, EPSILON };
/* The values of FORM. */
enum { NORMALIZES, ADDS, SUBTRACTS, SUBTRACTS_FROM, MULTIPLIES, DIVIDES };

/* An input's element for that channel. A constant of one element serves every channel. */
static double of_channel(const weft_recipe *recipe, int input, int64_t channel, double otherwise) {
    const weft_value *value = recipe->inputs[input];
    return value ? weft_element_of(value, weft_value_count(value) > 1 ? channel : 0) : otherwise;
}

static scale_and_shift scale_and_shift_of(const weft_recipe *recipe, int64_t channel) {
    double number = of_channel(recipe, OPERAND, channel, 0);
    switch ((int)recipe->numbers[FORM]) {
    case ADDS: return (scale_and_shift){1, number};
    case SUBTRACTS: return (scale_and_shift){1, -number};
    case SUBTRACTS_FROM: return (scale_and_shift){-1, number};
    case MULTIPLIES: return (scale_and_shift){number, 0};
    case DIVIDES: return (scale_and_shift){1 / number, 0};
    default: break;
    }
    double scale = of_channel(recipe, GAIN, channel, 1) /
                   sqrt(of_channel(recipe, VARIANCE, channel, 0) + recipe->numbers[EPSILON]);
    return (scale_and_shift){scale, of_channel(recipe, OFFSET, channel, 0) - number * scale};
}

static weft_status load_inputs(weft_net *net, const weft_recipe *recipe) {
    for (int index = 0; index < WEFT_RECIPE_INPUTS; index++)
        if (recipe->inputs[index])
            WEFT_TRY(weft_constant_load(net, recipe->inputs[index]));
    return WEFT_OK;
}

static weft_status read_scales(weft_net *net, const weft_recipe *recipe, int64_t first,
                               int64_t count, void *scales) {
    WEFT_TRY(load_inputs(net, recipe));
    for (int64_t channel = first; channel < count; channel++)
        ((float *)scales)[channel] = (float)scale_and_shift_of(recipe, channel).scale;
    return WEFT_OK;
}

/* Each element is bias * scale + shift. */
static weft_status read_shifts(weft_net *net, const weft_recipe *recipe, int64_t first,
                               int64_t count, void *shifts) {
    WEFT_TRY(load_inputs(net, recipe));
    for (int64_t channel = first; channel < count; channel++) {
        scale_and_shift line = scale_and_shift_of(recipe, channel);
        ((float *)shifts)[channel] =
            (float)(of_channel(recipe, OLD_BIAS, channel, 0) * line.scale + line.shift);
    }
    return WEFT_OK;
}

/* What a node does to its channels. It can be folded only if its scales and shifts are finite: an
 * infinite scale in the weights would give NaN for terms that are 0 or differ in sign, where the
 * scaled sum is an infinity. */
enum { ONLY_SHIFTS, SCALES_AND_SHIFTS, IS_NOT_FINITE };

static weft_status read_effect(weft_net *net, const weft_recipe *recipe, int64_t first,
                               int64_t count, void *answer) {
    (void)count;
    WEFT_TRY(load_inputs(net, recipe));
    int64_t effect = ONLY_SHIFTS;
    for (int64_t channel = first; channel < (int64_t)recipe->numbers[CHANNELS]; channel++) {
        scale_and_shift line = scale_and_shift_of(recipe, channel);
        if (!(fabs(line.scale) <= FLT_MAX && fabs(line.shift) <= FLT_MAX))
            effect = IS_NOT_FINITE;
        else if ((float)line.scale != 1)
            effect = weft_max(effect, SCALES_AND_SHIFTS);
    }
    weft_element_store_integer(WEFT_U8, answer, 0, effect);
    return WEFT_OK;
}

static int64_t channels_of(const scaling_node *scaling) {
    return weft_shape_of(scaling->node->output)->size[scaling->axis];
}

/* Whether all inputs but the one of that number are known float constants, and the same at all
 * sizes. Folding a factor such as 1 / length would make new weights for each length. */
static bool has_known_inputs(const weft_node *node, int except) {
    for (int index = 0; index < node->input_count; index++)
        if (index != except &&
            (!weft_is_known_float(node->inputs[index]) || node->inputs[index]->producer ||
             node->inputs[index]->open_elements))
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

static bool is_scaling(const scaling_node *scaling) {
    return is_by_channel(scaling) && has_known_inputs(scaling->node, scaling->input) &&
           weft_value_count(scaling->node->output) > 0;
}

/* The recipe for tables of the node's scales and shifts, without its `read`. */
static weft_recipe recipe_of(const scaling_node *scaling) {
    const weft_node *node = scaling->node;
    weft_recipe recipe = {.numbers[CHANNELS] = (double)channels_of(scaling)};
    if (weft_node_is(node, "batch_norm")) {
        recipe.numbers[FORM] = NORMALIZES;
        recipe.numbers[EPSILON] = (float)weft_real_of(node, "eps");
        for (int index = MEAN; index < node->input_count; index++)
            recipe.inputs[index] = node->inputs[index];
        return recipe;
    }
    recipe.numbers[FORM] = weft_node_is(node, "add")   ? ADDS
                           : weft_node_is(node, "mul") ? MULTIPLIES
                           : weft_node_is(node, "div") ? DIVIDES
                           : scaling->input == 0       ? SUBTRACTS
                                                       : SUBTRACTS_FROM;
    recipe.inputs[OPERAND] = node->inputs[1 - scaling->input];
    return recipe;
}

static weft_status find_effect(weft_net *net, weft_recipe recipe, int *effect) {
    weft_value *fact;
    recipe.read = read_effect;
    WEFT_TRY(weft_net_derive(net, &recipe, &(weft_description){WEFT_U8}, &fact));
    *effect = (int)weft_element_of(fact, 0);
    return WEFT_OK;
}

/* Makes a constant of that shape, with an element for each channel. */
static weft_status tabulate(weft_net *net, weft_recipe recipe, weft_recipe_reader *read,
                            weft_shape shape, weft_value **table) {
    recipe.read = read;
    return weft_net_derive(net, &recipe, &(weft_description){WEFT_F32, shape}, table);
}

/* The recipe's inputs are the weights and the scales. The weights' first two axes are outputs x
 * inputs/groups if numbers[0] is 0, and else inputs x outputs/groups, with numbers[0] groups. A
 * window is the taps at one index along those two. */
static weft_status read_scaled_weights(weft_net *net, const weft_recipe *recipe, int64_t first,
                                       int64_t count, void *scaled) {
    const weft_value *weights = recipe->inputs[0];
    const int64_t *size = weft_shape_of(weights)->size, groups = (int64_t)recipe->numbers[0];
    int64_t taps = weft_shape_product(weft_shape_of(weights), 2, weft_rank(weights));
    WEFT_TRY(weft_constant_load(net, recipe->inputs[1]));
    void *part;
    weft_status status = weft_constant_copy(net, weights, first, count, &part);
    for (int64_t at = 0; !status && at < count;) {
        int64_t window = (first + at) / taps, row = window / size[1];
        int64_t channel = groups ? row / (size[0] / groups) * size[1] + window % size[1] : row;
        double scale = weft_element_of(recipe->inputs[1], channel);
        int64_t end = weft_min((groups ? window + 1 : (row + 1) * size[1]) * taps - first, count);
        for (; at < end; at++)
            ((float *)scaled)[at] =
                (float)(weft_element_load(weft_value_type(weights), part, at) * scale);
    }
    free(part);
    return status;
}

static weft_status scale_weights(weft_net *net, weft_recipe tables, weft_node *product) {
    weft_value **weights = &product->inputs[WEIGHTS];
    weft_recipe recipe = {read_scaled_weights, {*weights}, true};
    WEFT_TRY(tabulate(net, tables, read_scales, WEFT_SHAPE((int64_t)tables.numbers[CHANNELS]),
                      &recipe.inputs[1]));
    /* A transposed matrix is stored as the weights of a transposed convolution are. */
    recipe.numbers[0] = product->op->is_transposed
                            ? (double)weft_arguments_integer(&product->arguments, "groups")
                            : weft_transposed_from(*weights) != NULL;
    return weft_net_derive_weights(net, recipe, WEFT_F32, weights);
}

static weft_status fold(weft_net *net, weft_node *node, weft_recipe tables, int effect,
                        const weft_node *product) {
    weft_node replacement = *product;
    if (effect == SCALES_AND_SHIFTS)
        WEFT_TRY(scale_weights(net, tables, &replacement));
    tables.inputs[OLD_BIAS] = product->input_count > BIAS ? product->inputs[BIAS] : NULL;
    WEFT_TRY(tabulate(net, tables, read_shifts, WEFT_SHAPE((int64_t)tables.numbers[CHANNELS]),
                      &replacement.inputs[BIAS]));
    replacement.input_count = BIAS + 1;
    return weft_net_replace(net, node, &replacement);
}

static weft_status split_batch_norm(weft_net *net, weft_node *node, const scaling_node *scaling) {
    weft_shape column = WEFT_SHAPE(channels_of(scaling));
    while (column.rank < weft_shape_of(node->output)->rank - 1)
        weft_shape_append(&column, 1);
    weft_value *scales, *shifts, *scaled;
    WEFT_TRY(tabulate(net, recipe_of(scaling), read_scales, column, &scales));
    WEFT_TRY(tabulate(net, recipe_of(scaling), read_shifts, column, &shifts));
    WEFT_TRY(weft_net_call(net, "mul", WEFT_VALUES(node->inputs[X], scales), NULL, NULL, &scaled));
    return weft_net_rewrite(net, node, "add", WEFT_VALUES(scaled, shifts), NULL);
}

/* The layer that computes the value, if its weights and bias are known floats, nothing is fused
 * into it, and the value has one reader. Otherwise NULL. */
static const weft_node *product_behind(const weft_value *value) {
    const weft_node *node = value->producer;
    bool is_layer = node && node->op->arithmetic == WEFT_MULTIPLIES && node->op->has_weights &&
                    weft_made_only_by(value, node->op->name);
    return is_layer && has_known_inputs(node, X) ? node : NULL;
}

weft_status weft_pass_scales(weft_net *net, weft_node *node) {
    /* A quotient that is rounded or compared must stay exact. With the division folded into the
     * weights, nine ninths need not add up to 1, and a `floor` would show that. */
    bool is_exact_quotient = weft_node_is(node, "div") && node->output->need.is_exact;
    if (!weft_is_float(node->output) || is_exact_quotient)
        return WEFT_OK;
    int rank = weft_shape_of(node->output)->rank, effect;
    for (int input = 0; input < node->input_count && input < 2; input++) {
        const weft_node *product = product_behind(node->inputs[input]);
        if (!product)
            continue;
        scaling_node scaling = {node, input, rank - weft_op_channels_from_end(product->op)};
        if (!is_scaling(&scaling))
            continue;
        WEFT_TRY(find_effect(net, recipe_of(&scaling), &effect));
        if (effect != IS_NOT_FINITE)
            return fold(net, node, recipe_of(&scaling), effect, product);
    }
    scaling_node norm = {node, X, 1};
    if (!weft_node_is(node, "batch_norm") || !is_scaling(&norm))
        return WEFT_OK;
    WEFT_TRY(find_effect(net, recipe_of(&norm), &effect));
    return effect == IS_NOT_FINITE ? WEFT_OK : split_batch_norm(net, node, &norm);
}
