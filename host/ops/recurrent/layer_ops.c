/* lstm, gru and rnn, with ONNX's inputs and outputs. Each is a composite: one `linear` multiplies
 * the inputs of all steps by the weights of all gates and directions, `recurrence` takes the steps,
 * and the outputs are views of its result. */
#include "base/recurrence.h"
#include "base/type.h"
#include "ops/core/compose.h"
#include "ops/recurrent/parameters.h"

enum { X, W, R, BIAS, LENGTHS, HIDDEN_STATE, CELL_STATE, PEEPHOLES };

typedef struct {
    weft_composer *c;
    const weft_arguments *arguments;
    weft_variable *inputs[PEEPHOLES + 1]; /* NULL for one that is absent */
    weft_cell cell;
    bool is_batch_first, is_linear_before_reset;
    int64_t batch, directions, hidden, gate_units;
} layer;

static weft_shape state_shape(const layer *l) {
    return l->is_batch_first ? WEFT_SHAPE(l->batch, l->directions, l->hidden)
                             : WEFT_SHAPE(l->directions, l->batch, l->hidden);
}

static weft_status check_input(const layer *l, int input, const char *name, weft_shape wanted,
                               const char *axes) {
    if (!l->inputs[input])
        return WEFT_OK;
    const weft_description *given = weft_variable_describe(l->inputs[input]);
    bool is_of_type = input == LENGTHS ? given->type == WEFT_I32 || given->type == WEFT_I64
                                       : weft_type_of(given->type)->is_float;
    if (!is_of_type)
        return WEFT_REFUSE("%s is %s, and must be %s", name, weft_type_of(given->type)->name,
                           input == LENGTHS ? "i32 or i64" : "f32 or f16");
    if (!weft_shape_equal(&given->shape, &wanted))
        return WEFT_REFUSE("%s is %s, and must be %s (%s)", name,
                           weft_shape_text(&given->shape).text, weft_shape_text(&wanted).text,
                           axes);
    return WEFT_OK;
}

static weft_status check_inputs(const layer *l) {
    weft_shape x = weft_variable_shape(l->inputs[X]);
    const char *state_axes =
        l->is_batch_first ? "batch, directions, hidden size" : "directions, batch, hidden size";
    WEFT_TRY(check_input(l, X, "x", x, ""));
    WEFT_TRY(check_input(l, R, "r", WEFT_SHAPE(l->directions, l->gate_units, l->hidden),
                         "directions, the units of all gates, hidden size"));
    WEFT_TRY(check_input(l, W, "w", WEFT_SHAPE(l->directions, l->gate_units, x.size[2]),
                         "directions, the units of all gates, x's features"));
    WEFT_TRY(check_input(l, BIAS, "bias", WEFT_SHAPE(l->directions, 2 * l->gate_units),
                         "directions, the units of all gates for w and then for r"));
    WEFT_TRY(check_input(l, LENGTHS, "lengths", WEFT_SHAPE(l->batch), "batch"));
    WEFT_TRY(check_input(l, HIDDEN_STATE, "h", state_shape(l), state_axes));
    WEFT_TRY(check_input(l, CELL_STATE, "c", state_shape(l), state_axes));
    return check_input(l, PEEPHOLES, "peepholes", WEFT_SHAPE(l->directions, 3 * l->hidden),
                       "directions, the units of three gates");
}

static weft_status measure(layer *l) {
    weft_shape x = weft_variable_shape(l->inputs[X]), r = weft_variable_shape(l->inputs[R]);
    if (x.rank != 3 || r.rank != 3)
        return WEFT_REFUSE("x is %s and r is %s; each must have 3 axes", weft_shape_text(&x).text,
                           weft_shape_text(&r).text);
    l->is_batch_first = weft_arguments_integer(l->arguments, "batch_first");
    l->is_linear_before_reset = weft_arguments_integer(l->arguments, "linear_before_reset");
    l->batch = x.size[l->is_batch_first ? 0 : 1];
    l->directions = weft_arguments_integer(l->arguments, "direction") == WEFT_BIDIRECTIONAL ? 2 : 1;
    l->hidden = r.size[2];
    l->gate_units = weft_cell_gates(l->cell) * l->hidden;
    return check_inputs(l);
}

