/* The reference of `recurrence`. It takes each row and direction through its steps, with an
 * estimate for every element of the state, so each step's errors reach the bounds of the next. */
#include "reference/evaluation.h"
#include "reference/recurrent/estimates.h"

enum { X, WEIGHTS, VECTORS, STATE, LENGTHS };
enum { UPDATE_GATE, RESET_GATE, GRU_CANDIDATE };

/* One row and direction on its way through the steps. */
typedef struct {
    const weft_evaluation *evaluation;
    weft_recurrence_form form;
    int64_t row, direction;
    const float *weights, *vectors; /* the direction's */
    const float *x;                 /* the step's */
    weft_estimate *hidden, *cell;
    weft_estimate *gates[WEFT_LSTM_GATES];
} sequence;

static int64_t widest(const weft_recurrence_form *form) {
    return weft_max(form->hidden, form->outputs);
}

static bool has(const sequence *s, weft_cell_feature feature) {
    return weft_recurrence_has(&s->form, feature);
}

static weft_estimate limited(const sequence *s, weft_estimate x, int limit) {
    return weft_estimate_limited(x, weft_recurrence_real(s->evaluation->call, "limits", limit));
}

static weft_estimate activated(const sequence *s, int index, weft_estimate x) {
    const weft_call *call = s->evaluation->call;
    return weft_estimate_activated(x, weft_recurrence_activation(call, index),
                                   weft_recurrence_real(call, "coefficients", 2 * index),
                                   weft_recurrence_real(call, "coefficients", 2 * index + 1));
}

static weft_estimate gate_of(const sequence *s, weft_estimate sum) {
    return activated(s, 0, limited(s, sum, WEFT_GATE_LIMIT));
}

static weft_estimate candidate_of(const sequence *s, weft_estimate sum) {
    return activated(s, 1, limited(s, sum, WEFT_GATE_LIMIT));
}

static weft_estimate complement(weft_estimate gate) {
    return weft_estimate_difference(weft_exactly(1), gate);
}

/* a * b + c * d */
static weft_estimate mixed(weft_estimate a, weft_estimate b, weft_estimate c, weft_estimate d) {
    return weft_estimate_sum(weft_estimate_product(a, b), weft_estimate_product(c, d));
}

/* start + the sum of `count` factors, times weights that lie `stride` apart. */
static weft_estimate dot(double start, const float *weights, int64_t stride,
                         const weft_estimate *factors, int64_t count) {
    weft_running_sum running = {0};
    weft_running_sum_add(&running, weft_exactly(start));
    for (int64_t term = 0; term < count; term++)
        weft_running_sum_add(
            &running, weft_estimate_product(weft_exactly(weights[term * stride]), factors[term]));
    return weft_running_sum_total(running);
}

static weft_estimate gate_product(const sequence *s, double start, int gate, int64_t unit,
                                  const weft_estimate *factors) {
    const float *weights = s->weights + (gate * s->form.hidden + unit) * s->form.outputs;
    return dot(start, weights, 1, factors, s->form.outputs);
}

/* Sets the gate to x + R factors. */
static void sum_gate(const sequence *s, int gate, const weft_estimate *factors) {
    for (int64_t unit = 0; unit < s->form.hidden; unit++)
        s->gates[gate][unit] =
            gate_product(s, s->x[gate * s->form.hidden + unit], gate, unit, factors);
}

static void rnn_step(const sequence *s) {
    sum_gate(s, 0, s->hidden);
    for (int64_t unit = 0; unit < s->form.hidden; unit++)
        s->hidden[unit] = gate_of(s, s->gates[0][unit]);
}

static void sum_gru_candidate(const sequence *s) {
    int64_t units = s->form.hidden;
    weft_estimate *reset = s->gates[RESET_GATE];
    for (int64_t unit = 0; unit < units; unit++) {
        weft_estimate recalled =
            has(s, WEFT_LINEAR_BEFORE_RESET)
                ? gate_product(s, s->vectors[unit], GRU_CANDIDATE, unit, s->hidden)
                : s->hidden[unit];
        reset[unit] = weft_estimate_product(gate_of(s, reset[unit]), recalled);
    }
    if (!has(s, WEFT_LINEAR_BEFORE_RESET))
        sum_gate(s, GRU_CANDIDATE, reset);
    for (int64_t unit = 0; has(s, WEFT_LINEAR_BEFORE_RESET) && unit < units; unit++)
        s->gates[GRU_CANDIDATE][unit] =
            weft_estimate_sum(weft_exactly(s->x[GRU_CANDIDATE * units + unit]), reset[unit]);
}

