/* Draws random input shapes and parameters (a weft_sample) for the recurrent family. */
#include "base/recurrence.h"
#include "harness/samplers/draw.h"

static int64_t draw_units(weft_random *random) {
    return weft_min(weft_draw_size(random), weft_random_between(random, 40, 70));
}

static weft_recurrence_form draw_form(weft_random *random, weft_cell cell) {
    weft_shape sizes =
        WEFT_SHAPE(weft_random_between(random, 1, 7),
                   weft_random_one_in(random, 2) ? 1 : weft_random_between(random, 2, 9));
    weft_draw_emptiness(random, &sizes, 2);
    int64_t hidden = draw_units(random);
    return (weft_recurrence_form){.cell = cell,
                                  .steps = sizes.size[0],
                                  .batch = sizes.size[1],
                                  .directions = 1,
                                  .hidden = hidden,
                                  .outputs = hidden,
                                  .gates = weft_cell_gates(cell)};
}

static void draw_direction(weft_random *random, weft_recurrence_form *form, weft_sample *sample) {
    int64_t direction = weft_random_between(random, WEFT_FORWARD, WEFT_BIDIRECTIONAL);
    weft_text_add(&sample->arguments, " direction=%s", weft_directions[direction]);
    form->directions = direction == WEFT_BIDIRECTIONAL ? 2 : 1;
}

/* Other activations are rare, since each choice of them is a program. */
static void draw_activations(weft_random *random, weft_cell cell, weft_sample *sample) {
    if (!weft_random_one_in(random, 5))
        return;
    for (int index = 0; index < weft_cell_activations(cell); index++)
        weft_text_add(&sample->arguments, "%s%s", index ? "," : " activations=",
                      weft_gate_activations[weft_random_between(random, 0, WEFT_GATE_CLIP)]);
    for (int index = 0; index < weft_cell_activations(cell); index++) {
        double alpha = (double)weft_random_between(random, -2, 3) / 4;
        weft_text_add(&sample->arguments, "%s%g,%g", index ? "," : " coefficients=", alpha,
                      (double)weft_random_between(random, 3, 6) / 4);
    }
}

static void draw_features(weft_random *random, weft_recurrence_form *form, weft_sample *sample) {
    for (int feature = 0; weft_cell_features[feature]; feature++) {
        bool is_of_gru = feature == WEFT_LINEAR_BEFORE_RESET;
        if (form->cell != (is_of_gru ? WEFT_GRU_CELL : WEFT_LSTM_CELL) ||
            (feature == WEFT_NO_FORGET_GATE && weft_recurrence_has(form, WEFT_NO_INPUT_GATE)) ||
            !weft_random_one_in(random, is_of_gru ? 2 : 4))
            continue;
        weft_text_add(&sample->arguments, "%s%s",
                      form->features ? "," : " features=", weft_cell_features[feature]);
        form->features |= 1U << feature;
    }
    if (weft_recurrence_has(form, WEFT_PROJECTION))
        form->outputs = draw_units(random);
}

/* The inputs that both recurrences have. */
static void add_shared_inputs(weft_random *random, const weft_recurrence_form *form,
                              weft_sample *sample) {
    int matrices = form->gates + weft_recurrence_has(form, WEFT_PROJECTION);
    weft_sample_add_input(
        sample, WEFT_SHAPE(form->steps, form->batch, form->directions, form->gates * form->hidden));
    weft_sample_add_input(sample,
                          WEFT_SHAPE(form->directions, matrices * form->hidden, form->outputs));
    weft_sample_add_input(sample, WEFT_SHAPE(form->directions, weft_recurrence_vectors_size(form)));
    int64_t state = form->outputs + (form->cell == WEFT_LSTM_CELL ? form->hidden : 0);
    weft_sample_add_input(sample, weft_random_one_in(random, 3)
                                      ? WEFT_SHAPE(0)
                                      : WEFT_SHAPE(form->batch, form->directions, state));
}

void weft_sample_recurrence(weft_random *random, weft_sample *sample) {
    static const weft_cell cells[] = {WEFT_LSTM_CELL, WEFT_LSTM_CELL, WEFT_LSTM_CELL,
                                      WEFT_GRU_CELL,  WEFT_GRU_CELL,  WEFT_RNN_CELL};
    weft_cell cell = cells[weft_random_between(random, 0, WEFT_LENGTH(cells) - 1)];
    weft_recurrence_form form = draw_form(random, cell);
    weft_text_add(&sample->arguments, " cell=%s", weft_cells[cell]);
    draw_direction(random, &form, sample);
    draw_features(random, &form, sample);
    draw_activations(random, cell, sample);
    if (weft_random_one_in(random, 3))
        weft_text_add(&sample->arguments, " limits=2.5,0.75,0.5");
    add_shared_inputs(random, &form, sample);

    weft_sample_add_input(sample, WEFT_SHAPE(weft_random_one_in(random, 2) ? form.batch : 0));
    sample->types[WEFT_RECURRENCE_LENGTHS] = WEFT_I32;
}

