/* Draws random input shapes and parameters (a weft_sample) for the ops on weights by blocks, and
 * for fused_linear. */
#include "base/blocks.h"
#include "harness/samplers/draw.h"

static weft_block_format draw_format(weft_random *random, weft_sample *sample) {
    static const int bits[] = {4, 4, 4, 8, 2}, sizes[] = {16, 32, 32, 32, 64, 256, 48, 5};
    weft_block_format format = {
        bits[weft_random_between(random, 0, WEFT_LENGTH(bits) - 1)],
        sizes[weft_random_between(random, 0, WEFT_LENGTH(sizes) - 1)],
        (weft_block_header)weft_random_between(random, WEFT_F32_SCALE, WEFT_F16_PAIR)};
    weft_text_add(&sample->arguments, " bits=%d block=%d header=%s", format.bits, format.size,
                  weft_block_headers[format.header]);
    return format;
}

/* Half of the rows are whole blocks. */
static int64_t draw_length(weft_random *random, int64_t block) {
    int64_t length = weft_random_one_in(random, 30) ? 0 : weft_draw_size(random);
    return weft_random_one_in(random, 2) ? weft_round_up(length, block) : length;
}

static weft_shape draw_rows(weft_random *random, int64_t most, int64_t length) {
    weft_shape shape = weft_draw_shape(random, weft_draw_rank(random, 1) - 1, most);
    weft_draw_emptiness(random, &shape, shape.rank);
    weft_shape_append(&shape, length);
    return shape;
}

void weft_sample_pack_blocks(weft_random *random, weft_sample *sample) {
    weft_block_format format = draw_format(random, sample);
    weft_shape shape = draw_rows(random, 100, draw_length(random, format.size));
    weft_sample_add_input(sample, shape);
    shape.size[shape.rank - 1] = weft_divide_up(shape.size[shape.rank - 1], format.size);
    weft_sample_add_input(sample, shape);
    if (format.header != WEFT_F32_SCALE && !weft_random_one_in(random, 4))
        weft_sample_add_input(sample, shape);
    sample->types[0] = sample->types[2] = weft_random_one_in(random, 3) ? WEFT_I8 : WEFT_U8;
    sample->types[1] =
        format.header == WEFT_F16_PAIR || weft_random_one_in(random, 4) ? WEFT_F16 : WEFT_F32;
    if (sample->types[0] == WEFT_U8 && weft_random_one_in(random, 2))
        sample->types[2] = sample->types[1];
}

void weft_sample_unpack_blocks(weft_random *random, weft_sample *sample) {
    weft_block_format format = draw_format(random, sample);
    int64_t length = draw_length(random, format.size);
    weft_sample_add_input(sample, draw_rows(random, 100, weft_block_row_words(format, length)));
    sample->types[0] = WEFT_I32;
    weft_sample_add_integer(sample, "length", length);
}

/* Adds the inputs, for rows of w that have `row_length` elements. The fast kernels take a gate only
 * if its outputs fill whole vectors. */
static void add_fused_inputs(weft_random *random, int64_t depth, int64_t row_length,
                             weft_sample *sample) {
    int64_t outputs = weft_draw_size(random);
    if (weft_random_one_in(random, 3)) {
        outputs = 2 * weft_round_up(outputs, weft_random_one_in(random, 4) ? 1 : 16);
        weft_text_add(&sample->arguments, " gate=%s",
                      weft_gates[weft_random_between(random, WEFT_SWIGLU, WEFT_REGLU)]);
    }
    weft_sample_add_input(sample, draw_rows(random, weft_random_one_in(random, 2) ? 2 : 70, depth));
    weft_sample_add_input(sample, WEFT_SHAPE(outputs, row_length));
    if (weft_random_one_in(random, 4))
        return;
    weft_sample_add_input(sample,
                          weft_random_one_in(random, 4) ? WEFT_SCALAR : WEFT_SHAPE(outputs));
    if (weft_random_one_in(random, 2))
        return;
    weft_sample_add_input(sample,
                          weft_random_one_in(random, 6) ? WEFT_SHAPE(1) : WEFT_SHAPE(depth));
    if (weft_random_one_in(random, 2))
        weft_text_add(&sample->arguments, " eps=0.5");
}

void weft_sample_fused_linear(weft_random *random, weft_sample *sample) {
    int64_t depth = draw_length(random, 8);
    add_fused_inputs(random, depth, depth, sample);
}

void weft_sample_block_linear(weft_random *random, weft_sample *sample) {
    weft_block_format format = draw_format(random, sample);
    int64_t depth = draw_length(random, format.size);
    add_fused_inputs(random, depth, weft_block_row_words(format, depth), sample);
    sample->types[1] = WEFT_I32;
}