static void gru_step(const sequence *s) {
    sum_gate(s, UPDATE_GATE, s->hidden);
    sum_gate(s, RESET_GATE, s->hidden);
    sum_gru_candidate(s);
    for (int64_t unit = 0; unit < s->form.hidden; unit++) {
        weft_estimate update = gate_of(s, s->gates[UPDATE_GATE][unit]);
        s->hidden[unit] = mixed(complement(update), candidate_of(s, s->gates[GRU_CANDIDATE][unit]),
                                update, s->hidden[unit]);
    }
}

/* The division by the count may be 3 ulps off. */
static weft_estimate mean_of(weft_running_sum running) {
    return weft_estimate_product(weft_running_sum_total(running),
                                 weft_within_ulps(1 / (double)running.terms, 3));
}

static void normalize(weft_estimate *sums, int64_t count, const float *scale, const float *bias) {
    const double epsilon = 1e-8F;
    weft_running_sum total = {0}, squares = {0};
    for (int64_t unit = 0; unit < count; unit++)
        weft_running_sum_add(&total, sums[unit]);
    for (int64_t unit = 0; unit < count; unit++) {
        sums[unit] = weft_estimate_difference(sums[unit], mean_of(total));
        weft_running_sum_add(&squares, weft_estimate_product(sums[unit], sums[unit]));
    }
    weft_estimate inverse = weft_estimate_inverse_root(
        weft_estimate_sum(mean_of(squares), weft_exactly(epsilon)), epsilon);
    for (int64_t unit = 0; unit < count; unit++)
        sums[unit] =
            weft_estimate_sum(weft_estimate_product(weft_estimate_product(sums[unit], inverse),
                                                    weft_exactly(scale[unit])),
                              weft_exactly(bias[unit]));
}

/* Adds the gate's peephole, normalizes it, and applies its activation. */
static void finish_lstm_gate(const sequence *s, int gate) {
    int64_t units = s->form.hidden;
    weft_estimate *sums = s->gates[gate];
    for (int64_t unit = 0; has(s, WEFT_PEEPHOLES) && gate != WEFT_CANDIDATE && unit < units; unit++)
        sums[unit] = weft_estimate_sum(
            sums[unit],
            weft_estimate_product(weft_exactly(s->vectors[gate * units + unit]), s->cell[unit]));
    if (has(s, WEFT_GATE_NORM)) {
        const float *scale = s->vectors + (gate + (has(s, WEFT_PEEPHOLES) ? 3 : 0)) * units;
        normalize(sums, units, scale, scale + WEFT_LSTM_GATES * units);
    }
    for (int64_t unit = 0; unit < units; unit++)
        sums[unit] = gate == WEFT_CANDIDATE ? candidate_of(s, sums[unit]) : gate_of(s, sums[unit]);
}

static void update_cell(const sequence *s) {
    for (int64_t unit = 0; unit < s->form.hidden; unit++) {
        weft_estimate input = s->gates[WEFT_INPUT_GATE][unit];
        weft_estimate forget = s->gates[WEFT_FORGET_GATE][unit];
        weft_estimate cell =
            mixed(has(s, WEFT_NO_FORGET_GATE) ? complement(input) : forget, s->cell[unit],
                  has(s, WEFT_NO_INPUT_GATE) ? complement(forget) : input,
                  s->gates[WEFT_CANDIDATE][unit]);
        s->cell[unit] = limited(s, cell, WEFT_CELL_LIMIT);
    }
}

static void project(const sequence *s, const weft_estimate *unprojected) {
    const weft_recurrence_form *form = &s->form;
    const float *weights = s->weights + WEFT_LSTM_GATES * form->hidden * form->outputs;
    const float *bias = s->vectors + weft_recurrence_vectors_size(form) - form->outputs;
    for (int64_t unit = 0; unit < form->outputs; unit++)
        s->hidden[unit] =
            limited(s, dot(bias[unit], weights + unit, form->outputs, unprojected, form->hidden),
                    WEFT_PROJECTION_LIMIT);
}

