/* Makes a net compute in f32 what it did in 8 bits. Its inputs and outputs keep their types.
 * Results are still clipped to their old ranges, which a converter may have left in place of a
 * relu. */
#include <math.h>

#include "base/product_inputs.h"
#include "graph/passes/pass.h"

/* What stands for an old value, in its own type and in f32. Each is made when it is asked for. */
typedef struct {
    weft_value *stored, *real;
} forms;

typedef struct {
    weft_net *net;
    forms *values; /* by the old values' numbers */
} rewriter;

static bool is_quantized(const weft_value *value) {
    return weft_is_quantized(value->description.quantization);
}

static weft_status stored_form(const rewriter *own, weft_value *old, weft_value **value) {
    forms *known = &own->values[old->number];
    const weft_description *tensor = &old->description;
    if (old->producer && !known->stored)
        WEFT_TRY(
            weft_net_call(own->net, "quantize", &known->real, 1, NULL,
                          WEFT_RESULT(.type = tensor->type, .quantization = tensor->quantization),
                          &known->stored));
    *value = known->stored ? known->stored : old;
    return WEFT_OK;
}

static weft_status real_form(const rewriter *own, weft_value *old, weft_value **value) {
    forms *known = &own->values[old->number];
    *value = known->stored ? known->stored : old;
    if (is_quantized(old) && !known->real)
        WEFT_TRY(weft_net_call(own->net, "dequantize", value, 1, NULL, NULL, &known->real));
    *value = is_quantized(old) ? known->real : *value;
    return WEFT_OK;
}

static weft_status multiply(weft_net *net, weft_value *factor, weft_value **x) {
    return weft_net_call(net, "mul", WEFT_VALUES(*x, factor), NULL, NULL, x);
}

static weft_status scale_weights(weft_net *net, weft_node *model) {
    weft_value **weights = &model->inputs[WEIGHTS], *scales;
    weft_shape whole = *weft_shape_of(*weights);
    weft_shape parts = WEFT_SHAPE(whole.size[0], -1), column = WEFT_SHAPE(-1, 1);
    if (model->op->is_transposed) {
        int64_t groups = weft_arguments_integer(&model->arguments, "groups");
        parts = WEFT_SHAPE(groups, whole.size[0] / groups, whole.size[1], -1);
        column = WEFT_SHAPE(groups, 1, -1, 1);
    }
    WEFT_TRY(weft_net_reshape(net, model->inputs[SCALES], column, &scales));
    WEFT_TRY(weft_net_reshape(net, *weights, parts, weights));
    WEFT_TRY(multiply(net, scales, weights));
    return weft_net_reshape(net, *weights, whole, weights);
}

/* `model` has the real x and weights already. */
static weft_status take_in_scales(weft_net *net, const weft_node *old, weft_node *model) {
    weft_value **bias = &model->inputs[BIAS], *unit;
    WEFT_TRY(weft_net_call(net, "convert", bias, 1, NULL, WEFT_RESULT(.type = WEFT_F32), bias));
    WEFT_TRY(weft_net_scalar(net, WEFT_F32,
                             (double)old->inputs[X]->description.quantization.scale *
                                 old->inputs[WEIGHTS]->description.quantization.scale,
                             &unit));
    WEFT_TRY(multiply(net, unit, bias));
    model->input_count = SCALES;
    if (old->input_count == SCALES)
        return WEFT_OK;
    WEFT_TRY(multiply(net, model->inputs[SCALES], bias));
    return scale_weights(net, model);
}

static void decode_fill(const weft_quantization *input, weft_node *model) {
    if (weft_arguments_list(&model->arguments, "pad_value")->count > 0)
        weft_list_of(model, "pad_value")->values[0] =
            (weft_real_of(model, "pad_value") - input->zero_point) * input->scale;
}

static weft_status make_real(weft_net *net, const weft_node *old, weft_node *model) {
    const weft_op *op = old->op;
    if (op->arithmetic == WEFT_QUANTIZES || op->arithmetic == WEFT_DEQUANTIZES)
        WEFT_TRY(weft_op_find(old->input_count == 1 ? "convert" : op->function, &model->op));
    if (is_quantized(old->output)) {
        model->asked_type = WEFT_F32;
        model->asked_quantization = (weft_quantization){0};
    }
    if (!is_quantized(old->inputs[X]))
        return WEFT_OK;
    decode_fill(&old->inputs[X]->description.quantization, model);
    return op->has_weights && old->input_count > BIAS ? take_in_scales(net, old, model) : WEFT_OK;
}

static bool stays_in_range(const weft_node *old) {
    for (int index = 0; index < old->input_count; index++)
        if (!weft_types_equal(&old->inputs[index]->description, &old->output->description))
            return false;
    return old->op->arithmetic == WEFT_MOVES && !old->then;
}

static weft_status add_clipped(weft_net *net, const weft_description *range, weft_node *model,
                               weft_value **y) {
    const weft_type_info *type = weft_type_of(range->type);
    weft_quantization steps = range->quantization;
    double lowest = (double)(type->lowest - steps.zero_point) * steps.scale;
    double highest = (double)(type->highest - steps.zero_point) * steps.scale;
    const char *then = model->then ? model->then->name : "";
    if (strcmp(then, "relu") == 0) {
        lowest = fmax(lowest, 0);
        model->then = NULL;
    } else if (strcmp(then, "clip") == 0) {
        const weft_list *bounds = model->then_arguments.lists;
        double below = fmin(fmax(bounds[0].values[0], lowest), highest);
        highest = fmin(fmax(bounds[1].values[0], lowest), highest);
        lowest = below;
        model->then = NULL;
    }
    WEFT_TRY(weft_net_add(net, model, y));
    return weft_net_call(net, "clip", y, 1,
                         WEFT_ARGUMENTS(WEFT_NUMBERS("min", lowest), WEFT_NUMBERS("max", highest)),
                         NULL, y);
}

static weft_status rewrite(const rewriter *own, const weft_node *old) {
    forms *result = &own->values[old->output->number];
    bool needs_bytes = old->op->arithmetic == WEFT_RELABELS;
    weft_node model = *old;
    own->net->source = old->sources;
    for (int index = 0; index < old->input_count; index++)
        WEFT_TRY(
            (needs_bytes ? stored_form : real_form)(own, old->inputs[index], &model.inputs[index]));
    if (!needs_bytes)
        WEFT_TRY(make_real(own->net, old, &model));
    if (needs_bytes || !is_quantized(old->output))
        return weft_net_add(own->net, &model, &result->stored);
    return stays_in_range(old)
               ? weft_net_add(own->net, &model, &result->real)
               : add_clipped(own->net, &old->output->description, &model, &result->real);
}

weft_status weft_pass_dequantize(weft_net *net) {
    rewriter own = {net, weft_net_allocate(net, sizeof(forms) * (size_t)net->value_count)};
    if (!own.values)
        return WEFT_OUT_OF_MEMORY;
    const weft_node *first = net->first;
    net->first = net->last = NULL;
    for (const weft_node *old = first; old; old = old->next) {
        WEFT_TRY(weft_error_about(old->sources, rewrite(&own, old)));
        for (int index = 0; index < old->input_count; index++)
            old->inputs[index]->readers--;
    }
    for (int index = 0; index < net->output_count; index++) {
        weft_value *old = net->outputs[index];
        net->source = old->producer ? old->producer->sources : NULL;
        WEFT_TRY(stored_form(&own, old, &net->outputs[index]));
        old->readers--;
        net->outputs[index]->readers++;
        net->outputs[index]->name = old->name;
    }
    return WEFT_OK;
}