static weft_variable *absent(const layer *l, weft_type type) {
    weft_variable *empty;
    weft_compose_constant(l->c, type, WEFT_SHAPE(0), &empty);
    return empty;
}

static weft_variable *zeros(const layer *l, weft_shape shape) {
    return WEFT_COMPOSE_ON(l->c, "expand", weft_compose_scalar(l->c, WEFT_F32, 0),
                           weft_shape_argument("shape", &shape));
}

static weft_variable *joined(const layer *l, weft_variable *first, weft_variable *second) {
    return weft_compose(l->c, "concat", WEFT_VARIABLES(first, second),
                        WEFT_ARGUMENTS(WEFT_NUMBERS("axis", -1)), WEFT_RESULT(.layout = WEFT_NCHW));
}

static weft_variable *part_of_bias(const layer *l, int64_t start, int64_t stop) {
    return weft_compose_as_type(l->c, weft_compose_slice(l->c, l->inputs[BIAS], 1, start, stop),
                                WEFT_F32);
}

/* The biases of w and of r are added to the same sums, except for a candidate's that the reset gate
 * multiplies. */
static weft_variable *summed_bias(const layer *l) {
    int64_t units = l->gate_units, shared = units - (l->is_linear_before_reset ? l->hidden : 0);
    weft_variable *sum = weft_compose_binary(l->c, "add", part_of_bias(l, 0, shared),
                                             part_of_bias(l, units, units + shared));
    if (shared < units)
        sum = joined(l, sum, part_of_bias(l, shared, units));
    return weft_compose_as_shape(l->c, sum, WEFT_SHAPE(l->directions * units));
}

/* The x of `recurrence`: steps, batch, directions, the units of all gates. */
static weft_variable *input_products(const layer *l) {
    weft_shape x = weft_variable_shape(l->inputs[X]);
    weft_variable *w = weft_compose_as_shape(l->c, l->inputs[W],
                                             WEFT_SHAPE(l->directions * l->gate_units, x.size[2]));
    weft_variable *bias = l->inputs[BIAS] ? summed_bias(l) : NULL;
    weft_variable *products =
        weft_compose(l->c, "linear", WEFT_VARIABLES(l->inputs[X], w, bias), NULL,
                     WEFT_RESULT(.layout = WEFT_NCHW, .type = WEFT_F32));
    products = weft_compose_as_shape(
        l->c, products, WEFT_SHAPE(x.size[0], x.size[1], l->directions, l->gate_units));
    return l->is_batch_first
               ? WEFT_COMPOSE_ON(l->c, "permute", products, WEFT_NUMBERS("axes", 1, 0, 2, 3))
               : products;
}

static weft_variable *vectors(const layer *l) {
    if (l->inputs[PEEPHOLES])
        return l->inputs[PEEPHOLES];
    if (!l->is_linear_before_reset)
        return absent(l, WEFT_F32);
    return l->inputs[BIAS] ? part_of_bias(l, 2 * l->gate_units - l->hidden, 2 * l->gate_units)
                           : zeros(l, WEFT_SHAPE(l->directions, l->hidden));
}

/* Turns a state of the layer into one of `recurrence`, which has the batch first, or back. */
static weft_variable *reordered(const layer *l, weft_variable *state) {
    return l->is_batch_first
               ? state
               : WEFT_COMPOSE_ON(l->c, "permute", state, WEFT_NUMBERS("axes", 1, 0, 2));
}

static weft_variable *given_or_zeros(const layer *l, int input) {
    return l->inputs[input] ? weft_compose_as_type(l->c, l->inputs[input], WEFT_F32)
                            : zeros(l, state_shape(l));
}

