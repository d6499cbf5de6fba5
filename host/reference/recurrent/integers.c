/* The reference of integer_recurrence, which follows the LSTM of TensorFlow Lite's reference
 * kernels that has 8-bit weights and activations and a 16-bit cell state. It is exact. */
#include "base/recurrence.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"
#include "reference/recurrent/fixed_point.h"

enum { X, WEIGHTS, VECTORS, STATE };

/* One row on its way through the steps. */
typedef struct {
    const weft_evaluation *evaluation;
    weft_recurrence_form form;
    int64_t line; /* the step and the row, as one index of x */
    int64_t *hidden, *cell, *gates[WEFT_LSTM_GATES];
} sequence;

static bool has(const sequence *s, weft_cell_feature feature) {
    return weft_recurrence_has(&s->form, feature);
}

static int64_t element(const sequence *s, int input, int64_t at) {
    return weft_get_integer(s->evaluation, input, at);
}

static int64_t argument(const sequence *s, const char *name, int index) {
    return weft_arguments_integer_or(&s->evaluation->call->arguments, name, index, 0);
}

static weft_multiplier multiplier(const sequence *s, const char *name, int index) {
    return weft_multiplier_of(weft_recurrence_real(s->evaluation->call, name, index));
}

static int64_t limited(int64_t value, int64_t limit) {
    return limit > 0 ? weft_clamp(value, -limit, limit) : value;
}

static int64_t as_short(int64_t value) {
    return weft_clamp(value, INT16_MIN, INT16_MAX);
}

static int64_t as_byte(int64_t value) {
    return weft_clamp(value, INT8_MIN, INT8_MAX);
}

static void accumulate(const sequence *s, int gate, int64_t unit, int64_t term, int multipliers) {
    int64_t *sum = &s->gates[gate][unit];
    *sum =
        as_short(*sum + weft_fixed_rescale(term, multiplier(s, "multipliers", multipliers + gate)));
}

static void sum_gate(const sequence *s, int gate) {
    const weft_recurrence_form *form = &s->form;
    int64_t zero_point = argument(s, "zero_points", 1);
    for (int64_t unit = 0; unit < form->hidden; unit++) {
        int64_t row = gate * form->hidden + unit, product = 0;
        for (int64_t term = 0; term < form->outputs; term++)
            product +=
                element(s, WEIGHTS, row * form->outputs + term) * (s->hidden[term] - zero_point);
        s->gates[gate][unit] = 0;
        accumulate(s, gate, unit, element(s, X, s->line * form->gates * form->hidden + row),
                   WEFT_INPUT_MULTIPLIERS);
        accumulate(s, gate, unit, product, WEFT_RECURRENT_MULTIPLIERS);
    }
}

/* TensorFlow Lite's variance is right only where the units are a power of two, since it divides
 * 2^20 by their number in integers. Its results are followed all the same. */
static void normalize(const sequence *s, int gate) {
    const int64_t one = 1024;
    int64_t units = s->form.hidden, *sums = s->gates[gate], total = 0, squares = 0;
    for (int64_t unit = 0; unit < units; unit++) {
        total += sums[unit];
        squares += sums[unit] * sums[unit];
    }
    int64_t mean = total * one / units;
    int64_t variance = (squares * (one * one / units) - mean * mean) / (one * one);
    float scale =
        weft_recurrence_real(s->evaluation->call, "multipliers", WEFT_NORM_MULTIPLIERS + gate);
    weft_multiplier inverse =
        weft_fixed_inverse_root(variance < 1 ? (int64_t)(10000 * scale) : variance);
    weft_multiplier to_gate = weft_multiplier_of(scale);
    to_gate.exponent += 12;
    int64_t first = (gate + (has(s, WEFT_PEEPHOLES) ? 3 : 0)) * units;
    for (int64_t unit = 0; unit < units; unit++) {
        int64_t scaled = weft_fixed_rescale(one * sums[unit] - mean, inverse) *
                             element(s, VECTORS, first + unit) +
                         element(s, VECTORS, first + WEFT_LSTM_GATES * units + unit);
        sums[unit] = as_short(
            weft_fixed_rescale(weft_fixed_shift_down(weft_wrap(WEFT_I32, scaled), 10), to_gate));
    }
}

static void finish_gate(const sequence *s, int gate) {
    int64_t units = s->form.hidden, *sums = s->gates[gate];
    for (int64_t unit = 0; has(s, WEFT_PEEPHOLES) && gate != WEFT_CANDIDATE && unit < units; unit++)
        accumulate(s, gate, unit, element(s, VECTORS, gate * units + unit) * s->cell[unit],
                   WEFT_PEEPHOLE_MULTIPLIERS);
    if (has(s, WEFT_GATE_NORM))
        normalize(s, gate);
    for (int64_t unit = 0; unit < units; unit++)
        sums[unit] = gate == WEFT_CANDIDATE ? weft_fixed_tanh(sums[unit], 3)
                                            : weft_fixed_sigmoid(sums[unit]);
}

