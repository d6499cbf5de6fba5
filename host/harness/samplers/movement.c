/* Draws random input shapes and parameters (a weft_sample) for the ops that move elements between
 * channels, space and the batch. */
#include "harness/samplers/draw.h"

/* For an op that moves blocks of factor by factor pixels out of the channels (`to_space`) or into
 * them. `name` is its parameter for the factor. C gets the factor twice, or else H and W once
 * each. */
static void sample_depth(weft_random *random, weft_sample *sample, const char *name,
                         bool to_space) {
    int64_t factor = weft_random_one_in(random, 3) ? 2 : weft_random_between(random, 1, 5);
    int rank = weft_draw_rank(random, 3);
    weft_shape shape = weft_draw_shape(random, rank, WEFT_SAMPLE_ELEMENTS / (factor * factor));
    weft_draw_emptiness(random, &shape, rank);
    shape.size[to_space ? rank - 3 : rank - 2] *= factor;
    shape.size[to_space ? rank - 3 : rank - 1] *= factor;
    weft_sample_add_input(sample, shape);
    weft_sample_add_integer(sample, name, factor);
}

static void add_mode(weft_random *random, weft_sample *sample) {
    weft_text_add(&sample->arguments, " mode=%s", weft_random_one_in(random, 2) ? "dcr" : "crd");
}

void weft_sample_pixel_shuffle(weft_random *random, weft_sample *sample) {
    sample_depth(random, sample, "factor", true);
}

void weft_sample_pixel_unshuffle(weft_random *random, weft_sample *sample) {
    sample_depth(random, sample, "factor", false);
}

void weft_sample_depth_to_space(weft_random *random, weft_sample *sample) {
    sample_depth(random, sample, "block", true);
    add_mode(random, sample);
}

void weft_sample_space_to_depth(weft_random *random, weft_sample *sample) {
    sample_depth(random, sample, "block", false);
    add_mode(random, sample);
}

enum { MOST_BLOCKED_AXES = 3 };

/* The shapes on both sides of space_to_batch_nd or batch_to_space_nd, and the op's parameters. The
 * margins are the paddings of the first and the crops of the second. */
typedef struct {
    weft_shape space, batch;
    int first_axis, axis_count;
    int64_t block[MOST_BLOCKED_AXES], margins[2 * MOST_BLOCKED_AXES];
    bool has_margins;
} blocking;

/* Makes one spatial axis a whole number of blocks less its margins, with at least one element. */
static void draw_margins(weft_random *random, blocking *blocks, int which) {
    int64_t *size = &blocks->space.size[blocks->first_axis + which];
    *size *= blocks->block[which];
    for (int side = 0; side < 2 && blocks->has_margins; side++) {
        int64_t margin =
            weft_random_between(random, 0, weft_min(blocks->block[which] + 1, *size - 1));
        blocks->margins[2 * which + side] = margin;
        *size -= margin;
    }
}

static blocking draw_blocking(weft_random *random) {
    blocking blocks = {.has_margins = !weft_random_one_in(random, 4)};
    blocks.axis_count =
        weft_random_one_in(random, 2) ? 2 : (int)weft_random_between(random, 1, MOST_BLOCKED_AXES);
    int rank = weft_draw_rank(random, 1 + blocks.axis_count);
    blocks.first_axis = (int)weft_random_between(random, 1, rank - blocks.axis_count);
    int64_t block_elements = 1;
    for (int which = 0; which < blocks.axis_count; which++)
        block_elements *= blocks.block[which] = weft_random_between(random, 1, 5);
    blocks.space = weft_draw_shape(random, rank, WEFT_SAMPLE_ELEMENTS / block_elements);
    weft_draw_emptiness(random, &blocks.space, blocks.first_axis);
    blocks.batch = blocks.space;
    blocks.batch.size[0] *= block_elements;
    for (int which = 0; which < blocks.axis_count; which++)
        draw_margins(random, &blocks, which);
    return blocks;
}

static void add_blocking(weft_sample *sample, const blocking *blocks, const char *margins) {
    weft_sample_add_list(sample, "block", blocks->block, blocks->axis_count);
    if (blocks->has_margins)
        weft_sample_add_list(sample, margins, blocks->margins, 2 * blocks->axis_count);
    if (blocks->first_axis != 1)
        weft_sample_add_integer(sample, "axis", blocks->first_axis);
}

void weft_sample_space_to_batch(weft_random *random, weft_sample *sample) {
    blocking blocks = draw_blocking(random);
    weft_sample_add_input(sample, blocks.space);
    add_blocking(sample, &blocks, "paddings");
    /* Every type can store a 1, even bool. */
    if (blocks.has_margins && weft_random_one_in(random, 3))
        weft_sample_add_integer(sample, "pad_value", 1);
}

void weft_sample_batch_to_space(weft_random *random, weft_sample *sample) {
    blocking blocks = draw_blocking(random);
    weft_sample_add_input(sample, blocks.batch);
    add_blocking(sample, &blocks, "crops");
}

void weft_sample_channel_shuffle(weft_random *random, weft_sample *sample) {
    int64_t groups = weft_random_between(random, 1, 4);
    weft_shape shape = weft_draw_features(random, 2, WEFT_SAMPLE_ELEMENTS / groups);
    weft_draw_emptiness(random, &shape, shape.rank);
    shape.size[1] *= groups;
    weft_sample_add_input(sample, shape);
    weft_sample_add_integer(sample, "groups", groups);
}
