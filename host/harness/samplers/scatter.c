/* Draws random input shapes and parameters (a weft_sample) for gather_nd and the scatters. */
#include "harness/samplers/draw.h"

enum { X, INDICES, UPDATES };
/* The second is more than one tile of a sort on a GPU, so that its runs are merged. */
enum { FEW_TUPLES = 24, MANY_TUPLES = 5000 };

static weft_shape add_x(weft_random *random, weft_sample *sample, const char *outcome) {
    weft_shape shape = weft_draw_features(random, 1, WEFT_SAMPLE_ELEMENTS / 8);
    weft_draw_emptiness(random, &shape, shape.rank);
    weft_sample_add_input(sample, shape);
    if (weft_shape_count(&shape) == 0 || weft_random_one_in(random, 2))
        weft_text_add(&sample->arguments, " outside=%s", outcome);
    if (weft_random_one_in(random, 4))
        weft_sample_add_integer(sample, "from_end", 0);
    sample->types[INDICES] = weft_random_one_in(random, 2) ? WEFT_I32 : WEFT_I64;
    return shape;
}

/* How many tuples to draw at most, if each stands for `width` elements. */
static int64_t most_tuples(weft_random *random, int64_t width) {
    return weft_clamp(WEFT_SAMPLE_ELEMENTS / weft_max(width, 1), 1,
                      weft_random_one_in(random, 4) ? MANY_TUPLES : FEW_TUPLES);
}

/* Adds the indices, and returns the shape of what they pick from x. */
static weft_shape add_tuples(weft_random *random, weft_sample *sample, weft_shape x, int first) {
    int end = (int)weft_random_between(random, first + 1, x.rank);
    int64_t width = weft_shape_product(&x, 0, first) * weft_shape_product(&x, end, x.rank);
    int rank =
        (int)weft_random_between(random, 0, weft_min(2, end - first - 1 + WEFT_MAX_RANK - x.rank));
    weft_shape own = weft_draw_shape(random, rank, most_tuples(random, width)), picked = x;
    picked.rank = first;
    for (int axis = 0; axis < rank; axis++)
        weft_shape_append(&picked, own.size[axis]);
    weft_shape indices = picked;
    weft_shape_append(&indices, end - first);
    weft_sample_add_input(sample, indices);
    for (int axis = end; axis < x.rank; axis++)
        weft_shape_append(&picked, x.size[axis]);
    return picked;
}

static void add_updates(weft_random *random, weft_sample *sample, weft_shape shape) {
    static const char *const reductions[] = {"add", "add", "mul", "max", "min"};
    weft_sample_add_input(sample, shape);
    if (!weft_random_one_in(random, 3))
        weft_text_add(&sample->arguments, " reduction=%s",
                      reductions[weft_random_between(random, 0, WEFT_LENGTH(reductions) - 1)]);
}

void weft_sample_gather_nd(weft_random *random, weft_sample *sample) {
    weft_shape x = add_x(random, sample, "zero");
    int first = weft_random_one_in(random, 2) ? 0 : (int)weft_random_between(random, 0, x.rank - 1);
    if (first > 0)
        weft_sample_add_integer(sample, "batch_axes", first);
    add_tuples(random, sample, x, first);
}

void weft_sample_scatter_nd(weft_random *random, weft_sample *sample) {
    weft_shape x = add_x(random, sample, "skip");
    add_updates(random, sample, add_tuples(random, sample, x, 0));
}

void weft_sample_scatter_elements(weft_random *random, weft_sample *sample) {
    weft_shape indices = add_x(random, sample, "skip");
    int axis = (int)weft_random_between(random, 0, indices.rank - 1);
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, indices.rank));
    for (int other = 0; other < indices.rank; other++)
        if (other == axis || (indices.size[other] > 1 && weft_random_one_in(random, 4)))
            indices.size[other] =
                other == axis ? 1 : weft_random_between(random, 1, indices.size[other]);
    indices.size[axis] =
        weft_random_between(random, 1, most_tuples(random, 4 * weft_shape_count(&indices)));
    weft_sample_add_input(sample, indices);
    add_updates(random, sample, indices);
}

void weft_sample_tensor_scatter(weft_random *random, weft_sample *sample) {
    static const char *const outcomes[] = {"error", "skip", "wrap"};
    weft_shape shape = weft_draw_features(random, 1, WEFT_SAMPLE_ELEMENTS / 8);
    weft_draw_emptiness(random, &shape, shape.rank);
    int axis = (int)weft_random_between(random, 0, shape.rank - 1);
    weft_sample_add_input(sample, shape);
    weft_sample_add_input(sample, axis == 0 || weft_random_one_in(random, 4)
                                      ? WEFT_SCALAR
                                      : WEFT_SHAPE(shape.size[0]));
    shape.size[axis] = weft_random_between(
        random, weft_min(shape.size[axis], !weft_random_one_in(random, 8)), shape.size[axis]);
    weft_sample_add_input(sample, shape);
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, shape.rank));
    weft_text_add(&sample->arguments, " outside=%s",
                  outcomes[weft_random_between(random, 0, WEFT_LENGTH(outcomes) - 1)]);
    sample->types[INDICES] = weft_random_one_in(random, 2) ? WEFT_I32 : WEFT_I64;
}
