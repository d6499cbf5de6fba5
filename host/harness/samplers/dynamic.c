/* Draws random input shapes and parameters (a weft_sample) for the ops that quantize by a tensor's
 * scale, and for the dynamic products. */
#include "base/product_inputs.h"
#include "harness/samplers/draw.h"

/* The limits are mostly single numbers, as dynamic_quantize has them. */
void weft_sample_between(weft_random *random, weft_sample *sample) {
    weft_sample_binary(random, sample);
    if (!weft_random_one_in(random, 3))
        sample->shapes[1] = WEFT_SCALAR;
    weft_sample_add_input(sample, sample->shapes[1]);
}

void weft_sample_fake_quantize(weft_random *random, weft_sample *sample) {
    weft_sample_binary(random, sample);
    if (weft_random_one_in(random, 4))
        return;
    weft_sample_add_integer(sample, "min", weft_random_between(random, -4, 0));
    weft_sample_add_integer(sample, "max", weft_random_between(random, 0, 4));
}

/* Turns an ordinary product's sample, with that many output channels, into a dynamic one's. */
static void make_dynamic(weft_random *random, int64_t outputs, weft_sample *sample) {
    sample->input_count = BIAS;
    weft_sample_add_input(sample, WEFT_SHAPE(outputs));
    weft_sample_add_input(sample, WEFT_SHAPE(outputs));
    weft_sample_add_input(sample, WEFT_SHAPE(2));
    sample->types[X] = weft_random_one_in(random, 4) ? WEFT_I8 : WEFT_U8;
    sample->types[BIAS] = sample->types[SCALES] = sample->types[RANGE] = WEFT_F32;
}

void weft_sample_dynamic_matmul(weft_random *random, weft_sample *sample) {
    weft_sample_matmul(random, sample);
    const weft_shape *b = &sample->shapes[WEIGHTS];
    make_dynamic(random, b->rank > 1 ? weft_shape_size_from_end(b, 1) : 1, sample);
}

void weft_sample_dynamic_conv(weft_random *random, weft_sample *sample) {
    weft_sample_conv(random, sample);
    make_dynamic(random, sample->shapes[WEIGHTS].size[0], sample);
}
