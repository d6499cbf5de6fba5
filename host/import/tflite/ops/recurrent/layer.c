/* Translates one direction of a recurrent op. The file has a tensor for each gate, and Weft's ops
 * take them joined, as docs/recurrence.md describes. The passes do that joining once. */
#include "import/tflite/ops/recurrent/layer.h"

/* The values of the option `activation`. */
enum { NONE, RELU, RELU_N1_TO_1, RELU6, TANH };

static bool has(const weft_tflite_layer *layer, weft_cell_feature feature) {
    return weft_recurrence_has(&layer->form, feature);
}

static bool is_integer(const weft_tflite_layer *layer) {
    return weft_has_scale(layer->x);
}

static bool has_gate_tensor(const weft_tflite_layer *layer, int first, int gate) {
    return first && weft_tflite_has_input(layer->call, weft_tflite_gate_input(layer, first, gate));
}

static weft_shape shape_of_input(const weft_tflite_layer *layer, int input) {
    return weft_tflite_has_input(layer->call, input) ? weft_model_sizes(layer->call->inputs[input])
                                                     : WEFT_SCALAR;
}

static void find_form(weft_tflite_layer *layer) {
    const weft_tflite_layer_inputs *first = &layer->first;
    weft_recurrence_form *form = &layer->form;
    bool is_lstm = layer->cell == WEFT_LSTM_CELL;
    int gate = is_lstm ? WEFT_OUTPUT_GATE : 0; /* one that the cell is sure to have */
    weft_shape x = weft_sizes(layer->x);
    weft_shape r =
        shape_of_input(layer, weft_tflite_gate_input(layer, first->recurrent_weights, gate));
    *form = (weft_recurrence_form){.cell = layer->cell,
                                   .steps = x.size[layer->is_batch_first],
                                   .batch = x.size[!layer->is_batch_first],
                                   .hidden = r.rank ? r.size[0] : 0,
                                   .outputs = weft_shape_size_from_end(&r, 1),
                                   .gates = weft_cell_gates(layer->cell),
                                   .final_states = is_lstm ? 2 : 1};
    form->features = (unsigned)(is_lstm && !weft_tflite_has_input(layer->call, first->weights))
                         << WEFT_NO_INPUT_GATE |
                     (unsigned)has_gate_tensor(layer, first->peepholes, gate) << WEFT_PEEPHOLES |
                     (unsigned)has_gate_tensor(layer, first->norms, gate) << WEFT_GATE_NORM |
                     (unsigned)(is_lstm && weft_tflite_has_input(layer->call, first->projection))
                         << WEFT_PROJECTION;
}

static weft_value *without_scale(weft_builder *b, weft_value *x) {
    return weft_relabelled(b, x, (weft_quantization){0});
}

/* One of the cell's parameters, which must have that shape. It is in f32, or for an integer cell
 * in plain integers of the type `integers`. */
static weft_value *parameter(weft_builder *b, const weft_tflite_layer *layer, int input,
                             weft_shape shape, weft_type integers) {
    const weft_tflite_call *call = layer->call;
    weft_shape given = shape_of_input(layer, input);
    if (!weft_tflite_has_input(call, input) || !weft_shape_equal(&given, &shape))
        return WEFT_MALFORMED(b, "its input %d must be given, with the shape %s", input + 1,
                              weft_shape_text(&shape).text);
    const weft_tflite_tensor *stored = weft_tflite_input(call, input);
    if (!is_integer(layer)) {
        /* TensorFlow Lite would read those as signed bytes. */
        if (stored->type == WEFT_U8)
            return WEFT_LACKING(b, "uint8 weights for an input of floats");
        return weft_as_type(b, weft_in_model_order(b, weft_tflite_dequantized(b, call, input)),
                            WEFT_F32);
    }
    if (stored->channel_count > 0 || stored->quantization.zero_point != 0)
        return WEFT_LACKING(b,
                            "an integer LSTM with zero points or scales by channel in its weights");
    weft_value *value = weft_in_model_order(b, call->inputs[input]);
    if (weft_is_float(value) || (integers == WEFT_I8 && stored->type != WEFT_I8))
        return WEFT_MALFORMED(b, "its input %d is %s, in an LSTM of integers", input + 1,
                              weft_type_of(stored->type)->name);
    return weft_as_type(b, without_scale(b, value), integers);
}

