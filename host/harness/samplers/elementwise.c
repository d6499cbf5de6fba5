/* Draws random input shapes and parameters (a weft_sample) for the elementwise ops. */
#include "harness/samplers/draw.h"

static weft_shape draw_any_shape(weft_random *random, int lowest_rank) {
    int rank = weft_draw_rank(random, lowest_rank);
    weft_shape shape = weft_draw_shape(random, rank, WEFT_SAMPLE_ELEMENTS);
    weft_draw_emptiness(random, &shape, rank);
    return shape;
}

void weft_sample_unary(weft_random *random, weft_sample *sample) {
    weft_sample_add_input(sample, draw_any_shape(random, 0));
}

/* The limits are whole numbers, so that they suit integer inputs too. */
void weft_sample_clip(weft_random *random, weft_sample *sample) {
    weft_sample_unary(random, sample);
    int64_t min = weft_random_between(random, -2, 1);
    if (!weft_random_one_in(random, 4))
        weft_sample_add_integer(sample, "min", min);
    if (!weft_random_one_in(random, 4))
        weft_sample_add_integer(sample, "max", min + weft_random_between(random, 1, 6));
}

/* For a unary op whose first parameter is a factor, such as leaky_relu. */
void weft_sample_with_factor(weft_random *random, weft_sample *sample) {
    weft_sample_unary(random, sample);
    if (!weft_random_one_in(random, 4))
        weft_text_add(&sample->arguments, " %s=%g", sample->parameters[0].name,
                      (double)weft_random_between(random, -5, 20) / 10);
}

static weft_shape without_leading_axes(const weft_shape *shape, int count) {
    weft_shape rest = {0};
    for (int axis = count; axis < shape->rank; axis++)
        weft_shape_append(&rest, shape->size[axis]);
    return rest;
}

/* A shape that broadcasts to `whole`. */
static weft_shape draw_broadcastable(weft_random *random, const weft_shape *whole) {
    weft_shape part = *whole;
    bool is_gate = weft_random_one_in(random, 3); /* N,C,1,1, as in squeeze-and-excitation */
    for (int axis = 0; axis < part.rank; axis++)
        if (is_gate ? axis >= 2 : weft_random_one_in(random, 2))
            part.size[axis] = 1;
    if (!weft_random_one_in(random, 3))
        return part;
    return without_leading_axes(&part, (int)weft_random_between(random, 0, part.rank));
}

void weft_sample_binary(weft_random *random, weft_sample *sample) {
    weft_shape whole = draw_any_shape(random, 0);
    weft_sample_add_input(sample, weft_random_one_in(random, 3) ? draw_broadcastable(random, &whole)
                                                                : whole);
    weft_sample_add_input(sample, weft_random_one_in(random, 2) ? draw_broadcastable(random, &whole)
                                                                : whole);
}

void weft_sample_prelu(weft_random *random, weft_sample *sample) {
    weft_shape whole = draw_any_shape(random, 0), weights = draw_broadcastable(random, &whole);
    /* Weights with one axis go by channel, and do not broadcast along the last axis. */
    if (whole.rank > 1 && (weights.rank == 1 || weft_random_one_in(random, 2)))
        weights = WEFT_SHAPE(weft_random_one_in(random, 6) ? 1 : whole.size[1]);
    weft_sample_add_input(sample, whole);
    weft_sample_add_input(sample, weights);
}

/* For quantize_by and dequantize_by, whose second input holds the scales. */
void weft_sample_scaled(weft_random *random, weft_sample *sample) {
    weft_sample_binary(random, sample);
    sample->types[1] = WEFT_F32;
}

void weft_sample_where(weft_random *random, weft_sample *sample) {
    weft_shape whole = draw_any_shape(random, 0);
    for (int input = 0; input < 3; input++)
        weft_sample_add_input(
            sample, weft_random_one_in(random, 3) ? draw_broadcastable(random, &whole) : whole);
    sample->types[0] = WEFT_BOOL;
}

void weft_sample_expand(weft_random *random, weft_sample *sample) {
    weft_shape whole = draw_any_shape(random, 0);
    weft_sample_add_input(sample, draw_broadcastable(random, &whole));
    weft_shape wanted = weft_random_one_in(random, 4) ? draw_broadcastable(random, &whole) : whole;
    weft_sample_add_list(sample, "shape", wanted.size, wanted.rank);
}

void weft_sample_batch_norm(weft_random *random, weft_sample *sample) {
    weft_shape shape = draw_any_shape(random, 2);
    weft_sample_add_input(sample, shape);
    for (int64_t count = weft_random_between(random, 2, 4); count > 0; count--)
        weft_sample_add_input(sample, WEFT_SHAPE(shape.size[1]));
    if (weft_random_one_in(random, 2))
        weft_text_add(&sample->arguments, " eps=%s",
                      weft_random_one_in(random, 2) ? "0.001" : "0.5");
}
