/* One direction of a recurrent op. ops.c finds the directions in a node, layer.c translates each,
 * and integers.c adds what an 8-bit LSTM needs. */
#ifndef WEFT_IMPORT_TFLITE_OPS_RECURRENT_LAYER_H
#define WEFT_IMPORT_TFLITE_OPS_RECURRENT_LAYER_H

#include "base/recurrence.h"
#include "import/tflite/op.h"

/* The places among the node's inputs at which each group of tensors starts, or 0 if the op has no
 * such group. The projection's bias follows its weights, and a cell state the hidden state. */
typedef struct {
    int weights, recurrent_weights, biases, peepholes, projection, norms, auxiliary_weights, states;
} weft_tflite_layer_inputs;

typedef struct {
    const weft_tflite_call *call;
    weft_cell cell;
    weft_tflite_layer_inputs first;
    weft_value *x;           /* steps, batch, features; or with the batch first */
    weft_value *auxiliary_x; /* a second input with weights of its own, or NULL */
    bool is_batch_first, is_reverse;
    /* weft_tflite_translate_layer() sets these. */
    weft_recurrence_form form;
    int first_state_output;
} weft_tflite_layer;

static inline bool weft_tflite_has_input(const weft_tflite_call *call, int input) {
    return input < call->input_count && call->inputs[input].held;
}

/* The place among the node's inputs of a gate's tensor, in the group that starts at `first`. The
 * forget gate's stands in for that of an input gate which the cell lacks. */
static inline int weft_tflite_gate_input(const weft_tflite_layer *layer, int first, int gate) {
    if (gate == WEFT_FORGET_GATE ||
        (gate == WEFT_INPUT_GATE && weft_recurrence_has(&layer->form, WEFT_NO_INPUT_GATE)))
        return first + 1;
    /* The file's order is input, forget, candidate, output. The candidate has no peephole. */
    if (gate == WEFT_OUTPUT_GATE)
        return first + (first == layer->first.peepholes ? 2 : 3);
    return gate == WEFT_CANDIDATE ? first + 2 : first;
}

/* Returns the hidden state of each step, and sets the node's outputs for the final states. */
weft_permuted weft_tflite_translate_layer(weft_builder *b, weft_tflite_layer layer);
/* Adds the layer's integer_recurrence, for those of its inputs and that argument. */
weft_value *weft_tflite_integer_steps(weft_builder *b, const weft_tflite_layer *layer,
                                      weft_value *const *inputs, weft_argument features);

#endif