static weft_value *zeros(weft_builder *b, const weft_tflite_layer *layer, weft_shape shape) {
    return weft_expanded(b, weft_scalar(b, is_integer(layer) ? WEFT_I32 : WEFT_F32, 0), shape);
}

static weft_value *absent(weft_builder *b, weft_type type) {
    weft_value *empty;
    weft_build_zeros(b, type, WEFT_SHAPE(0), &empty);
    return empty;
}

static weft_value *joined(weft_builder *b, weft_value *const *parts, int count) {
    if (count == 1)
        return parts[0];
    return weft_build(b, "concat", parts, count, WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 0)), NULL);
}

/* The tensors of the first `gates` gates in a group, joined along their units. */
static weft_value *of_gates(weft_builder *b, const weft_tflite_layer *layer, int first, int gates,
                            weft_shape shape) {
    weft_value *parts[WEFT_LSTM_GATES];
    for (int gate = 0; gate < gates; gate++)
        parts[gate] = parameter(b, layer, weft_tflite_gate_input(layer, first, gate), shape,
                                shape.rank == 2 ? WEFT_I8 : WEFT_I32);
    return joined(b, parts, gates);
}

static weft_value *vector_of_gates(weft_builder *b, const weft_tflite_layer *layer, int first) {
    return of_gates(b, layer, first, layer->form.gates, WEFT_SHAPE(layer->form.hidden));
}

static weft_value *weights_for(weft_builder *b, const weft_tflite_layer *layer, int first,
                               const weft_value *x) {
    return of_gates(b, layer, first, layer->form.gates,
                    WEFT_SHAPE(layer->form.hidden, weft_sizes(x).size[2]));
}

/* The x of the recurrence. With scales of 1, the product of bytes is its bare sum. A norm's bias
 * comes after the norm. */
static weft_value *input_products(weft_builder *b, const weft_tflite_layer *layer) {
    const weft_tflite_layer_inputs *first = &layer->first;
    weft_value *x = layer->x, *w = weights_for(b, layer, first->weights, x);
    if (layer->auxiliary_x) {
        w = weft_concat_pair(
            b, w, weights_for(b, layer, first->auxiliary_weights, layer->auxiliary_x), 1);
        x = weft_concat_pair(b, x, layer->auxiliary_x, 2);
    }
    if (is_integer(layer)) {
        x = weft_relabelled(b, x, (weft_quantization){1, x->description.quantization.zero_point});
        w = weft_relabelled(b, w, (weft_quantization){1});
    }
    weft_value *bias = has(layer, WEFT_GATE_NORM) ? NULL : vector_of_gates(b, layer, first->biases);
    weft_value *sums = weft_build(b, "linear", (weft_value *[]){x, w, bias}, bias ? 3 : 2, NULL,
                                  WEFT_RESULT(.type = is_integer(layer) ? WEFT_I32 : WEFT_F32));
    weft_shape sizes = weft_sizes(sums);
    sums = weft_as_shape(b, sums, WEFT_SHAPE(sizes.size[0], sizes.size[1], 1, sizes.size[2]));
    return layer->is_batch_first ? WEFT_APPLY(b, "permute", sums, WEFT_NUMBERS("axes", 1, 0, 2, 3))
                                 : sums;
}

static weft_value *recurrent_weights(weft_builder *b, const weft_tflite_layer *layer) {
    const weft_recurrence_form *form = &layer->form;
    weft_value *r = of_gates(b, layer, layer->first.recurrent_weights, form->gates,
                             WEFT_SHAPE(form->hidden, form->outputs));
    if (has(layer, WEFT_PROJECTION)) {
        weft_value *projection = parameter(b, layer, layer->first.projection,
                                           WEFT_SHAPE(form->outputs, form->hidden), WEFT_I8);
        r = weft_concat_pair(b, r, WEFT_APPLY(b, "permute", projection, WEFT_NUMBERS("axes", 1, 0)),
                             0);
    }
    return weft_as_shape(b, r, WEFT_SHAPE(1, weft_sizes(r).size[0], form->outputs));
}

