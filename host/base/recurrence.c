/* The words for the choices of the recurrent ops. An activation's is also its name in the kernels.
 */
#include "base/recurrence.h"

#include <stddef.h>

const char *const weft_directions[] = {[WEFT_FORWARD] = "forward",
                                       [WEFT_REVERSE] = "reverse",
                                       [WEFT_BIDIRECTIONAL] = "bidirectional",
                                       NULL};

const char *const weft_gate_activations[] = {[WEFT_GATE_SIGMOID] = "sigmoid",
                                             [WEFT_GATE_TANH] = "tanh",
                                             [WEFT_GATE_RELU] = "relu",
                                             [WEFT_GATE_SOFTSIGN] = "softsign",
                                             [WEFT_GATE_SOFTPLUS] = "softplus",
                                             [WEFT_GATE_AFFINE] = "affine",
                                             [WEFT_GATE_LEAKY_RELU] = "leaky_relu",
                                             [WEFT_GATE_THRESHOLDED_RELU] = "thresholded_relu",
                                             [WEFT_GATE_SCALED_TANH] = "scaled_tanh",
                                             [WEFT_GATE_HARDSIGMOID] = "hardsigmoid",
                                             [WEFT_GATE_ELU] = "elu",
                                             [WEFT_GATE_CLIP] = "clip",
                                             NULL};

const char *const weft_cells[] = {
    [WEFT_LSTM_CELL] = "lstm", [WEFT_GRU_CELL] = "gru", [WEFT_RNN_CELL] = "rnn", NULL};

const char *const weft_cell_features[] = {[WEFT_LINEAR_BEFORE_RESET] = "linear_before_reset",
                                          [WEFT_NO_INPUT_GATE] = "no_input_gate",
                                          [WEFT_NO_FORGET_GATE] = "no_forget_gate",
                                          [WEFT_PEEPHOLES] = "peepholes",
                                          [WEFT_GATE_NORM] = "layer_norm",
                                          [WEFT_PROJECTION] = "projection",
                                          NULL};
