/* The `dequantize` pass makes a quantized net compute in f32. The net's inputs and outputs keep
 * their types. Each result is still clipped to the range of its quantized type, because a converter
 * may have dropped a relu that this range implies.
 *
 * The pass empties the net's list, and adds a rewritten copy of each old node. */
#include <math.h>

#include "base/product_inputs.h"
#include "graph/passes/pass.h"

/* The new values that stand for an old one: `stored` has the old type, and `real` is in f32.
 * Whichever the old node's replacement does not give is made when it is first needed. */
typedef struct {
    weft_value *stored, *real;
} versions;

typedef struct {
    weft_net *net;
    versions *values; /* indexed by the old values' numbers */
} rewrite_state;

/* Gives the old value in its old type, and adds a `quantize` if that is needed. */
static weft_status stored_version(const rewrite_state *state, weft_value *old, weft_value **value) {
    versions *known = &state->values[old->number];
    const weft_description *tensor = &old->description;
    if (old->producer && !known->stored)
        WEFT_TRY(
            weft_net_call(state->net, "quantize", &known->real, 1, NULL,
                          WEFT_RESULT(.type = tensor->type, .quantization = tensor->quantization),
                          &known->stored));
    *value = known->stored ? known->stored : old;
    return WEFT_OK;
}

/* Gives the old value as real numbers, and adds a `dequantize` if that is needed. */
static weft_status real_version(const rewrite_state *state, weft_value *old, weft_value **value) {
    versions *known = &state->values[old->number];
    *value = known->stored ? known->stored : old;
    if (weft_has_scale(old) && !known->real)
        WEFT_TRY(weft_net_call(state->net, "dequantize", value, 1, NULL, NULL, &known->real));
    *value = weft_has_scale(old) ? known->real : *value;
    return WEFT_OK;
}

static weft_status multiply(weft_net *net, weft_value *factor, weft_value **x) {
    return weft_net_call(net, "mul", WEFT_VALUES(*x, factor), NULL, NULL, x);
}

/* Multiplies the weights by the scale of each output channel. A transposed convolution's weights
 * are inputs x outputs/groups x height x width, so they are first split by group. */
static weft_status scale_weights(weft_net *net, weft_node *replacement) {
    weft_value **weights = &replacement->inputs[WEIGHTS], *scales;
    weft_shape whole = *weft_shape_of(*weights);
    weft_shape grouped = WEFT_SHAPE(whole.size[0], -1), column = WEFT_SHAPE(-1, 1);
    if (replacement->op->is_transposed) {
        int64_t groups = weft_arguments_integer(&replacement->arguments, "groups");
        grouped = WEFT_SHAPE(groups, whole.size[0] / groups, whole.size[1], -1);
        column = WEFT_SHAPE(groups, 1, -1, 1);
    }
    WEFT_TRY(weft_net_reshape(net, replacement->inputs[SCALES], column, &scales));
    WEFT_TRY(weft_net_reshape(net, *weights, grouped, weights));
    WEFT_TRY(multiply(net, scales, weights));
    return weft_net_reshape(net, *weights, whole, weights);
}

/* Turns a quantized layer's i32 bias, which counts in steps of x's scale times the weights', into
 * f32. Any scales by channel are multiplied into the bias and the weights, and are dropped from the
 * inputs. `replacement` already has the real x and weights. */
static weft_status take_in_scales(weft_net *net, const weft_node *old, weft_node *replacement) {
    weft_value **bias = &replacement->inputs[BIAS], *unit;
    WEFT_TRY(weft_net_call(net, "convert", bias, 1, NULL, WEFT_RESULT(.type = WEFT_F32), bias));
    WEFT_TRY(weft_net_scalar(net, WEFT_F32,
                             (double)old->inputs[X]->description.quantization.scale *
                                 old->inputs[WEIGHTS]->description.quantization.scale,
                             &unit));
    WEFT_TRY(multiply(net, unit, bias));
    replacement->input_count = SCALES;
    /* An input's index is also the number of inputs before it, so this layer has no scales by
     * channel. */
    if (old->input_count == SCALES)
        return WEFT_OK;
    WEFT_TRY(multiply(net, replacement->inputs[SCALES], bias));
    return scale_weights(net, replacement);
}

/* Turns a `pad_value` from a stored element into the real number that it stands for. */
static void decode_fill(const weft_quantization *input, weft_node *replacement) {
    if (weft_arguments_list(&replacement->arguments, "pad_value")->count > 0)
        weft_list_of(replacement, "pad_value")->values[0] =
            (weft_real_of(replacement, "pad_value") - input->zero_point) * input->scale;
}

/* Adapts a node to real inputs. A quantize or a dequantize becomes a `convert`, or if it has scales
 * as an input, the plain op that its row names as its `function`. */
