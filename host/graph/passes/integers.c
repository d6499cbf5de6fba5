/* The `integers` pass turns quantize(op(dequantize(x))) into the op on the quantized tensors. A
 * GEMM then sums exactly and rounds once, so near a tie its result can differ from that of floats.
 * That is why this is an early pass, which runs before the net is checked against the reference. */
#include <float.h>
#include <math.h>

#include "base/product_inputs.h"
#include "graph/passes/pass.h"

static bool is_op(const weft_node *node, const char *op) {
    return node && strcmp(node->op->name, op) == 0;
}

/* Unlike weft_node_is(), this allows the node to change the type. */
static bool is_plain(const weft_node *node, const char *op) {
    return is_op(node, op) && !node->then;
}

/* An importer follows a quantize with a `relabel` that drops the scale, and precedes a dequantize
 * with one that gives the scale again. Where two such cancel, the node reads past both. */
static weft_status read_past_relabels(weft_net *net, weft_node *node, int index) {
    const weft_node *second = node->inputs[index]->producer;
    const weft_node *first = is_plain(second, "relabel") ? second->inputs[0]->producer : NULL;
    if (!is_plain(first, "relabel") ||
        !weft_types_equal(&first->inputs[0]->description, &second->output->description))
        return WEFT_OK;
    weft_node replacement = *node;
    replacement.inputs[index] = first->inputs[0];
    return weft_net_replace(net, node, &replacement);
}

/* The quantized value that `value` is dequantized from, or NULL. */
static weft_value *quantized_source(const weft_value *value) {
    return is_plain(value->producer, "dequantize") ? value->producer->inputs[0] : NULL;
}

/* A GEMM's quantized weights, as a model has them. */
typedef struct {
    weft_value *stored, *scales; /* `scales` is NULL unless there is one for each channel */
    bool is_transposed; /* `stored` is inputs x outputs, the transpose of what `linear` takes */
} quantized_weights;

/* Whether the scales are constant, and there is one for each output channel of the GEMM. */
static bool has_scale_by_output(const weft_node *product, const quantized_weights *weights) {
    const weft_shape *shape = weft_shape_of(weights->stored);
    bool is_transposed_conv = product->op->is_transposed;
    /* The output channels are the weights' axis 0, or axis 1 in either kind of transposed
     * weights. */
    int axis = weights->is_transposed || is_transposed_conv;
    return weights->scales->is_constant && weights->scales->description.type == WEFT_F32 &&
           (!is_transposed_conv || weft_arguments_integer(&product->arguments, "groups") == 1) &&
           shape->rank > 1 && weft_value_count(weights->scales) == shape->size[axis] &&
           weft_shape_size_from_end(weft_shape_of(weights->scales), shape->rank - axis) ==
               shape->size[axis];
}

/* Looks behind a GEMM's weights for quantized ones: through a `dequantize` or a `dequantize_by`,
 * which a matrix's transposition may follow. */
static bool find_weights(const weft_node *product, quantized_weights *weights) {
    const weft_value *value = product->inputs[WEIGHTS];
    const weft_node *permute = weft_made_by(value, "permute");
    bool is_matrix = weft_shape_of(value)->rank == 2;
    bool is_permuted =
        permute && is_matrix && weft_arguments_integer(&permute->arguments, "axes") == 1;
    value = is_permuted ? permute->inputs[0] : value;
    /* A matmul takes inputs x outputs and a linear the opposite, and a permute swaps the two. */
    *weights = (quantized_weights){quantized_source(value), NULL,
                                   is_matrix && is_permuted != is_op(product, "matmul")};
    if (!is_plain(value->producer, "dequantize_by"))
        return weights->stored;
    weights->stored = value->producer->inputs[0];
    weights->scales = value->producer->inputs[1];
    return weft_same_shape(weights->stored, value) && (is_matrix || product->op->has_weights) &&
           has_scale_by_output(product, weights);
}

/* The recipes below count a bias in steps of x's scale times the weights'. Their inputs are the
 * float bias and the weights' scales by channel, of which one may be NULL. numbers[0] is the
 * product of the two tensors' own scales. */
enum { REAL_BIAS, CHANNEL_SCALES };

static weft_status load_bias_and_scales(weft_net *net, const weft_recipe *recipe, int64_t *count) {
    for (int index = REAL_BIAS; index <= CHANNEL_SCALES; index++) {
        if (recipe->inputs[index]) {
            WEFT_TRY(weft_constant_load(net, recipe->inputs[index]));
            *count = weft_value_count(recipe->inputs[index]);
        }
    }
    return WEFT_OK;
}

/* NaN if the channel's scale is not positive. */
static double steps_of_bias(const weft_recipe *recipe, int64_t channel) {
    const weft_value *real = recipe->inputs[REAL_BIAS], *scales = recipe->inputs[CHANNEL_SCALES];
    double scale = recipe->numbers[0] * (scales ? weft_element_of(scales, channel) : 1);
    return scale > 0 ? (real ? weft_element_of(real, channel) : 0) / scale : NAN;
}

static weft_status read_steps(weft_net *net, const weft_recipe *recipe, int64_t first,
                              int64_t count, void *steps) {
    WEFT_TRY(load_bias_and_scales(net, recipe, &count));
    for (int64_t channel = first; channel < count; channel++)
        weft_element_store(WEFT_I32, steps, channel, round(steps_of_bias(recipe, channel)));
    return WEFT_OK;
}

/* Whether every element is a whole number of steps, to within a float's rounding, and fits an i32.
 * Rounding a bias would change the results. */
