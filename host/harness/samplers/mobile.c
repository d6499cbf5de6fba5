/* Draws random input shapes and parameters (a weft_sample) for separable_conv2d and
 * squeeze_excite. */
#include "base/mobile_blocks.h"
#include "harness/samplers/draw.h"

/* The variants for GPUs take channels four at a time, as real models have them. */
static int64_t draw_channels(weft_random *random, bool in_fours) {
    return in_fours ? 4 * weft_random_between(random, 1, 8) : weft_draw_size(random) % 70 + 1;
}

static void add_activation(weft_random *random, const char *name, weft_inner_choice last,
                           weft_sample *sample) {
    weft_text_add(&sample->arguments, " %s=%s", name,
                  weft_inner_choices[weft_random_between(random, 0, last)]);
}

void weft_sample_separable(weft_random *random, weft_sample *sample) {
    bool in_fours = weft_random_one_in(random, 2), is_quantized = weft_random_one_in(random, 2);
    int64_t channels = draw_channels(random, in_fours), columns = draw_channels(random, in_fours);
    int64_t taps[2], stride[2], dilation[2], padding[4];
    weft_draw_pair(random, 5, taps);
    weft_draw_pair(random, weft_random_one_in(random, 2) ? 1 : 3, stride);
    weft_draw_pair(random, weft_random_one_in(random, 3) ? 3 : 1, dilation);
    weft_shape pixels = weft_draw_shape(random, 3, 1500);
    weft_draw_emptiness(random, &pixels, 1);
    for (int side = 0; side < 4; side++)
        padding[side] = weft_random_between(random, 0, 2);
    for (int side = 0; side < 2; side++)
        pixels.size[1 + side] =
            weft_max(pixels.size[1 + side], (taps[side] - 1) * dilation[side] + 1);
    weft_sample_add_input(sample,
                          WEFT_SHAPE(pixels.size[0], channels, pixels.size[1], pixels.size[2]));
    weft_sample_add_input(sample, WEFT_SHAPE(columns, channels, 1, 1));
    weft_sample_add_input(sample, WEFT_SHAPE(columns + channels));
    weft_sample_add_input(sample, WEFT_SHAPE(taps[0], taps[1], channels));
    if (is_quantized && weft_random_one_in(random, 2))
        weft_sample_add_input(sample, WEFT_SHAPE(columns + channels));
    sample->types[SEPARABLE_BIAS] = is_quantized ? WEFT_I32 : WEFT_F32;
    sample->types[is_quantized ? SEPARABLE_SCALES : SEPARABLE_FILTERS] = WEFT_F32;
    weft_sample_add_pair(sample, "stride", stride);
    weft_sample_add_list(sample, "padding", padding, 4);
    weft_sample_add_pair(sample, "dilation", dilation);
    add_activation(random, "activation", is_quantized ? WEFT_INNER_RELU6 : WEFT_INNER_HARDSIGMOID,
                   sample);
    if (is_quantized)
        weft_text_add(&sample->arguments, " quantization=0.4,%d rounding=%s",
                      (int)weft_random_between(random, 0, 100),
                      weft_random_one_in(random, 2) ? "once" : "twice");
}

void weft_sample_squeeze_excite(weft_random *random, weft_sample *sample) {
    weft_shape x = weft_draw_shape(random, 4, WEFT_SAMPLE_ELEMENTS / 4);
    if (weft_random_one_in(random, 2))
        x.size[1] = weft_round_up(x.size[1], 4);
    weft_draw_emptiness(random, &x, 4);
    int64_t units = weft_draw_size(random);
    weft_sample_add_input(sample, x);
    weft_sample_add_input(sample, WEFT_SHAPE(x.size[1], units));
    weft_sample_add_input(sample, WEFT_SHAPE(units));
    weft_sample_add_input(sample, WEFT_SHAPE(units, x.size[1]));
    weft_sample_add_input(sample, WEFT_SHAPE(x.size[1]));
    add_activation(random, "activation", WEFT_INNER_HARDSIGMOID, sample);
    add_activation(random, "gate", WEFT_INNER_HARDSIGMOID, sample);
    if (weft_random_one_in(random, 2))
        weft_text_add(&sample->arguments, " slope=0.2 offset=0.25");
}
