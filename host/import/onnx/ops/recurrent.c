/* LSTM, GRU and RNN, whose inputs and outputs are those of Weft's ops of the same names, and ONNX
 * Runtime's DynamicQuantizeLSTM. */
#include <inttypes.h>
#include <strings.h>

#include "base/recurrence.h"
#include "import/onnx/op.h"

enum { X, W, R, BIAS, LENGTHS, HIDDEN_STATE, CELL_STATE, PEEPHOLES, INPUTS };
enum { W_SCALE = INPUTS, R_SCALE = W_SCALE + 2 }; /* each is followed by its zero point */
enum { MOST_OUTPUTS = 3 };

/* How many coefficients each activation takes, and their defaults. */
static const struct {
    const char *name;
    int coefficients;
    float alpha, beta;
} known_activations[] = {
    [WEFT_GATE_SIGMOID] = {"Sigmoid"},
    [WEFT_GATE_TANH] = {"Tanh"},
    [WEFT_GATE_RELU] = {"Relu"},
    [WEFT_GATE_SOFTSIGN] = {"Softsign"},
    [WEFT_GATE_SOFTPLUS] = {"Softplus"},
    [WEFT_GATE_AFFINE] = {"Affine", 2, 1, 0},
    [WEFT_GATE_LEAKY_RELU] = {"LeakyRelu", 1, 0.01F},
    [WEFT_GATE_THRESHOLDED_RELU] = {"ThresholdedRelu", 1, 1},
    [WEFT_GATE_SCALED_TANH] = {"ScaledTanh", 2, 1, 1},
    [WEFT_GATE_HARDSIGMOID] = {"HardSigmoid", 2, 0.2F, 0.5F},
    [WEFT_GATE_ELU] = {"Elu", 1, 1},
};

/* One direction's activations, as the arguments of Weft's op. Empty lists are the defaults. */
typedef struct {
    weft_list functions, coefficients;
} activations;

typedef struct {
    const weft_onnx_call *call;
    weft_cell cell;
    weft_value *inputs[INPUTS];
    const char *direction;
    activations activations;
} layer;

static weft_value *optional_input(const weft_onnx_call *call, int input) {
    return input < call->input_count ? call->inputs[input] : NULL;
}

static int find_activation(weft_builder *b, const char *name) {
    for (int index = 0; index < WEFT_LENGTH(known_activations); index++)
        if (strcasecmp(known_activations[index].name, name) == 0)
            return index;
    WEFT_LACKING(b, "the activation %.60s", name);
    return 0;
}

/* The next number of an attribute's list, of which `*taken` are used up. */
static double next_real(const layer *l, const char *name, size_t *taken, double otherwise) {
    const weft_onnx_attribute *list = weft_onnx_find_attribute(l->call->node, name);
    return list && *taken < list->n_reals ? list->reals[(*taken)++] : otherwise;
}

/* Only an activation that has an alpha or a beta takes one from the lists. */
static void read_activations(weft_builder *b, const layer *l, int directions, activations *found) {
    const weft_onnx_attribute *names = weft_onnx_find_attribute(l->call->node, "activations");
    int each = weft_cell_activations(l->cell);
    size_t alphas = 0, betas = 0;
    if (!names || names->n_words == 0)
        return;
    /* The standard's default for an RNN names two, even for one direction. */
    if (names->n_words != (size_t)each * directions && (each > 1 || names->n_words != 2))
        WEFT_MALFORMED(b, "it has %zu activations, and takes %d", names->n_words,
                       each * directions);
    for (int index = 0; !b->status && index < each * directions; index++) {
        int function = find_activation(b, names->words[index]);
        int takes = known_activations[function].coefficients;
        double alpha = known_activations[function].alpha, beta = known_activations[function].beta;
        weft_list *functions = &found[index / each].functions;
        weft_list *coefficients = &found[index / each].coefficients;
        functions->values[functions->count++] = function;
        coefficients->values[coefficients->count++] =
            takes > 0 ? next_real(l, "activation_alpha", &alphas, alpha) : 0;
        coefficients->values[coefficients->count++] =
            takes > 1 ? next_real(l, "activation_beta", &betas, beta) : 0;
    }
}

static bool are_equal(const weft_list *a, const weft_list *b) {
    for (int index = 0; index < a->count; index++)
        if (a->values[index] != b->values[index])
            return false;
    return true;
}

static int output_count(const layer *l) {
    return l->cell == WEFT_LSTM_CELL ? MOST_OUTPUTS : 2;
}

static void build_layer(weft_builder *b, const layer *l, weft_value **outputs) {
    const weft_onnx_call *call = l->call;
    const char *flag = l->cell == WEFT_LSTM_CELL  ? "input_forget"
                       : l->cell == WEFT_GRU_CELL ? "linear_before_reset"
                                                  : NULL;
    weft_build_outputs(
        b, call->target_op, l->inputs, l->cell == WEFT_LSTM_CELL ? INPUTS : CELL_STATE,
        WEFT_ARGUMENTS(WEFT_WORD("direction", l->direction),
                       WEFT_NUMBERS("batch_first", (double)weft_onnx_integer(call, "layout", 0)),
                       {"activations", l->activations.functions},
                       {"coefficients", l->activations.coefficients},
                       WEFT_NUMBERS("clip", weft_onnx_real(call, "clip", 0)),
                       WEFT_NUMBERS(flag, flag && weft_onnx_integer(call, flag, 0))),
        outputs, output_count(l));
}

