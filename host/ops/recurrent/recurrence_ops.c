/* recurrence and integer_recurrence, the parts of a recurrent layer that go step by step: their
 * checks, their rows of the op table, and their typed calls. docs/recurrence.md describes them. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/type.h"
#include "ops/recurrent/parameters.h"
#include "ops/recurrent/planners.h"

enum { X, WEIGHTS, VECTORS, STATE, LENGTHS };

static const char *const input_names[] = {"x", "r", "vectors", "state", "lengths"};

static weft_status check_features(const weft_recurrence_form *form) {
    for (int feature = 0; weft_cell_features[feature]; feature++) {
        weft_cell owner = feature == WEFT_LINEAR_BEFORE_RESET ? WEFT_GRU_CELL : WEFT_LSTM_CELL;
        if (weft_recurrence_has(form, feature) && form->cell != owner)
            return WEFT_REFUSE("%s is a feature of the cell %s, not of %s",
                               weft_cell_features[feature], weft_cells[owner],
                               weft_cells[form->cell]);
    }
    if (weft_recurrence_has(form, WEFT_NO_INPUT_GATE) &&
        weft_recurrence_has(form, WEFT_NO_FORGET_GATE))
        return WEFT_REFUSE("no_input_gate and no_forget_gate each need the other's gate");
    return WEFT_OK;
}

/* An input that `may_be_absent` is left out by giving an empty tensor. */
static weft_status check_shape(const weft_call *call, int input, weft_shape wanted,
                               const char *axes, bool may_be_absent) {
    const weft_shape *given = &call->inputs[input].shape;
    if (input >= call->input_count || weft_shape_equal(given, &wanted) ||
        (may_be_absent && weft_shape_count(given) == 0 && given->rank <= wanted.rank))
        return WEFT_OK;
    return WEFT_REFUSE("%s is %s, and must be %s (%s)%s", input_names[input],
                       weft_shape_text(given).text, weft_shape_text(&wanted).text, axes,
                       may_be_absent ? " or empty" : "");
}

static weft_status check_shapes(const weft_call *call, const weft_recurrence_form *form) {
    bool projects = weft_recurrence_has(form, WEFT_PROJECTION);
    bool is_two_way = weft_arguments_integer(&call->arguments, "direction") == WEFT_BIDIRECTIONAL;
    int64_t directions = 1 + is_two_way, hidden = form->hidden;
    int64_t outputs = projects && hidden > 0 ? weft_max(form->outputs, 1) : hidden;
    int64_t vectors = weft_recurrence_vectors_size(form);
    int64_t state = outputs + (form->cell == WEFT_LSTM_CELL ? hidden : 0);
    WEFT_TRY(check_shape(call, X,
                         WEFT_SHAPE(form->steps, form->batch, directions, form->gates * hidden),
                         "steps, batch, directions, the units of all gates", false));
    WEFT_TRY(check_shape(
        call, WEIGHTS, WEFT_SHAPE(directions, (form->gates + projects) * hidden, outputs),
        "directions, the units of all gates and of any projection, the hidden state", false));
    WEFT_TRY(check_shape(call, VECTORS, WEFT_SHAPE(directions, vectors),
                         "directions, the vectors of the features", vectors == 0));
    WEFT_TRY(check_shape(call, STATE, WEFT_SHAPE(form->batch, directions, state),
                         "batch, directions, the hidden state and any cell state", true));
    return check_shape(call, LENGTHS, WEFT_SHAPE(form->batch), "batch", true);
}

/* The kernels count their ticks, their scratch memory and their packed weights in ints. A variant
 * may pad the batch to twice its rows. */
static weft_status check_sizes(const weft_recurrence_form *form) {
    const int64_t most_steps = 1 << 27, padding_rows = 8;
    double plane = (double)weft_round_up(weft_max(form->hidden, form->outputs), PLANE_ALIGNMENT);
    double planes = (double)(2 * form->batch + padding_rows) * WEFT_MOST_PLANES +
                    (double)form->batch * (double)(form->steps + form->final_states);
    double packed_rows = (form->gates + 1) * plane;
    if (form->steps <= most_steps &&
        (double)form->directions * plane * fmax(planes, packed_rows) <= INT32_MAX)
        return WEFT_OK;
    return WEFT_FAIL(WEFT_UNSUPPORTED,
                     "%" PRId64 " steps of %" PRId64 " rows with %" PRId64
                     " units are more than its kernels can address; run fewer at a time",
                     form->steps, form->batch, form->hidden);
}

