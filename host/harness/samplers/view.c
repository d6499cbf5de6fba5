/* Draws random input shapes and parameters (a weft_sample) for the view ops. */
#include "harness/samplers/draw.h"

void weft_sample_flatten(weft_random *random, weft_sample *sample) {
    weft_sample_unary(random, sample);
    int rank = sample->shapes[0].rank, last = (int)weft_max(rank - 1, 0);
    int start = (int)weft_random_between(random, 0, last);
    weft_sample_add_integer(sample, "start", weft_draw_signed_axis(random, start, rank));
    if (weft_random_one_in(random, 2)) {
        int end = (int)weft_random_between(random, start, last);
        weft_sample_add_integer(sample, "end", weft_draw_signed_axis(random, end, rank));
    }
}

static int64_t draw_divisor(weft_random *random, int64_t size) {
    int64_t divisor = weft_random_between(random, 1, weft_clamp(size, 1, 32));
    while (size % divisor != 0)
        divisor--;
    return divisor;
}

/* A new shape that splits and merges neighbouring axes, which a view's strides can often
 * express. */
static weft_shape draw_regrouping(weft_random *random, const weft_shape *shape) {
    weft_shape result = {.rank = 1, .size = {1}};
    for (int axis = 0; axis < shape->rank; axis++) {
        /* The factor `joined` of this axis merges into the result's last axis, and the rest starts
         * a new one. */
        int64_t size = shape->size[axis], joined = 1;
        if (axis == 0 || weft_random_one_in(random, 2))
            joined = weft_random_one_in(random, 3) ? draw_divisor(random, size) : size;
        if (result.rank == WEFT_MAX_RANK)
            joined = size;
        result.size[result.rank - 1] *= joined;
        if (joined != size)
            weft_shape_append(&result, size / joined);
    }
    return result;
}

/* A new shape of `count` elements that has no relation to the old axes. */
static weft_shape draw_factors(weft_random *random, int64_t count) {
    weft_shape result = {0};
    for (int rank = weft_draw_rank(random, 1); result.rank < rank - 1;) {
        int64_t size = draw_divisor(random, count);
        weft_shape_append(&result, size);
        count /= size;
    }
    weft_shape_append(&result, count);
    return result;
}

void weft_sample_reshape(weft_random *random, weft_sample *sample) {
    weft_sample_unary(random, sample);
    int64_t count = weft_shape_count(&sample->shapes[0]);
    weft_shape shape = weft_random_one_in(random, 3) ? draw_factors(random, count)
                                                     : draw_regrouping(random, &sample->shapes[0]);
    if (count > 0 && weft_random_one_in(random, 3))
        shape.size[weft_random_between(random, 0, shape.rank - 1)] = -1;
    weft_sample_add_list(sample, "shape", shape.size, shape.rank);
}

void weft_sample_permute(weft_random *random, weft_sample *sample) {
    int rank = weft_draw_rank(random, 1), order[WEFT_MAX_RANK];
    weft_shape shape = weft_draw_shape(random, rank, WEFT_SAMPLE_ELEMENTS);
    weft_draw_emptiness(random, &shape, rank);
    weft_sample_add_input(sample, shape);
    int64_t axes[WEFT_MAX_RANK];
    weft_draw_order(random, order, rank);
    for (int axis = 0; axis < rank; axis++)
        axes[axis] = weft_draw_signed_axis(random, order[axis], rank);
    weft_sample_add_list(sample, "axes", axes, rank);
}

/* A start or a stop of a slice. It is often at a block's edge, where a slice of blocked channels
 * can still be a view. */
static int64_t draw_cut(weft_random *random, int64_t lowest, int64_t size) {
    int64_t cut = weft_random_between(random, weft_min(lowest, size), size);
    int64_t block = (int64_t)4 << weft_random_between(random, 0, 2);
    if (weft_random_one_in(random, 2) && cut - cut % block >= lowest)
        cut -= cut % block;
    return cut;
}

/* Another way to write the same cut, as Python reads it: negative, or past the end of the axis. */
static int64_t draw_equivalent_cut(weft_random *random, int64_t cut, int64_t size) {
    if (!weft_random_one_in(random, 3))
        return cut;
    return cut == size ? size + 5 : cut == 0 ? -size - 5 : cut - size;
}

void weft_sample_slice(weft_random *random, weft_sample *sample) {
    weft_sample_unary(random, sample);
    const weft_shape *shape = &sample->shapes[0];
    int count = shape->rank;
    if (weft_random_one_in(random, 4))
        count = (int)weft_random_between(random, 0, count);
    int64_t starts[WEFT_MAX_RANK], stops[WEFT_MAX_RANK], steps[WEFT_MAX_RANK];
    for (int axis = 0; axis < count; axis++) {
        int64_t size = shape->size[axis], start = 0, stop = size;
        if (weft_random_one_in(random, 2))
            start = draw_cut(random, 0, size / 2);
        if (weft_random_one_in(random, 2))
            stop = draw_cut(random, start + 1, size);
        starts[axis] = draw_equivalent_cut(random, start, size);
        stops[axis] = draw_equivalent_cut(random, stop, size);
        steps[axis] = weft_random_one_in(random, 3) ? weft_random_between(random, 2, 4) : 1;
    }
    weft_sample_add_list(sample, "starts", starts, count);
    weft_sample_add_list(sample, "stops", stops, count);
    if (weft_random_one_in(random, 2))
        weft_sample_add_list(sample, "steps", steps, count);
}