/* For two directions whose activations differ: builds a layer for each, and joins their outputs. */
static void build_directions_apart(weft_builder *b, const layer *both, const activations *each,
                                   weft_value **outputs) {
    int state_axis = (int)weft_onnx_integer(both->call, "layout", 0);
    weft_value *halves[2][MOST_OUTPUTS];
    for (int direction = 0; direction < 2; direction++) {
        layer one = *both;
        one.direction = direction ? "reverse" : "forward";
        one.activations = each[direction];
        for (int input = W; input < INPUTS; input++) {
            int axis = input == HIDDEN_STATE || input == CELL_STATE ? state_axis : 0;
            if (input == LENGTHS || !one.inputs[input])
                continue;
            if (weft_rank(one.inputs[input]) <= axis ||
                weft_sizes(one.inputs[input]).size[axis] != 2)
                WEFT_MALFORMED(b, "its input %d does not have two directions", input + 1);
            else
                one.inputs[input] =
                    weft_sliced(b, one.inputs[input], axis, direction, direction + 1, 1);
        }
        build_layer(b, &one, halves[direction]);
    }
    for (int output = 0; output < output_count(both); output++)
        outputs[output] =
            weft_concat_pair(b, halves[0][output], halves[1][output], state_axis + (output == 0));
}

static layer layer_of(const weft_onnx_call *call) {
    layer l = {call,
               strcmp(call->target_op, "lstm") == 0  ? WEFT_LSTM_CELL
               : strcmp(call->target_op, "gru") == 0 ? WEFT_GRU_CELL
                                                     : WEFT_RNN_CELL,
               .direction = weft_onnx_string(call, "direction", "forward")};
    for (int input = 0; input < INPUTS; input++)
        l.inputs[input] = optional_input(call, input);
    return l;
}

static weft_value *translate_layer(weft_builder *b, layer l) {
    const weft_onnx_call *call = l.call;
    weft_shape r = weft_sizes(l.inputs[R]);
    int64_t hidden = weft_shape_size_from_end(&r, 1);
    if (weft_onnx_integer(call, "hidden_size", hidden) != hidden)
        WEFT_MALFORMED(b, "its hidden_size is %" PRId64 ", and its weights' is %" PRId64,
                       weft_onnx_integer(call, "hidden_size", 0), hidden);
    bool is_bidirectional = strcmp(l.direction, "bidirectional") == 0;
    activations each[2] = {0};
    read_activations(b, &l, is_bidirectional ? 2 : 1, each);
    l.activations = each[0];
    weft_value *outputs[MOST_OUTPUTS];
    if (is_bidirectional && !(are_equal(&each[0].functions, &each[1].functions) &&
                              are_equal(&each[0].coefficients, &each[1].coefficients)))
        build_directions_apart(b, &l, each, outputs);
    else
        build_layer(b, &l, outputs);
    for (int output = 1; output < weft_min(output_count(&l), call->node->output_count); output++)
        call->outputs[output] = outputs[output];
    return outputs[0];
}

static weft_value *recurrent_layer(weft_builder *b, const weft_onnx_call *call) {
    return translate_layer(b, layer_of(call));
}

/* A scale or a zero point, of each direction or of each of its units, shaped to broadcast with
 * weights of the shape directions x inputs x units. */
static weft_value *weights_parameter(weft_builder *b, const weft_onnx_call *call, int input) {
    weft_value *given = optional_input(call, input);
    if (!given || weft_rank(given) < 1 || weft_rank(given) > 2)
        return WEFT_MALFORMED(b, "its input %d must be given, with 1 or 2 axes", input + 1);
    weft_shape sizes = weft_sizes(given);
    return weft_as_shape(b, weft_as_type(b, given, WEFT_F32),
                         WEFT_SHAPE(sizes.size[0], 1, sizes.rank == 2 ? sizes.size[1] : 1));
}

static weft_value *dequantized_weights(weft_builder *b, const weft_onnx_call *call, int input,
                                       int scale) {
    weft_value *steps = weft_binary(b, "sub", weft_as_type(b, call->inputs[input], WEFT_F32),
                                    weights_parameter(b, call, scale + 1));
    return WEFT_APPLY(b, "permute", weft_binary(b, "mul", steps, weights_parameter(b, call, scale)),
                      WEFT_NUMBERS("axes", 0, 2, 1));
}

/* ONNX Runtime also quantizes x and each step's hidden state, which is coarser than this. */
static weft_value *dynamic_quantize_lstm(weft_builder *b, const weft_onnx_call *call) {
    layer l = layer_of(call);
    l.inputs[W] = dequantized_weights(b, call, W, W_SCALE);
    l.inputs[R] = dequantized_weights(b, call, R, R_SCALE);
    return translate_layer(b, l);
}

#define SHARED_ATTRIBUTES                                                                          \
    "activation_alpha:floats activation_beta:floats activations:strings clip:float "               \
    "direction:forward|reverse|bidirectional hidden_size:int "

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes, and
 * Weft's op. */
const weft_onnx_op weft_onnx_recurrent[] = {
    {"LSTM", 7, 3, 8, recurrent_layer, WEFT_ONNX_FLOATS,
     SHARED_ATTRIBUTES "layout:0|1 input_forget:0|1", "lstm"},
    {"GRU", 7, 3, 6, recurrent_layer, WEFT_ONNX_FLOATS,
     SHARED_ATTRIBUTES "layout:0|1 linear_before_reset:int", "gru"},
    {"RNN", 7, 3, 6, recurrent_layer, WEFT_ONNX_FLOATS, SHARED_ATTRIBUTES "layout:0|1", "rnn"},
    {"com.microsoft.DynamicQuantizeLSTM", 1, 3, 12, dynamic_quantize_lstm, WEFT_ONNX_FLOATS,
     SHARED_ATTRIBUTES "input_forget:0|1", "lstm"},
    {NULL},
};
