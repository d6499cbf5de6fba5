/* An op between a dequantize and a quantize becomes that op on the quantized tensors. A product
 * then sums exactly and rounds once, which can differ from floats beside a tie. That is why this
 * comes before anything is checked. */
#include <float.h>
#include <math.h>

#include "base/product_inputs.h"
#include "graph/passes/pass.h"

static bool is_op(const weft_node *node, const char *op) {
    return node && strcmp(node->op->name, op) == 0;
}

static bool is_plain(const weft_node *node, const char *op) {
    return is_op(node, op) && !node->then;
}

/* A model's quantize drops the scale that its dequantize gives again. */
static weft_status read_past_relabels(weft_net *net, weft_node *node, int index) {
    const weft_node *second = node->inputs[index]->producer;
    const weft_node *first = is_plain(second, "relabel") ? second->inputs[0]->producer : NULL;
    if (!is_plain(first, "relabel") ||
        !weft_types_equal(&first->inputs[0]->description, &second->output->description))
        return WEFT_OK;
    weft_node model = *node;
    model.inputs[index] = first->inputs[0];
    return weft_net_replace(net, node, &model);
}

/* What the value is dequantized from, or NULL. */
static weft_value *stored_in(const weft_value *value) {
    return is_plain(value->producer, "dequantize") ? value->producer->inputs[0] : NULL;
}

/* Quantized weights, as a model has them. */
typedef struct {
    weft_value *stored, *scales;
    bool is_transposed; /* a matrix of inputs x outputs */
} weights;

static bool has_scale_by_output(const weft_node *product, const weights *own) {
    const weft_shape *shape = weft_shape_of(own->stored);
    bool spreads = is_op(product, "conv_transpose2d");
    int axis = own->is_transposed || spreads;
    return own->scales->is_constant && own->scales->description.type == WEFT_F32 &&
           (!spreads || weft_arguments_integer(&product->arguments, "groups") == 1) &&
           shape->rank > 1 && weft_value_count(own->scales) == shape->size[axis] &&
           weft_shape_size_from_end(weft_shape_of(own->scales), shape->rank - axis) ==
               shape->size[axis];
}

static bool find_weights(const weft_node *product, weights *own) {
    const weft_value *value = product->inputs[WEIGHTS];
    const weft_node *turn = weft_made_by(value, "permute");
    bool is_matrix = weft_shape_of(value)->rank == 2;
    bool is_turned = turn && is_matrix && weft_arguments_integer(&turn->arguments, "axes") == 1;
    value = is_turned ? turn->inputs[0] : value;
    *own = (weights){stored_in(value), NULL, is_matrix && is_turned != is_op(product, "matmul")};
    if (!is_plain(value->producer, "dequantize_by"))
        return own->stored;
    own->stored = value->producer->inputs[0];
    own->scales = value->producer->inputs[1];
    return weft_same_shape(own->stored, value) && (is_matrix || product->op->has_weights) &&
           has_scale_by_output(product, own);
}

/* In steps of x's scale times the weights'. Leaves NULL unless each of them is a whole number of
 * steps, but for a float's rounding, and fits an i32: rounding a bias would change results. */
static weft_status quantize_bias(weft_net *net, const weft_node *model, weft_value *real,
                                 weft_value *scales, weft_value **bias) {
    double unit = (double)model->inputs[X]->description.quantization.scale *
                  model->inputs[WEIGHTS]->description.quantization.scale;
    int64_t count = weft_value_count(real ? real : scales);
    void *steps;
    WEFT_TRY(weft_net_blank(net, WEFT_I32, WEFT_SHAPE(count), &steps, bias));
    if (real)
        WEFT_TRY(weft_net_know(net, real));
    if (scales)
        WEFT_TRY(weft_net_know(net, scales));
    for (int64_t at = 0; at < count && *bias; at++) {
        double scale = unit * (scales ? weft_element_of(scales, at) : 1);
        double exact = (real ? weft_element_of(real, at) : 0) / scale, whole = round(exact);
        bool is_whole = fabs(exact - whole) <= 4 * FLT_EPSILON * fabs(whole);
        weft_element_store(WEFT_I32, steps, at, whole);
        *bias = scale > 0 && is_whole && fabs(whole) <= INT32_MAX ? *bias : NULL;
    }
    return WEFT_OK;
}