static void update_cell(const sequence *s) {
    int cell_bits = (int)argument(s, "cell_bits", 0);
    for (int64_t unit = 0; unit < s->form.hidden; unit++) {
        int64_t input = s->gates[WEFT_INPUT_GATE][unit], forget = s->gates[WEFT_FORGET_GATE][unit];
        int64_t kept = (has(s, WEFT_NO_FORGET_GATE) ? INT16_MAX - input : forget) * s->cell[unit];
        int64_t added = (has(s, WEFT_NO_INPUT_GATE) ? INT16_MAX - forget : input) *
                        s->gates[WEFT_CANDIDATE][unit];
        s->cell[unit] = limited(as_short(weft_fixed_shift_down(kept, 15) +
                                         weft_fixed_shift_down(added, 15 + cell_bits)),
                                argument(s, "limits", 0));
    }
}

/* TensorFlow Lite subtracts the zero point where it makes the bytes, and adds it to them here. */
static void project(const sequence *s, const int64_t *unprojected) {
    const weft_recurrence_form *form = &s->form;
    int64_t first_bias = weft_recurrence_vectors_size(form) - form->outputs;
    int64_t zero_point = argument(s, "zero_points", 0);
    for (int64_t unit = 0; unit < form->outputs; unit++) {
        int64_t sum = element(s, VECTORS, first_bias + unit);
        for (int64_t term = 0; term < form->hidden; term++)
            sum += element(s, WEIGHTS, (form->gates * form->hidden + term) * form->outputs + unit) *
                   (as_byte(unprojected[term] - zero_point) + zero_point);
        int64_t steps = weft_fixed_rescale(sum, multiplier(s, "output_multipliers", 1));
        s->hidden[unit] =
            limited(as_byte(steps + argument(s, "zero_points", 1)), argument(s, "limits", 1));
    }
}

static void take_step(const sequence *s) {
    for (int gate = 0; gate < WEFT_LSTM_GATES; gate++) {
        sum_gate(s, gate);
        if (gate != WEFT_OUTPUT_GATE)
            finish_gate(s, gate);
    }
    update_cell(s);
    finish_gate(s, WEFT_OUTPUT_GATE);
    int64_t *output = s->gates[WEFT_OUTPUT_GATE];
    for (int64_t unit = 0; unit < s->form.hidden; unit++) {
        int64_t squashed = weft_fixed_tanh(s->cell[unit], (int)argument(s, "cell_bits", 0));
        output[unit] =
            weft_fixed_rescale(output[unit] * squashed, multiplier(s, "output_multipliers", 0));
        if (!has(s, WEFT_PROJECTION))
            s->hidden[unit] = as_byte(output[unit] + argument(s, "zero_points", 0));
    }
    if (has(s, WEFT_PROJECTION))
        project(s, output);
}

static void start(const sequence *s, int64_t row) {
    const weft_recurrence_form *form = &s->form;
    bool is_given = weft_recurrence_is_given(s->evaluation->call, STATE);
    int64_t first = row * (form->outputs + form->hidden);
    for (int64_t unit = 0; unit < form->outputs; unit++)
        s->hidden[unit] =
            is_given ? as_byte(element(s, STATE, first + unit)) : argument(s, "zero_points", 1);
    for (int64_t unit = 0; unit < form->hidden; unit++)
        s->cell[unit] = is_given ? as_short(element(s, STATE, first + form->outputs + unit)) : 0;
}

/* Puts `count` values in a row at an index of the output's first axis, and zeros after them. */
static void put_line(const sequence *s, int64_t time, int64_t row, const int64_t *values,
                     int64_t count) {
    int64_t width = weft_max(s->form.hidden, s->form.outputs);
    for (int64_t unit = 0; unit < width; unit++)
        weft_put_integer(s->evaluation, (time * s->form.batch + row) * width + unit,
                         unit < count ? values[unit] : 0);
}

static void run_row(sequence *s, int64_t row) {
    const weft_recurrence_form *form = &s->form;
    start(s, row);
    for (int64_t step = 0; step < form->steps; step++) {
        s->line = step * form->batch + row;
        take_step(s);
        put_line(s, form->final_states + step, row, s->hidden, form->outputs);
    }
    put_line(s, 0, row, s->hidden, form->outputs);
    put_line(s, 1, row, s->cell, form->hidden);
}

static void integer_recurrence(const weft_evaluation *evaluation) {
    sequence s = {evaluation, weft_recurrence_form_of(evaluation->call)};
    s.hidden = evaluation->scratch;
    s.cell = s.hidden + s.form.outputs;
    for (int gate = 0; gate < WEFT_LSTM_GATES; gate++)
        s.gates[gate] = s.cell + (1 + gate) * s.form.hidden;
    for (int64_t row = 0; row < s.form.batch; row++)
        run_row(&s, row);
}

static size_t scratch_bytes(const weft_call *call) {
    weft_recurrence_form form = weft_recurrence_form_of(call);
    return (size_t)(form.outputs + (1 + WEFT_LSTM_GATES) * form.hidden) * sizeof(int64_t);
}

const weft_reference weft_integer_recurrence_references[] = {
    {"integer_recurrence", integer_recurrence, .scratch_bytes = scratch_bytes},
    {NULL},
};
