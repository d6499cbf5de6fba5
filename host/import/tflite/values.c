/* Gives a model's tensors their values in the net: a constant's from the file, and an ordinary
 * node's outputs by its op's translation. A tensor's `held` is the net's value for it, whose axis k
 * is the model's axis `order.axes[k]`. */
#include <stdlib.h>

#include "graph/ir/handover.h"
#include "import/derived.h"
#include "import/tflite/translator.h"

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

weft_permuted weft_tflite_value_of(weft_tflite_translator *t, weft_builder *b,
                                   const weft_tflite_subgraph *graph, int number) {
    const weft_tflite_tensor *tensor = &graph->tensors[number];
    weft_permuted *slot = weft_tflite_slot(t, graph, number);
    if (!slot->held && tensor->is_constant && !tensor->refusal) {
        weft_value *constant = constant_of(b, tensor);
        if (!b->status) {
            constant->description.quantization = tensor->quantization;
            *slot = weft_from_model_order(constant);
        }
    }
    if (!slot->held || !slot->held->cut)
        return *slot;
    t->must_wait = true;
    return (weft_permuted){0};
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

/* No node may read a value that is cut to a count, so the whole is converted and cut again. */
void weft_tflite_assign(weft_tflite_translator *t, weft_builder *b,
                        const weft_tflite_subgraph *graph, int number, weft_permuted value) {
    if (!value.held || b->status)
        return;
    const weft_tflite_tensor *tensor = &graph->tensors[number];
    const weft_cut *cut = value.held->cut;
    if (cut) {
        weft_value *whole = weft_in_model_order(b, weft_permuted_like(value, cut->whole));
        value = weft_from_model_order(weft_cut_to_count(b, as_declared(b, whole, tensor),
                                                        value.order.axes[cut->axis], cut->count));
    } else {
        value.held = as_declared(b, value.held, tensor);
    }
    if (!b->status)
        *weft_tflite_slot(t, graph, number) = value;
}

/* Sets the call's inputs, dequantized as the op's row asks. Returns false if one has no value. */
static bool fetch_inputs(weft_tflite_translator *t, weft_builder *b, weft_tflite_call *call) {
    weft_tflite_input_mode input_mode = call->node->op->input_mode;
    for (int index = 0; index < call->input_count; index++) {
        int number = weft_tflite_number_at(call->node->inputs, index);
        if (number < 0)
            continue;
        call->inputs[index] = weft_tflite_value_of(t, b, call->parsed, number);
        if (!call->inputs[index].held)
            return false;
        if (input_mode == WEFT_TFLITE_DEQUANTIZE ||
            (input_mode == WEFT_TFLITE_DEQUANTIZE_PER_CHANNEL &&
             call->parsed->tensors[number].channel_count > 0))
            call->inputs[index] = weft_tflite_dequantized(b, call, index);
    }
    call->x = call->inputs[0];
    return !b->status;
}

/* The translation may have replaced the call's inputs, so they are taken from the tensors. */
static bool awaits_inputs(weft_tflite_translator *t, weft_builder *b,
                          const weft_tflite_call *call) {
    weft_value **inputs = weft_net_allocate(t->net, sizeof(weft_value *) * call->input_count);
    for (int index = 0; inputs && index < call->input_count; index++) {
        int number = weft_tflite_number_at(call->node->inputs, index);
        inputs[index] = number < 0 ? NULL : weft_tflite_slot(t, call->parsed, number)->held;
    }
    return inputs && weft_build_await(b, inputs, call->input_count);
}

void weft_tflite_translate_op(weft_tflite_translator *t, weft_builder *b,
                              const weft_tflite_subgraph *graph, const weft_tflite_node *node) {
    int64_t input_slots = weft_max(node->inputs.count, WEFT_TFLITE_MOST_NAMED_INPUTS);
    weft_permuted *values = weft_build_memory(b, input_slots + node->outputs.count, sizeof *values);
    if (!values)
        return;
    weft_tflite_call call = {graph,
                             node,
                             node->inputs.count,
                             node->outputs.count,
                             .inputs = values,
                             .outputs = values + input_slots,
                             .result = &graph->tensors[weft_tflite_number_at(node->outputs, 0)],
                             .target_op = node->op->target_op};
    b->net->source = node->name;
    if (!fetch_inputs(t, b, &call))
        return;
    call.outputs[0] = node->op->translate(b, &call);
    if (b->status) {
        t->must_wait = awaits_inputs(t, b, &call);
        return;
    }
    for (int index = 0; index < call.output_count; index++) {
        if (!call.outputs[index].held)
            WEFT_MALFORMED(b, "it has %d outputs, and makes %d", call.output_count, index);
        weft_tflite_assign(t, b, graph, weft_tflite_number_at(node->outputs, index),
                           call.outputs[index]);
    }
}