static weft_variable *initial_state(const layer *l) {
    if (!l->inputs[HIDDEN_STATE] && !l->inputs[CELL_STATE])
        return absent(l, WEFT_F32);
    if (l->cell != WEFT_LSTM_CELL)
        return reordered(l, l->inputs[HIDDEN_STATE]);
    return reordered(l, joined(l, given_or_zeros(l, HIDDEN_STATE), given_or_zeros(l, CELL_STATE)));
}

static weft_argument features(const layer *l) {
    weft_list list = {0};
    if (l->is_linear_before_reset)
        list.values[list.count++] = WEFT_LINEAR_BEFORE_RESET;
    if (weft_arguments_integer(l->arguments, "input_forget"))
        list.values[list.count++] = WEFT_NO_FORGET_GATE;
    if (l->inputs[PEEPHOLES])
        list.values[list.count++] = WEFT_PEEPHOLES;
    return (weft_argument){"features", list};
}

static weft_variable *take_steps(const layer *l) {
    const weft_arguments *arguments = l->arguments;
    weft_variable *x = input_products(l), *extras = vectors(l), *state = initial_state(l);
    weft_variable *lengths = l->inputs[LENGTHS]
                                 ? weft_compose_as_type(l->c, l->inputs[LENGTHS], WEFT_I32)
                                 : absent(l, WEFT_I32);
    return weft_compose(l->c, "recurrence", WEFT_VARIABLES(x, l->inputs[R], extras, state, lengths),
                        WEFT_ARGUMENTS(WEFT_WORD("cell", weft_cells[l->cell]), features(l),
                                       weft_passed_on(arguments, "direction"),
                                       weft_passed_on(arguments, "activations"),
                                       weft_passed_on(arguments, "coefficients"),
                                       {"limits", *weft_arguments_list(arguments, "clip")}),
                        WEFT_RESULT(.layout = WEFT_NCHW));
}

static void set_outputs(const layer *l, weft_variable *results, weft_variable **outputs) {
    int states = l->cell == WEFT_LSTM_CELL ? 2 : 1;
    weft_variable *y = WEFT_COMPOSE_ON(l->c, "slice", results, WEFT_NUMBERS("starts", states));
    outputs[0] = WEFT_COMPOSE_ON(
        l->c, "permute", y,
        {"axes", l->is_batch_first ? WEFT_LIST(1, 0, 2, 3) : WEFT_LIST(0, 2, 1, 3)});
    for (int state = 0; state < states; state++)
        outputs[1 + state] = reordered(
            l, weft_compose_as_shape(l->c, weft_compose_slice(l->c, results, 0, state, state + 1),
                                     WEFT_SHAPE(l->batch, l->directions, l->hidden)));
    for (int output = 0; output <= states; output++)
        outputs[output] =
            weft_compose_as_type(l->c, outputs[output], weft_variable_type(l->inputs[X]));
}

static weft_status compose_layer(layer l, weft_variable *const *inputs, weft_variable **outputs) {
    for (int input = 0; input <= (l.cell == WEFT_LSTM_CELL ? PEEPHOLES : HIDDEN_STATE); input++)
        l.inputs[input] = inputs[input];
    WEFT_TRY(measure(&l));
    set_outputs(&l, take_steps(&l), outputs);
    return WEFT_OK;
}

#define DEFINITION(op, kind)                                                                       \
    static weft_status compose_##op(weft_composer *c, const weft_arguments *arguments,             \
                                    weft_variable *const *inputs, weft_variable **outputs) {       \
        return compose_layer((layer){c, arguments, .cell = (kind)}, inputs, outputs);              \
    }
DEFINITION(lstm, WEFT_LSTM_CELL)
DEFINITION(gru, WEFT_GRU_CELL)
DEFINITION(rnn, WEFT_RNN_CELL)