static weft_status infer_shape(weft_call *call, weft_recurrence_form *form) {
    if (call->inputs[X].shape.rank != 4 || call->inputs[WEIGHTS].shape.rank != 3)
        return WEFT_REFUSE("x is %s and r is %s; x must have 4 axes, and r 3",
                           weft_shape_text(&call->inputs[X].shape).text,
                           weft_shape_text(&call->inputs[WEIGHTS].shape).text);
    *form = weft_recurrence_form_of(call);
    WEFT_TRY(check_features(form));
    WEFT_TRY(check_shapes(call, form));
    WEFT_TRY(check_sizes(form));
    call->output.shape = WEFT_SHAPE(form->final_states + form->steps, form->batch, form->directions,
                                    weft_max(form->hidden, form->outputs));
    return WEFT_OK;
}

static weft_status check_type(const weft_call *call, int input, weft_type wanted) {
    const weft_description *given = &call->inputs[input];
    if ((given->type == wanted && !weft_is_quantized(given->quantization)) ||
        (wanted == WEFT_F32 && given->type == WEFT_F16))
        return WEFT_OK;
    return WEFT_REFUSE("%s must be %s, and is %s%s; convert it first", input_names[input],
                       wanted == WEFT_F32 ? "f32 or f16" : weft_type_of(wanted)->name,
                       weft_is_quantized(given->quantization) ? "quantized " : "",
                       weft_type_of(given->type)->name);
}

/* A list has at most `most` numbers, each from `lowest` to `highest`. */
static weft_status check_list(const weft_call *call, const char *name, int most, double lowest,
                              double highest) {
    const weft_list *list = weft_arguments_list(&call->arguments, name);
    if (list->count > most)
        return WEFT_REFUSE("%s takes up to %d numbers, not %d", name, most, list->count);
    for (int index = 0; index < list->count; index++)
        if (!(list->values[index] >= lowest && list->values[index] <= highest))
            return WEFT_REFUSE("%s takes numbers from %g to %g, not %g", name, lowest, highest,
                               list->values[index]);
    return WEFT_OK;
}

static weft_status check_activations(const weft_call *call, const weft_recurrence_form *form) {
    int given = weft_arguments_list(&call->arguments, "activations")->count;
    int coefficients = weft_arguments_list(&call->arguments, "coefficients")->count;
    if (given != 0 && given != form->activation_count)
        return WEFT_REFUSE("the cell %s has %d activations, not %d", weft_cells[form->cell],
                           form->activation_count, given);
    for (int index = 0; index < given; index++) {
        weft_gate_activation activation = weft_recurrence_activation(call, index);
        if (activation >= WEFT_GATE_AFFINE && coefficients != 2 * given)
            return WEFT_REFUSE("%s needs coefficients=, with an alpha and a beta for each of the "
                               "%d activations",
                               weft_gate_activations[activation], given);
    }
    return check_list(call, "coefficients", 2 * form->activation_count, -FLT_MAX, FLT_MAX);
}

static weft_status infer_recurrence(weft_call *call) {
    weft_recurrence_form form;
    WEFT_TRY(infer_shape(call, &form));
    for (int input = 0; input < call->input_count; input++)
        WEFT_TRY(check_type(call, input, input == LENGTHS ? WEFT_I32 : WEFT_F32));
    WEFT_TRY(check_list(call, "limits", WEFT_LIMITS, 0, INFINITY));
    return check_activations(call, &form);
}

static weft_status infer_integer_recurrence(weft_call *call) {
    /* With no more, a product and a norm's total fit 32 bits, and so do all shifts. */
    const int most_units = 1 << 15, most_cell_bits = 6;
    const double largest_multiplier = 1 << 16;
    weft_recurrence_form form;
    WEFT_TRY(infer_shape(call, &form));
    for (int input = 0; input < call->input_count; input++)
        WEFT_TRY(check_type(call, input, input == WEIGHTS ? WEFT_I8 : WEFT_I32));
    if (weft_max(form.hidden, form.outputs) > most_units)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "it takes at most %d units", most_units);
    WEFT_TRY(check_list(call, "multipliers", 4 * WEFT_LSTM_GATES, 0, largest_multiplier));
    WEFT_TRY(check_list(call, "output_multipliers", 2, 0, largest_multiplier));
    WEFT_TRY(check_list(call, "zero_points", 2, INT8_MIN, INT8_MAX));
    WEFT_TRY(check_list(call, "cell_bits", 1, 0, most_cell_bits));
    return check_list(call, "limits", 2, 0, INT16_MAX);
}