static void lstm_step(const sequence *s) {
    for (int gate = 0; gate < WEFT_LSTM_GATES; gate++) {
        sum_gate(s, gate, s->hidden);
        if (gate != WEFT_OUTPUT_GATE)
            finish_lstm_gate(s, gate);
    }
    update_cell(s);
    finish_lstm_gate(s, WEFT_OUTPUT_GATE);
    weft_estimate *output = s->gates[WEFT_OUTPUT_GATE];
    weft_estimate *hidden = has(s, WEFT_PROJECTION) ? output : s->hidden;
    for (int64_t unit = 0; unit < s->form.hidden; unit++)
        hidden[unit] = weft_estimate_product(output[unit], activated(s, 2, s->cell[unit]));
    if (has(s, WEFT_PROJECTION))
        project(s, hidden);
}

/* The number of the sequence's line at an index of the first axis, in x, the state or the output.
 */
static int64_t line_at(const sequence *s, int64_t time) {
    return (time * s->form.batch + s->row) * s->form.directions + s->direction;
}

/* Puts `count` values at an index of the output's first axis, and zeros after them. */
static void put_line(const sequence *s, int64_t time, const weft_estimate *values, int64_t count) {
    for (int64_t unit = 0; unit < widest(&s->form); unit++) {
        int64_t at = line_at(s, time) * widest(&s->form) + unit;
        weft_estimate value = unit < count ? values[unit] : weft_exactly(0);
        if (isinf(value.error))
            weft_put_undetermined(s->evaluation, at, value.value);
        else
            weft_put_real(s->evaluation, at, value);
    }
}

static void start(sequence *s) {
    const weft_recurrence_form *form = &s->form;
    const float *const *inputs = s->evaluation->numbers;
    const weft_call *call = s->evaluation->call;
    s->weights =
        inputs[WEIGHTS] + s->direction * call->inputs[WEIGHTS].shape.size[1] * form->outputs;
    s->vectors = inputs[VECTORS];
    if (weft_recurrence_is_given(call, VECTORS))
        s->vectors += s->direction * weft_recurrence_vectors_size(form);
    int64_t size = form->outputs + (form->cell == WEFT_LSTM_CELL ? form->hidden : 0);
    for (int64_t unit = 0; unit < size; unit++)
        *(unit < form->outputs ? &s->hidden[unit] : &s->cell[unit - form->outputs]) = weft_exactly(
            weft_recurrence_is_given(call, STATE) ? inputs[STATE][line_at(s, 0) * size + unit] : 0);
}

static void run_sequence(sequence *s) {
    static void (*const steps[])(const sequence *) = {
        [WEFT_LSTM_CELL] = lstm_step, [WEFT_GRU_CELL] = gru_step, [WEFT_RNN_CELL] = rnn_step};
    const weft_recurrence_form *form = &s->form;
    bool has_lengths = weft_recurrence_is_given(s->evaluation->call, LENGTHS);
    int64_t length =
        weft_clamp(has_lengths ? weft_get_integer(s->evaluation, LENGTHS, s->row) : form->steps, 0,
                   form->steps);
    start(s);
    for (int64_t step = 0; step < length; step++) {
        int64_t time = form->is_reverse || s->direction == 1 ? length - 1 - step : step;
        s->x = s->evaluation->numbers[X] + line_at(s, time) * form->gates * form->hidden;
        steps[form->cell](s);
        put_line(s, form->final_states + time, s->hidden, form->outputs);
    }
    for (int64_t time = length; time < form->steps; time++)
        put_line(s, form->final_states + time, NULL, 0);
    bool is_cleared = has_lengths && length == 0;
    put_line(s, 0, s->hidden, is_cleared ? 0 : form->outputs);
    if (form->cell == WEFT_LSTM_CELL)
        put_line(s, 1, s->cell, is_cleared ? 0 : form->hidden);
}

static void recurrence(const weft_evaluation *evaluation) {
    sequence s = {evaluation, weft_recurrence_form_of(evaluation->call)};
    s.hidden = evaluation->scratch;
    s.cell = s.hidden + widest(&s.form);
    for (int gate = 0; gate < WEFT_LSTM_GATES; gate++)
        s.gates[gate] = s.cell + (1 + gate) * widest(&s.form);
    for (s.row = 0; s.row < s.form.batch; s.row++)
        for (s.direction = 0; s.direction < s.form.directions; s.direction++)
            run_sequence(&s);
}

static size_t scratch_bytes(const weft_call *call) {
    weft_recurrence_form form = weft_recurrence_form_of(call);
    return (size_t)widest(&form) * (2 + WEFT_LSTM_GATES) * sizeof(weft_estimate);
}

const weft_reference weft_recurrence_references[] = {
    {"recurrence", recurrence, .scratch_bytes = scratch_bytes},
    {NULL},
};