#define LAYER_PARAMETERS(activations)                                                              \
    WEFT_DIRECTION_PARAMETER,                                                                      \
        {"batch_first", "the batch is the first axis of x, y and the states", WEFT_FLAG},          \
        WEFT_ACTIVATION_PARAMETERS(activations), {                                                 \
        "clip", "the limit of the activations' inputs; 0 for none", WEFT_REAL, WEFT_NOT_NEGATIVE   \
    }

#define LAYER(op, text, names, most, outputs)                                                      \
    .name = #op, .summary = (text), .family = WEFT_FAMILY_RECURRENT, .input_names = (names),       \
    .fewest_inputs = 3, .most_inputs = (most), WEFT_COMPOSITE(compose_##op, outputs),              \
    .types = "floats, and it gives x's type; the lengths are i32 or i64"

const weft_op weft_recurrent_layer_ops[] = {
    {LAYER(lstm, "a layer of long short-term memory, as ONNX's LSTM",
           "x w r [bias lengths h c peepholes]", 8, "y last_h last_c"),
     .parameters = WEFT_PARAMETERS(
         LAYER_PARAMETERS("of the gates, the candidate and the cell; by default sigmoid,tanh,tanh"),
         {"input_forget", "the forget gate is 1 minus the input gate", WEFT_FLAG})},
    {LAYER(gru, "a layer of gated recurrent units, as ONNX's GRU", "x w r [bias lengths h]", 6,
           "y last_h"),
     .parameters = WEFT_PARAMETERS(
         LAYER_PARAMETERS("of the gates and the candidate; by default sigmoid,tanh"),
         {"linear_before_reset", "the reset gate multiplies r's product, as in PyTorch, and not h",
          WEFT_FLAG})},
    {LAYER(rnn, "a plain recurrent layer, as ONNX's RNN", "x w r [bias lengths h]", 6, "y last_h"),
     .parameters = WEFT_PARAMETERS(LAYER_PARAMETERS("the only one; by default tanh"))},
    {NULL},
};

static weft_argument direction_argument(weft_direction direction) {
    bool is_known = (size_t)direction <= WEFT_BIDIRECTIONAL;
    return (weft_argument)WEFT_WORD("direction", is_known ? weft_directions[direction] : NULL);
}

weft_status weft_lstm(weft_tensor *x, weft_tensor *w, weft_tensor *r, weft_tensor *bias,
                      weft_tensor *lengths, weft_tensor *h, weft_tensor *c,
                      weft_direction direction, const weft_result *result, weft_tensor **y,
                      weft_tensor **last_h, weft_tensor **last_c) {
    return weft_run_outputs("lstm", (weft_tensor *[]){x, w, r, bias, lengths, h, c}, 7,
                            WEFT_ARGUMENTS(direction_argument(direction)),
                            (weft_output_request[]){{result, y}, {NULL, last_h}, {NULL, last_c}},
                            3);
}

weft_status weft_gru(weft_tensor *x, weft_tensor *w, weft_tensor *r, weft_tensor *bias,
                     weft_tensor *lengths, weft_tensor *h, weft_direction direction,
                     bool linear_before_reset, const weft_result *result, weft_tensor **y,
                     weft_tensor **last_h) {
    return weft_run_outputs(
        "gru", (weft_tensor *[]){x, w, r, bias, lengths, h}, 6,
        WEFT_ARGUMENTS(direction_argument(direction), WEFT_GIVEN(linear_before_reset)),
        (weft_output_request[]){{result, y}, {NULL, last_h}}, 2);
}

weft_status weft_rnn(weft_tensor *x, weft_tensor *w, weft_tensor *r, weft_tensor *bias,
                     weft_tensor *lengths, weft_tensor *h, weft_direction direction,
                     const weft_result *result, weft_tensor **y, weft_tensor **last_h) {
    return weft_run_outputs("rnn", (weft_tensor *[]){x, w, r, bias, lengths, h}, 6,
                            WEFT_ARGUMENTS(direction_argument(direction)),
                            (weft_output_request[]){{result, y}, {NULL, last_h}}, 2);
}