static weft_status read_is_whole(weft_net *net, const weft_recipe *recipe, int64_t first,
                                 int64_t count, void *answer) {
    WEFT_TRY(load_bias_and_scales(net, recipe, &count));
    bool is_whole = true;
    for (int64_t channel = first; channel < count; channel++) {
        double exact = steps_of_bias(recipe, channel), whole = round(exact);
        is_whole &=
            fabs(exact - whole) <= 4 * FLT_EPSILON * fabs(whole) && fabs(whole) <= INT32_MAX;
    }
    weft_element_store(WEFT_BOOL, answer, 0, is_whole);
    return WEFT_OK;
}

/* Gives the GEMM an i32 bias and any scales by channel as inputs. `*suits` is cleared if the bias
 * can't be quantized exactly. */
static weft_status add_bias_and_scales(weft_net *net, weft_value *scales, weft_node *replacement,
                                       bool *suits) {
    weft_value *bias = replacement->input_count > BIAS ? replacement->inputs[BIAS] : NULL,
               *is_whole;
    if (!bias && !scales)
        return WEFT_OK;
    weft_recipe recipe = {
        read_is_whole,
        {bias, scales},
        .numbers = {(double)replacement->inputs[X]->description.quantization.scale *
                    replacement->inputs[WEIGHTS]->description.quantization.scale}};
    for (int index = REAL_BIAS; index <= CHANNEL_SCALES; index++)
        if (recipe.inputs[index] && recipe.inputs[index]->producer)
            WEFT_TRY(weft_net_freeze(net, recipe.inputs[index]->producer));
    WEFT_TRY(weft_net_derive(net, &recipe, &(weft_description){WEFT_BOOL}, &is_whole));
    *suits = weft_element_of(is_whole, 0) != 0;
    recipe.read = read_steps;
    weft_shape shape = WEFT_SHAPE(weft_value_count(bias ? bias : scales));
    WEFT_TRY(weft_net_derive(net, &recipe, &(weft_description){WEFT_I32, shape},
                             &replacement->inputs[BIAS]));
    replacement->input_count = scales ? SCALES + 1 : BIAS + 1;
    if (!scales)
        return WEFT_OK;
    WEFT_TRY(
        weft_net_value(net, &(weft_description){WEFT_F32, shape}, &replacement->inputs[SCALES]));
    return weft_constant_set_alias(net, replacement->inputs[SCALES], scales);
}

/* Makes a GEMM read its quantized x and weights. `*suits` says whether that was possible. */
static weft_status use_quantized_terms(weft_net *net, weft_node *replacement, bool *suits) {
    quantized_weights weights;
    /* An `input_count` of BIAS means that the GEMM has no bias. */
    *suits = quantized_source(replacement->inputs[X]) && find_weights(replacement, &weights) &&
             (replacement->input_count == BIAS || replacement->inputs[BIAS]->is_constant);
    if (!*suits)
        return WEFT_OK;
    if (weft_shape_of(weights.stored)->rank == 2)
        WEFT_TRY(weft_op_find("linear", &replacement->op));
    *weft_list_of(replacement, "rounding") = WEFT_LIST(WEFT_ROUNDS_ONCE);
    replacement->inputs[X] = quantized_source(replacement->inputs[X]);
    replacement->inputs[WEIGHTS] = weights.stored;
    if (weights.is_transposed)
        WEFT_TRY(weft_net_call(net, "permute", &weights.stored, 1,
                               WEFT_ARGUMENTS(WEFT_NUMBERS("axes", 1, 0)), NULL,
                               &replacement->inputs[WEIGHTS]));
    return add_bias_and_scales(net, weights.scales, replacement, suits);
}

/* Makes an op other than a GEMM read quantized inputs. False unless all its inputs are dequantized
 * and any padding is 0, which becomes the zero point. */
static bool use_quantized_inputs(weft_node *replacement) {
    if (!weft_fills_with_zeros(replacement))
        return false;
    if (weft_arguments_list(&replacement->arguments, "pad_value")->count > 0)
        weft_list_of(replacement, "pad_value")->count = 0;
    for (int index = 0; index < replacement->input_count; index++)
        if (!(replacement->inputs[index] = quantized_source(replacement->inputs[index])))
            return false;
    return true;
}

/* Copies into `replacement` the node whose result is quantized, and asks it for the quantized type.
 * A relu or a clip between that node and the quantize becomes its `then`. */
static bool find_op(const weft_node *quantize, weft_node *replacement) {
    const weft_value *value = quantize->inputs[0];
    const weft_node *clamp = weft_made_only_by(value, "relu");
    clamp = clamp ? clamp : weft_made_only_by(value, "clip");
    /* A relu or a clip that reads a dequantized value is itself the op. */
    clamp = clamp && !quantized_source(clamp->inputs[0]) ? clamp : NULL;
    value = clamp ? clamp->inputs[0] : value;
    if (!value->producer || !weft_made_only_by(value, value->producer->op->name))
        return false;
    *replacement = *value->producer;
    replacement->asked_type = quantize->output->description.type;
    replacement->asked_quantization = quantize->output->description.quantization;
    if (clamp)
        replacement->then_arguments = clamp->arguments;
    replacement->then = clamp ? clamp->op : NULL;
    return true;
}

weft_status weft_pass_integers(weft_net *net, weft_node *node) {
    for (int index = 0; index < node->input_count; index++)
        WEFT_TRY(read_past_relabels(net, node, index));
    weft_node replacement;
    if (!is_plain(node, "quantize") || !find_op(node, &replacement))
        return WEFT_OK;
    bool suits;
    if (replacement.op->arithmetic == WEFT_MULTIPLIES)
        WEFT_TRY(use_quantized_terms(net, &replacement, &suits));
    else
        suits = use_quantized_inputs(&replacement);
    weft_call call;
    return suits && weft_node_bind(&replacement, &call) == WEFT_OK
               ? weft_net_replace(net, node, &replacement)
               : WEFT_OK;
}