/* Adds `count` numbers to a list, each from half of `typical` to twice that. */
static void add_near(weft_random *random, const char *before, double typical, int count,
                     weft_sample *sample) {
    for (int index = 0; index < count; index++)
        weft_text_add(&sample->arguments, "%s%.4g", index ? "," : before,
                      typical * (0.5 + 1.5 * weft_random_fraction(random)));
}

/* The multipliers keep most sums within their ranges, for random integers of up to 1000. */
void weft_sample_integer_recurrence(weft_random *random, weft_sample *sample) {
    weft_recurrence_form form = draw_form(random, WEFT_LSTM_CELL);
    draw_features(random, &form, sample);
    add_shared_inputs(random, &form, sample);
    sample->types[WEFT_RECURRENCE_X] = sample->types[WEFT_RECURRENCE_VECTORS] = WEFT_I32;
    sample->types[WEFT_RECURRENCE_STATE] = WEFT_I32;
    sample->types[WEFT_RECURRENCE_WEIGHTS] = WEFT_I8;
    add_near(random, " multipliers=", 12, WEFT_LSTM_GATES, sample);
    add_near(random, ",", 0.3, WEFT_LSTM_GATES, sample);
    add_near(random, ",", 0.002, WEFT_LSTM_GATES, sample);
    add_near(random, ",", 0.003, WEFT_LSTM_GATES, sample);
    add_near(random, " output_multipliers=", 1e-7, 1, sample);
    add_near(random, ",", 0.003, 1, sample);
    int64_t zero_points[] = {weft_random_between(random, -20, 20), 0};
    zero_points[1] = zero_points[0] + weft_random_between(random, -2, 2);
    weft_sample_add_list(sample, "zero_points", zero_points, 2);
    weft_sample_add_integer(sample, "cell_bits", weft_random_between(random, 0, 6));
    if (weft_random_one_in(random, 3))
        weft_text_add(&sample->arguments, " limits=3000,50");
}

static void add_optional_input(weft_random *random, weft_sample *sample, weft_shape shape) {
    sample->absent |= (uint64_t)weft_random_one_in(random, 3) << sample->input_count;
    weft_sample_add_input(sample, shape);
}

static void sample_layer(weft_random *random, weft_cell cell, weft_sample *sample) {
    weft_recurrence_form form = draw_form(random, cell);
    draw_direction(random, &form, sample);
    draw_activations(random, cell, sample);
    bool is_batch_first = weft_random_one_in(random, 3);
    weft_sample_add_integer(sample, "batch_first", is_batch_first);
    if (weft_random_one_in(random, 4))
        weft_text_add(&sample->arguments, " clip=2.5");
    int64_t features = draw_units(random), units = form.gates * form.hidden;
    weft_sample_add_input(sample, is_batch_first ? WEFT_SHAPE(form.batch, form.steps, features)
                                                 : WEFT_SHAPE(form.steps, form.batch, features));
    weft_sample_add_input(sample, WEFT_SHAPE(form.directions, units, features));
    weft_sample_add_input(sample, WEFT_SHAPE(form.directions, units, form.hidden));
    add_optional_input(random, sample, WEFT_SHAPE(form.directions, 2 * units));
    sample->types[sample->input_count] = weft_random_one_in(random, 2) ? WEFT_I32 : WEFT_I64;
    add_optional_input(random, sample, WEFT_SHAPE(form.batch));
    for (int state = 0; state < (cell == WEFT_LSTM_CELL ? 2 : 1); state++)
        add_optional_input(random, sample,
                           is_batch_first ? WEFT_SHAPE(form.batch, form.directions, form.hidden)
                                          : WEFT_SHAPE(form.directions, form.batch, form.hidden));
    if (cell == WEFT_LSTM_CELL)
        add_optional_input(random, sample, WEFT_SHAPE(form.directions, 3 * form.hidden));
}

void weft_sample_lstm(weft_random *random, weft_sample *sample) {
    sample_layer(random, WEFT_LSTM_CELL, sample);
    weft_sample_add_integer(sample, "input_forget", weft_random_one_in(random, 4));
}

void weft_sample_gru(weft_random *random, weft_sample *sample) {
    sample_layer(random, WEFT_GRU_CELL, sample);
    weft_sample_add_integer(sample, "linear_before_reset", weft_random_one_in(random, 2));
}

void weft_sample_rnn(weft_random *random, weft_sample *sample) {
    sample_layer(random, WEFT_RNN_CELL, sample);
}
