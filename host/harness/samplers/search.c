/* Draws random input shapes and parameters (a weft_sample) for the search family's ops. */
#include "harness/samplers/draw.h"

/* Longer than one tile of a sort on a GPU, so that its runs are merged. */
enum { LONG_ROW = 9000 };

/* A shape whose `axis`, which this draws, is sometimes a long row. */
static weft_shape draw_rows(weft_random *random, int *axis) {
    bool is_long = weft_random_one_in(random, 4);
    weft_shape shape = is_long ? weft_draw_shape(random, weft_draw_rank(random, 1), 6)
                               : weft_draw_features(random, 1, WEFT_SAMPLE_ELEMENTS / 8);
    *axis = (int)weft_random_between(random, 0, shape.rank - 1);
    if (is_long)
        shape.size[*axis] = weft_random_between(random, 1, LONG_ROW);
    weft_draw_emptiness(random, &shape, shape.rank);
    return shape;
}

/* A count of up to `most`, which is as often under 10 as not. */
static int64_t draw_count(weft_random *random, int64_t most) {
    return weft_random_between(random, weft_min(most, 1),
                               weft_random_one_in(random, 2) ? weft_min(most, 9) : most);
}

/* Adds x, its axis, and sometimes the flag that reverses the order. Returns the axis's size. */
static int64_t add_rows(weft_random *random, weft_sample *sample, const char *reversal) {
    int axis;
    weft_shape shape = draw_rows(random, &axis);
    weft_sample_add_input(sample, shape);
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, shape.rank));
    if (weft_random_one_in(random, 2))
        weft_text_add(&sample->arguments, " %s", reversal);
    return shape.size[axis];
}

void weft_sample_sort(weft_random *random, weft_sample *sample) {
    add_rows(random, sample, "descending=1");
}

void weft_sample_argsort(weft_random *random, weft_sample *sample) {
    int64_t length = add_rows(random, sample, "descending=1");
    if (!weft_random_one_in(random, 3))
        weft_sample_add_integer(sample, "k", draw_count(random, length));
}

void weft_sample_top_k(weft_random *random, weft_sample *sample) {
    weft_sample_add_integer(sample, "k", draw_count(random, add_rows(random, sample, "largest=0")));
}

void weft_sample_nms(weft_random *random, weft_sample *sample) {
    bool is_long = weft_random_one_in(random, 8);
    int64_t length =
        is_long ? weft_random_between(random, 1, LONG_ROW / 4) : weft_draw_size(random);
    weft_shape boxes = weft_draw_shape(random, weft_draw_rank(random, 2) - 2, is_long ? 1 : 6);
    weft_draw_emptiness(random, &boxes, boxes.rank);
    weft_shape scores = boxes;
    if (!weft_random_one_in(random, 3))
        weft_shape_append(&scores, weft_random_between(random, 1, is_long ? 2 : 9));
    weft_shape_append(&scores, length);
    weft_shape_append(&boxes, length);
    weft_shape_append(&boxes, 4);
    weft_sample_add_input(sample, boxes);
    weft_sample_add_input(sample, scores);
    weft_text_add(&sample->arguments, " iou_threshold=%g",
                  (double)weft_random_between(random, 0, 10) / 10);
    if (weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "score_threshold", weft_random_between(random, -4, 4));
    if (weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "most", draw_count(random, 2 * length));
    if (weft_random_one_in(random, 3))
        weft_sample_add_integer(sample, "centered", 1);
}

/* Few random numbers are zero, so half of the samples are of bool. */
void weft_sample_nonzero(weft_random *random, weft_sample *sample) {
    weft_shape shape = weft_draw_features(random, 1, WEFT_SAMPLE_ELEMENTS / WEFT_MAX_RANK);
    weft_draw_emptiness(random, &shape, shape.rank);
    weft_sample_add_input(sample, shape);
    if (weft_random_one_in(random, 2))
        sample->types[0] = WEFT_BOOL;
}

void weft_sample_compress(weft_random *random, weft_sample *sample) {
    int axis;
    weft_shape shape = draw_rows(random, &axis);
    int64_t length = weft_shape_count(&shape);
    if (!weft_random_one_in(random, 4)) {
        length = shape.size[axis];
        weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, shape.rank));
    }
    if (weft_random_one_in(random, 4))
        length = weft_random_between(random, 1, length + 2);
    weft_sample_add_input(sample, shape);
    weft_sample_add_input(sample, WEFT_SHAPE(length));
    sample->types[1] = WEFT_BOOL;
}