static weft_status add_bias_and_scales(weft_net *net, weft_value *scales, weft_node *model,
                                       bool *suits) {
    weft_value *bias = model->input_count > BIAS ? model->inputs[BIAS] : NULL;
    if (!bias && !scales)
        return WEFT_OK;
    WEFT_TRY(quantize_bias(net, model, bias, scales, &model->inputs[BIAS]));
    *suits = model->inputs[BIAS];
    model->input_count = scales ? SCALES + 1 : BIAS + 1;
    return scales ? weft_net_borrow(net, WEFT_F32, WEFT_SHAPE(weft_value_count(scales)),
                                    scales->data, &model->inputs[SCALES])
                  : WEFT_OK;
}

static weft_status take_terms(weft_net *net, weft_node *model, bool *suits) {
    weights own;
    *suits = stored_in(model->inputs[X]) && find_weights(model, &own) &&
             (model->input_count == BIAS || model->inputs[BIAS]->is_constant);
    if (!*suits)
        return WEFT_OK;
    if (weft_shape_of(own.stored)->rank == 2)
        WEFT_TRY(weft_op_find("linear", &model->op));
    *weft_list_of(model, "rounding") = WEFT_LIST(WEFT_ROUNDS_ONCE);
    model->inputs[X] = stored_in(model->inputs[X]);
    model->inputs[WEIGHTS] = own.stored;
    if (own.is_transposed)
        WEFT_TRY(weft_net_call(net, "permute", &own.stored, 1,
                               WEFT_ARGUMENTS(WEFT_NUMBERS("axes", 1, 0)), NULL,
                               &model->inputs[WEIGHTS]));
    return add_bias_and_scales(net, own.scales, model, suits);
}

static bool take_inputs(weft_node *model) {
    if (!weft_fills_with_zeros(model))
        return false;
    if (weft_arguments_list(&model->arguments, "pad_value")->count > 0)
        weft_list_of(model, "pad_value")->count = 0;
    for (int index = 0; index < model->input_count; index++)
        if (!(model->inputs[index] = stored_in(model->inputs[index])))
            return false;
    return true;
}

/* The op behind a quantize, with the clamp that may lie between them as its `then`. */
static bool find_op(const weft_node *quantize, weft_node *model) {
    const weft_value *value = quantize->inputs[0];
    const weft_node *clamp = weft_made_only_by(value, "relu");
    clamp = clamp ? clamp : weft_made_only_by(value, "clip");
    clamp = clamp && !stored_in(clamp->inputs[0]) ? clamp : NULL;
    value = clamp ? clamp->inputs[0] : value;
    if (!value->producer || !weft_made_only_by(value, value->producer->op->name))
        return false;
    *model = *value->producer;
    model->asked_type = quantize->output->description.type;
    model->asked_quantization = quantize->output->description.quantization;
    if (clamp)
        model->then_arguments = clamp->arguments;
    model->then = clamp ? clamp->op : NULL;
    return true;
}

weft_status weft_pass_integers(weft_net *net, weft_node *node) {
    for (int index = 0; index < node->input_count; index++)
        WEFT_TRY(read_past_relabels(net, node, index));
    weft_node model;
    if (!is_plain(node, "quantize") || !find_op(node, &model))
        return WEFT_OK;
    bool suits;
    if (model.op->family == WEFT_FAMILY_GEMM)
        WEFT_TRY(take_terms(net, &model, &suits));
    else
        suits = take_inputs(&model);
    weft_call call;
    return suits && weft_node_bind(&model, &call) == WEFT_OK ? weft_net_replace(net, node, &model)
                                                             : WEFT_OK;
}
