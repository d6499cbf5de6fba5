/* Draws random input shapes and parameters (a weft_sample) for softmax and the norms. */
#include "harness/samplers/draw.h"

static weft_shape draw_input(weft_random *random, int lowest_rank) {
    weft_shape shape = weft_draw_features(random, lowest_rank, WEFT_SAMPLE_ELEMENTS);
    weft_draw_emptiness(random, &shape, shape.rank);
    return shape;
}

/* Draws an axis, adds it as a parameter, and returns it. Sometimes it adds none, and returns the
 * default, which is the last. The axis is often the channels or the last, which networks use
 * most. */
static int add_axis(weft_random *random, weft_sample *sample, int rank) {
    int last = (int)weft_max(rank - 1, 0);
    if (weft_random_one_in(random, 4))
        return last;
    int axis = (int)(weft_random_one_in(random, 3) ? weft_min(1, last)
                                                   : weft_random_between(random, 0, last));
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, rank));
    return axis;
}

/* Adds up to `most` of the optional weight and bias, and sometimes an eps. */
static void add_weights(weft_random *random, weft_sample *sample, weft_shape shape, int most) {
    for (int64_t count = weft_min(weft_random_between(random, 0, 3), most); count > 0; count--)
        weft_sample_add_input(sample, shape);
    if (weft_random_one_in(random, 2))
        weft_text_add(&sample->arguments, " eps=%s",
                      weft_random_one_in(random, 2) ? "0.001" : "0.5");
}

void weft_sample_softmax(weft_random *random, weft_sample *sample) {
    weft_sample_add_input(sample, draw_input(random, 0));
    add_axis(random, sample, sample->shapes[0].rank);
}

static void sample_over_last_axes(weft_random *random, weft_sample *sample, bool has_residual,
                                  int most_weights) {
    weft_shape shape = draw_input(random, 1), residual = shape, normalized = {0};
    weft_sample_add_input(sample, shape);
    if (has_residual && weft_random_one_in(random, 3))
        residual.size[weft_random_between(random, 0, shape.rank - 1)] = 1;
    if (has_residual)
        weft_sample_add_input(sample, residual);
    for (int axis = add_axis(random, sample, shape.rank); axis < shape.rank; axis++)
        weft_shape_append(&normalized, shape.size[axis]);
    add_weights(random, sample, normalized, most_weights);
}

void weft_sample_layer_norm(weft_random *random, weft_sample *sample) {
    sample_over_last_axes(random, sample, false, 2);
}

void weft_sample_rms_norm(weft_random *random, weft_sample *sample) {
    sample_over_last_axes(random, sample, false, 1);
}

void weft_sample_add_layer_norm(weft_random *random, weft_sample *sample) {
    sample_over_last_axes(random, sample, true, 2);
}

void weft_sample_add_rms_norm(weft_random *random, weft_sample *sample) {
    sample_over_last_axes(random, sample, true, 1);
}

void weft_sample_group_norm(weft_random *random, weft_sample *sample) {
    weft_shape shape = draw_input(random, 2);
    int64_t groups = weft_random_between(random, 1, weft_max(shape.size[1], 1));
    if (weft_random_one_in(random, 4))
        groups = weft_max(shape.size[1], 1);
    while (shape.size[1] % groups != 0)
        groups--;
    weft_sample_add_input(sample, shape);
    weft_sample_add_integer(sample, "groups", groups);
    add_weights(random, sample, WEFT_SHAPE(shape.size[1]), 2);
}