static double count_terms(const weft_call *call) {
    const int64_t *x = call->inputs[X].shape.size;
    return (double)x[0] * (double)x[1] * (double)weft_shape_count(&call->inputs[WEIGHTS].shape);
}

static const weft_variant variants[] = {{"general", weft_recurrent_plan_general},
                                        {"tile", weft_recurrent_plan_tile},
                                        {"resident", weft_recurrent_plan_resident},
                                        {"tree", weft_recurrent_plan_tree},
                                        {NULL}};

#define FEATURES_PARAMETER                                                                         \
    {                                                                                              \
        "features", "what the cell has beyond its plain form", WEFT_CHOICES,                       \
            .presence = WEFT_OPTIONAL, .choices = weft_cell_features                               \
    }

static const weft_parameter float_parameters[] = {
    {"cell", "the kind of layer", WEFT_CHOICE, .choices = weft_cells},
    WEFT_DIRECTION_PARAMETER,
    FEATURES_PARAMETER,
    WEFT_ACTIVATION_PARAMETERS("as in lstm, gru or rnn"),
    {"limits", "of the activations' inputs, of the cell state and of the projection; 0 for none",
     WEFT_REALS, .presence = WEFT_OPTIONAL, .shares_tunings = true},
    {NULL},
};

static const weft_parameter integer_parameters[] = {
    FEATURES_PARAMETER,
    {"multipliers", "four each, for x, the products with r, the peepholes and the norms",
     WEFT_REALS, .presence = WEFT_REQUIRED, .shares_tunings = true},
    {"output_multipliers", "for the hidden state, and for its projection", WEFT_REALS,
     .presence = WEFT_REQUIRED, .shares_tunings = true},
    {"zero_points", "of the hidden state before any projection, and after it", WEFT_INTEGERS,
     .presence = WEFT_OPTIONAL, .shares_tunings = true},
    {"cell_bits", "the cell state's bits before its binary point", WEFT_INTEGER, .fallback = 4,
     .shares_tunings = true},
    {"limits", "of the cell state and of the projection, as stored; 0 for none", WEFT_INTEGERS,
     .presence = WEFT_OPTIONAL, .shares_tunings = true},
    {NULL},
};

#define RECURRENCE(op, text, names, inputs)                                                        \
    .name = #op, .summary = (text), .input_names = (names), .fewest_inputs = (inputs),             \
    .most_inputs = (inputs), .infer = infer_##op, .count_terms = count_terms, .has_weights = true, \
    .family = WEFT_FAMILY_RECURRENT, .variants = variants

const weft_op weft_recurrence_ops[] = {
    {RECURRENCE(recurrence, "the steps of an LSTM, a GRU or an RNN, from its inputs' products",
                "x r vectors state lengths", 5),
     .parameters = float_parameters, .arithmetic = WEFT_FLOATS_ONLY,
     .types = "floats, and it gives x's type; the lengths are i32"},
    {RECURRENCE(integer_recurrence, "the steps of TensorFlow Lite's 8-bit LSTM, in its arithmetic",
                "x r vectors state", 4),
     .parameters = integer_parameters, .arithmetic = WEFT_KEEPS_INTEGERS,
     .types = "i8 for r and i32 for the others, to i32"},
    {NULL},
};

weft_status weft_recurrence(weft_tensor *x, weft_tensor *r, weft_tensor *vectors,
                            weft_tensor *state, weft_tensor *lengths,
                            const weft_argument *arguments, const weft_result *result,
                            weft_tensor **y) {
    return weft_run("recurrence", (weft_tensor *[]){x, r, vectors, state, lengths}, 5, arguments,
                    result, y);
}

weft_status weft_integer_recurrence(weft_tensor *x, weft_tensor *r, weft_tensor *vectors,
                                    weft_tensor *state, const weft_argument *arguments,
                                    const weft_result *result, weft_tensor **y) {
    return weft_run("integer_recurrence", (weft_tensor *[]){x, r, vectors, state}, 4, arguments,
                    result, y);
}
