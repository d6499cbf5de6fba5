/* Draws random input shapes and parameters (a weft_sample) for the reductions and scans. A reduced
 * axis never has size 0, since amax refuses that. */
#include "harness/samplers/draw.h"

/* Adds the input, and sometimes keepdims. Bit k of `reduced` says that axis k is reduced, and 0
 * means that all axes are. */
static void add_input(weft_random *random, weft_sample *sample, int rank, unsigned reduced) {
    weft_shape shape = weft_draw_shape(random, rank, WEFT_SAMPLE_ELEMENTS), emptied = shape;
    weft_draw_emptiness(random, &emptied, reduced ? rank : 0);
    for (int axis = 0; axis < rank; axis++)
        if (!(reduced >> axis & 1))
            shape.size[axis] = emptied.size[axis];
    weft_sample_add_input(sample, shape);
    if (weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "keepdims", 1);
}

void weft_sample_reduction(weft_random *random, weft_sample *sample) {
    enum { HEIGHT_AND_WIDTH = 1 << 2 | 1 << 3 };
    int rank = weft_draw_rank(random, 0), axis_count = (int)weft_max(rank, 1);
    unsigned reduced = rank == 4 && weft_random_one_in(random, 3)
                           ? HEIGHT_AND_WIDTH
                           : (unsigned)weft_random_between(random, 0, (1 << axis_count) - 1);
    add_input(random, sample, rank, reduced);
    int order[WEFT_MAX_RANK], count = 0;
    int64_t axes[WEFT_MAX_RANK];
    weft_draw_order(random, order, axis_count);
    for (int turn = 0; turn < axis_count; turn++)
        if (reduced >> order[turn] & 1)
            axes[count++] = weft_draw_signed_axis(random, order[turn], rank);
    weft_sample_add_list(sample, "axes", axes, count);
}

void weft_sample_argmax(weft_random *random, weft_sample *sample) {
    int rank = weft_draw_rank(random, 0);
    int axis = (int)weft_random_between(random, 0, weft_max(rank - 1, 0));
    bool is_flattened = weft_random_one_in(random, 5);
    add_input(random, sample, rank, is_flattened ? 0 : 1U << axis);
    if (!is_flattened)
        weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, rank));
}

void weft_sample_max_with_index(weft_random *random, weft_sample *sample) {
    weft_shape shape = weft_draw_shape(random, weft_draw_rank(random, 1), WEFT_SAMPLE_ELEMENTS);
    int axis = (int)weft_random_between(random, 0, shape.rank - 1);
    int64_t length = shape.size[axis];
    weft_draw_emptiness(random, &shape, shape.rank);
    shape.size[axis] = length;
    weft_sample_add_input(sample, shape);
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, shape.rank));
}

void weft_sample_scan(weft_random *random, weft_sample *sample) {
    weft_shape shape = weft_draw_features(random, 0, WEFT_SAMPLE_ELEMENTS);
    weft_draw_emptiness(random, &shape, shape.rank);
    weft_sample_add_input(sample, shape);
    int axis = (int)weft_random_between(random, 0, weft_max(shape.rank - 1, 0));
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, shape.rank));
    if (weft_random_one_in(random, 3))
        weft_sample_add_integer(sample, "exclusive", 1);
    if (weft_random_one_in(random, 3))
        weft_sample_add_integer(sample, "reverse", 1);
}

void weft_sample_sum_to_shape(weft_random *random, weft_sample *sample) {
    weft_shape shape = weft_draw_features(random, 0, WEFT_SAMPLE_ELEMENTS);
    weft_draw_emptiness(random, &shape, shape.rank);
    weft_sample_add_input(sample, shape);
    bool is_gate = weft_random_one_in(random, 3); /* N,C,1,1, as in squeeze-and-excitation */
    for (int axis = 0; axis < shape.rank; axis++)
        if (is_gate ? axis >= 2 : weft_random_one_in(random, 2))
            shape.size[axis] = 1;
    /* The wanted shape may also lack some of the leading axes. */
    int dropped =
        weft_random_one_in(random, 3) ? (int)weft_random_between(random, 0, shape.rank) : 0;
    weft_sample_add_list(sample, "shape", shape.size + dropped, shape.rank - dropped);
}