static weft_value *vectors(weft_builder *b, const weft_tflite_layer *layer) {
    const weft_tflite_layer_inputs *first = &layer->first;
    weft_value *parts[4];
    int count = 0;
    if (has(layer, WEFT_PEEPHOLES))
        parts[count++] = of_gates(b, layer, first->peepholes, WEFT_LSTM_GATES - 1,
                                  WEFT_SHAPE(layer->form.hidden));
    if (has(layer, WEFT_GATE_NORM)) {
        parts[count++] = vector_of_gates(b, layer, first->norms);
        parts[count++] = vector_of_gates(b, layer, first->biases);
    }
    weft_shape outputs = WEFT_SHAPE(layer->form.outputs);
    if (has(layer, WEFT_PROJECTION))
        parts[count++] = weft_tflite_has_input(layer->call, first->projection + 1)
                             ? parameter(b, layer, first->projection + 1, outputs, WEFT_I32)
                             : zeros(b, layer, outputs);
    if (count == 0)
        return absent(b, is_integer(layer) ? WEFT_I32 : WEFT_F32);
    weft_value *all = joined(b, parts, count);
    return weft_as_shape(b, all, WEFT_SHAPE(1, weft_value_count(all)));
}

static const weft_tflite_tensor *declared_state(const weft_tflite_layer *layer, int state) {
    const weft_tflite_call *call = layer->call;
    return &call->parsed->tensors[weft_flatbuffer_integer_at(call->node->outputs,
                                                             layer->first_state_output + state)];
}

static int64_t units_of_state(const weft_tflite_layer *layer, int state) {
    return state == 0 ? layer->form.outputs : layer->form.hidden;
}

/* A state may have any shape with the right number of elements. */
static weft_value *given_state(weft_builder *b, const weft_tflite_layer *layer, int state) {
    weft_shape shape = WEFT_SHAPE(layer->form.batch, 1, units_of_state(layer, state));
    int input = layer->first.states + state;
    if (!weft_tflite_has_input(layer->call, input))
        return weft_with_scalar(b, "add", zeros(b, layer, shape),
                                declared_state(layer, state)->quantization.zero_point);
    weft_value *given = weft_as_shape(b, weft_in_model_order(b, layer->call->inputs[input]), shape);
    return is_integer(layer) ? weft_as_type(b, without_scale(b, given), WEFT_I32)
                             : weft_as_type(b, given, WEFT_F32);
}

static weft_value *initial_state(weft_builder *b, const weft_tflite_layer *layer) {
    bool is_given = false;
    for (int state = 0; state < layer->form.final_states; state++)
        is_given |= weft_tflite_has_input(layer->call, layer->first.states + state);
    if (!is_given)
        return absent(b, is_integer(layer) ? WEFT_I32 : WEFT_F32);
    weft_value *hidden = given_state(b, layer, 0);
    return layer->cell == WEFT_LSTM_CELL ? weft_concat_pair(b, hidden, given_state(b, layer, 1), 2)
                                         : hidden;
}

/* The option `activation` is an RNN's only one. An LSTM has it on the candidate and on the cell
 * state, after the gates' sigmoid. */
