/* Translates a parsed TensorFlow Lite model into a net, node by node in the file's order. A
 * tensor's `held` is the net's value for it, whose axis k is the model's axis `order.axes[k]`. */
#include <stdlib.h>

#include "import/derived.h"
#include "import/tflite/op.h"

typedef struct {
    const weft_tflite_parsed_model *parsed;
    weft_permuted *values; /* by the tensors' numbers */
} translator;

/* The recipe of int4 weights, whose input is their packed bytes. */
static weft_status read_int4(weft_net *net, const weft_recipe *recipe, int64_t first, int64_t count,
                             void *elements) {
    void *packed;
    weft_status status = weft_constant_copy(net, recipe->inputs[0], first / 2,
                                            weft_divide_up(first % 2 + count, 2), &packed);
    if (!status)
        weft_tflite_widen_int4(packed, first % 2, count, elements);
    free(packed);
    return status;
}

static weft_value *constant_of(weft_builder *b, const weft_tflite_tensor *tensor) {
    if (!tensor->is_int4)
        return weft_stored(b, tensor->type, tensor->shape, &tensor->elements);
    weft_shape bytes = WEFT_SHAPE(weft_divide_up(weft_shape_count(&tensor->shape), 2));
    weft_value *packed = weft_stored(b, WEFT_U8, bytes, &tensor->elements);
    return weft_derived(b, tensor->type, tensor->shape,
                        &(weft_recipe){read_int4, {packed}, .goes_by_element = true});
}

/* A tensor's value in the net. A constant joins the net at its first use. `held` is NULL if the
 * tensor depends on a node that could not be translated. */
static weft_permuted value_of(translator *t, weft_builder *b, int64_t number) {
    const weft_tflite_tensor *tensor = &t->parsed->tensors[number];
    if (!t->values[number].held && tensor->is_constant && !tensor->refusal) {
        weft_value *constant = constant_of(b, tensor);
        if (!b->status) {
            constant->description.quantization = tensor->quantization;
            t->values[number] = weft_from_model_order(constant);
        }
    }
    return t->values[number];
}

/* Gives a node's result the type and the quantization that the file declares for it. */
static weft_value *as_declared(weft_builder *b, weft_value *y, const weft_tflite_tensor *tensor) {
    if (tensor->channel_count > 0 && (weft_value_type(y) != tensor->type || !y->is_constant))
        return WEFT_LACKING(b, "a result with scales by channel");
    if (weft_value_type(y) == tensor->type)
        return weft_relabelled(b, y, tensor->quantization);
    if (!weft_is_quantized(tensor->quantization))
        return weft_cast(b, y, tensor->type);
    return weft_build(b, weft_is_float(y) ? "quantize" : "convert", &y, 1, NULL,
                      WEFT_RESULT(.type = tensor->type, .quantization = tensor->quantization));
}

/* Sets the call's inputs, dequantized as the op's row asks. Returns false if one has no value. */
static bool fetch_inputs(translator *t, weft_builder *b, weft_tflite_call *call) {
    weft_tflite_input_mode input_mode = call->node->op->input_mode;
    for (int index = 0; index < call->input_count; index++) {
        int64_t number = weft_flatbuffer_integer_at(call->node->inputs, index);
        if (number < 0)
            continue;
        call->inputs[index] = value_of(t, b, number);
        if (!call->inputs[index].held)
            return false;
        if (input_mode == WEFT_TFLITE_DEQUANTIZE ||
            (input_mode == WEFT_TFLITE_DEQUANTIZE_PER_CHANNEL &&
             t->parsed->tensors[number].channel_count > 0))
            call->inputs[index] = weft_tflite_dequantized(b, call, index);
    }
    call->x = call->inputs[0];
    return !b->status;
}

static void keep_outputs(translator *t, weft_builder *b, const weft_tflite_call *call) {
    for (int index = 0; index < call->output_count && !b->status; index++) {
        int64_t number = weft_flatbuffer_integer_at(call->node->outputs, index);
        weft_permuted y = call->outputs[index];
        y.held = y.held ? as_declared(b, y.held, &t->parsed->tensors[number])
                        : WEFT_MALFORMED(b, "it has %d outputs, and makes %d", call->output_count,
                                         index);
        if (!b->status)
            t->values[number] = y;
    }
}

static void translate_node(translator *t, weft_builder *b, const weft_tflite_node *node) {
    int64_t input_slots = weft_max(node->inputs.count, WEFT_TFLITE_MOST_NAMED_INPUTS);
    weft_permuted *values = weft_build_memory(b, input_slots + node->outputs.count, sizeof *values);
    if (!values)
        return;
    weft_tflite_call call = {t->parsed,
                             node,
                             node->inputs.count,
                             node->outputs.count,
                             .inputs = values,
                             .outputs = values + input_slots,
                             .result =
                                 &t->parsed->tensors[weft_flatbuffer_integer_at(node->outputs, 0)],
                             .target_op = node->op->target_op};
    b->net->source = node->name;
    if (!fetch_inputs(t, b, &call))
        return;
    call.outputs[0] = node->op->translate(b, &call);
    keep_outputs(t, b, &call);
}

weft_status weft_tflite_translate(const weft_model *model, weft_translation *translation) {
    const weft_tflite_parsed_model *parsed = model->content;
    weft_builder b = weft_builder_on(translation->net);
    translator t = {parsed, weft_build_memory(&b, parsed->tensor_count, sizeof(weft_permuted))};
    WEFT_TRY(b.status);
    for (int index = 0; index < model->input_count; index++) {
        weft_value *input = translation->inputs[index];
        int64_t number = weft_flatbuffer_integer_at(parsed->inputs, index);
        /* An input may come as plain bytes, so it is given the scale that the file declares. */
        b.net->source = model->inputs[index].name;
        if (input)
            t.values[number] = weft_from_model_order(
                weft_relabelled(&b, input, parsed->tensors[number].quantization));
    }
    WEFT_TRY(b.status);
    for (int index = 0; index < parsed->node_count; index++) {
        const weft_tflite_node *node = &parsed->nodes[index];
        weft_builder node_builder = weft_builder_on(translation->net);
        if (node->op)
            translate_node(&t, &node_builder, node);
        WEFT_TRY(
            weft_translation_note(translation, node->op_name, node->name, node_builder.status));
    }
    for (int index = 0; index < model->output_count; index++) {
        weft_permuted y = value_of(&t, &b, weft_flatbuffer_integer_at(parsed->outputs, index));
        b.net->source = model->outputs[index].name;
        translation->outputs[index] = y.held ? weft_in_model_order(&b, y) : NULL;
    }
    return b.status;
}
