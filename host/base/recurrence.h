/* The inputs and the arguments of the ops `recurrence` and `integer_recurrence`, as their planners,
 * their references and the importers name them. docs/recurrence.md describes the ops. */
#ifndef WEFT_BASE_RECURRENCE_H
#define WEFT_BASE_RECURRENCE_H

#include "base/call.h"
#include "base/integers.h"

enum {
    WEFT_RECURRENCE_X,
    WEFT_RECURRENCE_WEIGHTS,
    WEFT_RECURRENCE_VECTORS,
    WEFT_RECURRENCE_STATE,
    WEFT_RECURRENCE_LENGTHS,
};

/* The choices of the argument `cell`. */
typedef enum { WEFT_LSTM_CELL, WEFT_GRU_CELL, WEFT_RNN_CELL } weft_cell;

/* An LSTM's gates, in ONNX's order. */
enum { WEFT_INPUT_GATE, WEFT_OUTPUT_GATE, WEFT_FORGET_GATE, WEFT_CANDIDATE, WEFT_LSTM_GATES };

/* The choices of the argument `features`. The first is a GRU's, and the others an LSTM's. */
typedef enum {
    WEFT_LINEAR_BEFORE_RESET,
    WEFT_NO_INPUT_GATE,
    WEFT_NO_FORGET_GATE,
    WEFT_PEEPHOLES,
    WEFT_GATE_NORM,
    WEFT_PROJECTION,
} weft_cell_feature;

/* The choices of the argument `activations`. Those from WEFT_GATE_AFFINE on have coefficients. */
typedef enum {
    WEFT_GATE_SIGMOID,
    WEFT_GATE_TANH,
    WEFT_GATE_RELU,
    WEFT_GATE_SOFTSIGN,
    WEFT_GATE_SOFTPLUS,
    WEFT_GATE_AFFINE,
    WEFT_GATE_LEAKY_RELU,
    WEFT_GATE_THRESHOLDED_RELU,
    WEFT_GATE_SCALED_TANH,
    WEFT_GATE_HARDSIGMOID,
    WEFT_GATE_ELU,
    WEFT_GATE_CLIP,
} weft_gate_activation;

/* The places in the argument `limits`. */
enum { WEFT_GATE_LIMIT, WEFT_CELL_LIMIT, WEFT_PROJECTION_LIMIT, WEFT_LIMITS };

/* The places in the argument `multipliers` of integer_recurrence. Each is followed by those of the
 * other gates. */
enum {
    WEFT_INPUT_MULTIPLIERS = 0,
    WEFT_RECURRENT_MULTIPLIERS = WEFT_LSTM_GATES,
    WEFT_PEEPHOLE_MULTIPLIERS = 2 * WEFT_LSTM_GATES,
    WEFT_NORM_MULTIPLIERS = 3 * WEFT_LSTM_GATES,
};

typedef struct {
    weft_cell cell;
    unsigned features; /* bit k: the weft_cell_feature k */
    int64_t steps, batch, directions;
    int64_t hidden, outputs; /* the units of a gate, and those of the hidden state */
    int gates, activation_count;
    int final_states; /* the places that the output has for them, before those of the steps */
    bool is_reverse;  /* the only direction runs backward */
} weft_recurrence_form;

static inline bool weft_recurrence_has(const weft_recurrence_form *form,
                                       weft_cell_feature feature) {
    return form->features >> feature & 1;
}

static inline int weft_cell_gates(weft_cell cell) {
    return cell == WEFT_LSTM_CELL ? WEFT_LSTM_GATES : cell == WEFT_GRU_CELL ? 3 : 1;
}

static inline int weft_cell_activations(weft_cell cell) {
    return cell == WEFT_LSTM_CELL ? 3 : cell == WEFT_GRU_CELL ? 2 : 1;
}

/* The length of a direction's row of the input `vectors`. */
static inline int64_t weft_recurrence_vectors_size(const weft_recurrence_form *form) {
    int vectors = weft_recurrence_has(form, WEFT_LINEAR_BEFORE_RESET) +
                  weft_recurrence_has(form, WEFT_PEEPHOLES) * (WEFT_LSTM_GATES - 1) +
                  weft_recurrence_has(form, WEFT_GATE_NORM) * 2 * WEFT_LSTM_GATES;
    return vectors * form->hidden + weft_recurrence_has(form, WEFT_PROJECTION) * form->outputs;
}

static inline bool weft_recurrence_is_given(const weft_call *call, int input) {
    return input < call->input_count && weft_shape_count(&call->inputs[input].shape) > 0;
}

/* For a call whose x has four axes, and whose weights have three. */
static inline weft_recurrence_form weft_recurrence_form_of(const weft_call *call) {
    const weft_arguments *arguments = &call->arguments;
    const int64_t *x = call->inputs[WEFT_RECURRENCE_X].shape.size;
    weft_cell cell = (weft_cell)weft_arguments_integer(arguments, "cell");
    weft_recurrence_form form = {
        .cell = cell,
        .steps = x[0],
        .batch = x[1],
        .directions = x[2],
        .hidden = x[3] / weft_cell_gates(cell),
        .outputs = call->inputs[WEFT_RECURRENCE_WEIGHTS].shape.size[2],
        .gates = weft_cell_gates(cell),
        .activation_count = weft_cell_activations(cell),
        .final_states = cell == WEFT_LSTM_CELL ? 2 : 1,
        .is_reverse = weft_arguments_integer(arguments, "direction") == WEFT_REVERSE,
    };
    const weft_list *features = weft_arguments_list(arguments, "features");
    for (int index = 0; index < features->count; index++)
        form.features |= 1U << (int)features->values[index];
    return form;
}

/* By default the gates take sigmoid, and all else tanh. */
static inline weft_gate_activation weft_recurrence_activation(const weft_call *call, int index) {
    bool is_of_gates =
        index == 0 && weft_arguments_integer(&call->arguments, "cell") != WEFT_RNN_CELL;
    return (weft_gate_activation)weft_arguments_integer_or(
        &call->arguments, "activations", index, is_of_gates ? WEFT_GATE_SIGMOID : WEFT_GATE_TANH);
}

/* A number of a list of reals as the kernels get it, or 0 if the list is shorter. */
static inline float weft_recurrence_real(const weft_call *call, const char *name, int index) {
    const weft_list *list = weft_arguments_list(&call->arguments, name);
    return index < list->count ? (float)list->values[index] : 0;
}

/* The words of weft_direction and of the enums above, each ended by NULL. */
extern const char *const weft_directions[];
extern const char *const weft_cells[];
extern const char *const weft_cell_features[];
extern const char *const weft_gate_activations[];

#endif