static weft_status make_real(weft_net *net, const weft_node *old, weft_node *replacement) {
    const weft_op *op = old->op;
    if (op->arithmetic == WEFT_QUANTIZES || op->arithmetic == WEFT_DEQUANTIZES)
        WEFT_TRY(weft_op_find(old->input_count == 1 ? "convert" : op->function, &replacement->op));
    if (weft_has_scale(old->output)) {
        replacement->asked_type = WEFT_F32;
        replacement->asked_quantization = (weft_quantization){0};
    }
    if (!weft_has_scale(old->inputs[X]))
        return WEFT_OK;
    decode_fill(&old->inputs[X]->description.quantization, replacement);
    return op->has_weights && old->input_count > BIAS ? take_in_scales(net, old, replacement)
                                                      : WEFT_OK;
}

/* Whether the node only moves elements within one quantized type, and so needs no clip. */
static bool stays_in_range(const weft_node *old) {
    for (int index = 0; index < old->input_count; index++)
        if (!weft_types_equal(&old->inputs[index]->description, &old->output->description))
            return false;
    return old->op->arithmetic == WEFT_MOVES && !old->then;
}

/* Adds the node, and a clip to the numbers that the quantized type of `range` can hold. A `then` of
 * relu or clip is merged into that clip. */
static weft_status add_clipped(weft_net *net, const weft_description *range, weft_node *replacement,
                               weft_value **y) {
    const weft_type_info *type = weft_type_of(range->type);
    weft_quantization steps = range->quantization;
    double lowest = (double)(type->lowest - steps.zero_point) * steps.scale;
    double highest = (double)(type->highest - steps.zero_point) * steps.scale;
    const char *then = replacement->then ? replacement->then->name : "";
    if (strcmp(then, "relu") == 0) {
        lowest = fmax(lowest, 0);
        replacement->then = NULL;
    } else if (strcmp(then, "clip") == 0) {
        const weft_list *bounds = replacement->then_arguments.lists;
        double below = fmin(fmax(bounds[0].values[0], lowest), highest);
        highest = fmin(fmax(bounds[1].values[0], lowest), highest);
        lowest = below;
        replacement->then = NULL;
    }
    WEFT_TRY(weft_net_add(net, replacement, y));
    return weft_net_call(net, "clip", y, 1,
                         WEFT_ARGUMENTS(WEFT_NUMBERS("min", lowest), WEFT_NUMBERS("max", highest)),
                         NULL, y);
}

/* A `relabel` gives its input's bytes another scale, and a product with a range, a table or a
 * second rounding has no form in floats. */
static bool works_on_bytes(const weft_node *node) {
    return node->op->arithmetic == WEFT_RELABELS ||
           (node->op->arithmetic == WEFT_MULTIPLIES_TWICE && weft_has_scale(node->inputs[X])) ||
           (node->op->family == WEFT_FAMILY_GEMM && node->input_count > TABLE);
}

/* Adds the new nodes for an old one. */
static weft_status rewrite(const rewrite_state *state, const weft_node *old) {
    versions *result = &state->values[old->output->number];
    bool needs_bytes = works_on_bytes(old);
    weft_node replacement = *old;
    state->net->source = old->sources;
    for (int index = 0; index < old->input_count; index++)
        WEFT_TRY((needs_bytes ? stored_version : real_version)(state, old->inputs[index],
                                                               &replacement.inputs[index]));
    if (!needs_bytes)
        WEFT_TRY(make_real(state->net, old, &replacement));
    if (needs_bytes || !weft_has_scale(old->output))
        return weft_net_add(state->net, &replacement, &result->stored);
    return stays_in_range(old)
               ? weft_net_add(state->net, &replacement, &result->real)
               : add_clipped(state->net, &old->output->description, &replacement, &result->real);
}

weft_status weft_pass_dequantize(weft_net *net) {
    rewrite_state state = {net,
                           weft_net_allocate(net, sizeof(versions) * (size_t)net->value_count)};
    if (!state.values)
        return WEFT_OUT_OF_MEMORY;
    const weft_node *first = net->first;
    net->first = net->last = NULL;
    for (const weft_node *old = first; old; old = old->next) {
        WEFT_TRY(weft_error_about(old->sources, rewrite(&state, old)));
        for (int index = 0; index < old->input_count; index++)
            old->inputs[index]->readers--;
    }
    for (int index = 0; index < net->output_count; index++) {
        weft_value *old = net->outputs[index];
        net->source = old->producer ? old->producer->sources : NULL;
        WEFT_TRY(stored_version(&state, old, &net->outputs[index]));
        old->readers--;
        net->outputs[index]->readers++;
        net->outputs[index]->name = old->name;
    }
    return WEFT_OK;
}