static weft_value *float_steps(weft_builder *b, const weft_tflite_layer *layer,
                               weft_value *const *inputs, weft_argument features) {
    static const struct {
        weft_gate_activation function;
        double alpha, beta;
    } choices[] = {[NONE] = {WEFT_GATE_AFFINE, 1, 0},
                   [RELU] = {WEFT_GATE_RELU},
                   [RELU_N1_TO_1] = {WEFT_GATE_CLIP, -1, 1},
                   [RELU6] = {WEFT_GATE_CLIP, 0, 6},
                   [TANH] = {WEFT_GATE_TANH}};
    const weft_tflite_call *call = layer->call;
    int64_t choice = weft_tflite_option(call, "activation");
    double function = choices[choice].function, alpha = choices[choice].alpha,
           beta = choices[choice].beta;
    bool is_lstm = layer->cell == WEFT_LSTM_CELL;
    return weft_build(
        b, "recurrence", inputs, WEFT_RECURRENCE_LENGTHS + 1,
        WEFT_ARGUMENTS(WEFT_WORD("cell", is_lstm ? "lstm" : "rnn"), features,
                       WEFT_WORD("direction", layer->is_reverse ? "reverse" : "forward"),
                       {"activations", is_lstm ? WEFT_LIST(WEFT_GATE_SIGMOID, function, function)
                                               : WEFT_LIST(function)},
                       {"coefficients", is_lstm ? WEFT_LIST(0, 0, alpha, beta, alpha, beta)
                                                : WEFT_LIST(alpha, beta)},
                       WEFT_NUMBERS("limits", 0, weft_tflite_real_option(call, "cell_clip"),
                                    weft_tflite_real_option(call, "proj_clip"))),
        NULL);
}

static weft_value *take_steps(weft_builder *b, const weft_tflite_layer *layer) {
    weft_value *inputs[WEFT_RECURRENCE_LENGTHS + 1];
    inputs[WEFT_RECURRENCE_X] = input_products(b, layer);
    inputs[WEFT_RECURRENCE_WEIGHTS] = recurrent_weights(b, layer);
    inputs[WEFT_RECURRENCE_VECTORS] = vectors(b, layer);
    inputs[WEFT_RECURRENCE_STATE] = initial_state(b, layer);
    inputs[WEFT_RECURRENCE_LENGTHS] = absent(b, WEFT_I32);
    weft_argument features = {"features"};
    for (int feature = 0; feature <= WEFT_PROJECTION; feature++)
        if (has(layer, feature))
            features.numbers.values[features.numbers.count++] = feature;
    if (b->status)
        return &b->placeholder;
    return is_integer(layer) ? weft_tflite_integer_steps(b, layer, inputs, features)
                             : float_steps(b, layer, inputs, features);
}

/* The first `units` of each row, in the type of a declared tensor. */
static weft_value *part_of(weft_builder *b, weft_value *rows, int64_t units, weft_type type) {
    return weft_as_type(b, weft_sliced(b, rows, 3, 0, units, 1), type);
}

static void set_final_states(weft_builder *b, const weft_tflite_layer *layer, weft_value *results) {
    for (int state = 0; state < layer->form.final_states; state++) {
        const weft_tflite_tensor *declared = declared_state(layer, state);
        int64_t units = units_of_state(layer, state), batch = layer->form.batch;
        weft_value *rows = weft_sliced(b, results, 0, state, state + 1, 1);
        layer->call->outputs[layer->first_state_output + state] = weft_from_model_order(
            weft_as_shape(b, part_of(b, rows, units, declared->type),
                          declared->shape.rank == 1 ? WEFT_SHAPE(weft_multiply(batch, units))
                                                    : WEFT_SHAPE(batch, units)));
    }
}

weft_permuted weft_tflite_translate_layer(weft_builder *b, weft_tflite_layer layer) {
    const weft_tflite_call *call = layer.call;
    find_form(&layer);
    /* The states are the node's last outputs, and the backward direction's come last. */
    int later_states =
        layer.is_reverse ? layer.form.final_states : weft_tflite_state_count(call->node->op);
    layer.first_state_output = call->output_count - later_states;
    weft_value *results = take_steps(b, &layer);
    if (b->status)
        return weft_from_model_order(results);
    set_final_states(b, &layer, results);
    const weft_recurrence_form *form = &layer.form;
    weft_value *steps = WEFT_APPLY(b, "slice", results, WEFT_NUMBERS("starts", form->final_states));
    weft_value *y = weft_as_shape(b, part_of(b, steps, form->outputs, weft_value_type(layer.x)),
                                  WEFT_SHAPE(form->steps, form->batch, form->outputs));
    return (weft_permuted){y, layer.is_batch_first ? (weft_axis_order){{1, 0, 2, 3, 4, 5, 6, 7}}
                                                   : WEFT_MODEL_ORDER};
}
