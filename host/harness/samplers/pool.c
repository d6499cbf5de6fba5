/* Draws random input shapes and parameters (a weft_sample) for the pools. */
#include "harness/samplers/draw.h"

static weft_shape draw_planes(weft_random *random) {
    int rank = weft_draw_rank(random, 2);
    weft_shape shape = weft_draw_shape(random, rank, WEFT_SAMPLE_ELEMENTS / 2);
    weft_draw_emptiness(random, &shape, rank - 2);
    return shape;
}

static int64_t draw_adaptive_size(weft_random *random, int64_t input_size) {
    switch (weft_random_between(random, 0, 5)) {
    case 0: return 1;
    case 1: return weft_random_between(random, input_size, 2 * input_size + 1);
    case 2: return weft_random_between(random, 1, input_size);
    case 3: return weft_divide_up(input_size, weft_random_between(random, 2, 4));
    default: return weft_random_between(random, 1, weft_min(2 * input_size, 7));
    }
}

void weft_sample_adaptive_pool(weft_random *random, weft_sample *sample) {
    weft_shape shape = draw_planes(random);
    int64_t size[2];
    for (int which = 0; which < 2; which++)
        size[which] = draw_adaptive_size(random, shape.size[shape.rank - 2 + which]);
    weft_sample_add_input(sample, shape);
    weft_sample_add_pair(sample, "size", size);
}

/* Draws the input and the parameters that the sliding pools share. `extent` is the size of the
 * dilated window, and the input is enlarged where that would not fit it once. */
static void sample_windows(weft_random *random, weft_sample *sample, const int64_t *dilation) {
    weft_shape shape = draw_planes(random);
    int64_t kernel[2], stride[2], padding[4];
    weft_draw_pair(random, weft_random_one_in(random, 4) ? 7 : 3, kernel);
    weft_draw_pair(random, 3, stride);
    bool is_padded = !weft_random_one_in(random, 3), is_uneven = weft_random_one_in(random, 2);
    for (int which = 0; which < 2; which++) {
        int64_t extent = (kernel[which] - 1) * dilation[which] + 1,
                most = is_padded ? extent / 2 : 0;
        padding[which] = weft_random_between(random, 0, most);
        padding[which + 2] = is_uneven ? weft_random_between(random, 0, most) : padding[which];
        int64_t *size = &shape.size[shape.rank - 2 + which];
        *size = weft_max(*size, extent - padding[which] - padding[which + 2]);
    }
    weft_sample_add_input(sample, shape);
    weft_sample_add_pair(sample, "kernel", kernel);
    if (!weft_random_one_in(random, 4))
        weft_sample_add_pair(sample, "stride", stride);
    if (is_padded)
        weft_sample_add_list(sample, "padding", padding, is_uneven ? 4 : 2);
    if (weft_random_one_in(random, 3))
        weft_sample_add_integer(sample, "ceil_mode", 1);
}

void weft_sample_avg_pool(weft_random *random, weft_sample *sample) {
    sample_windows(random, sample, (const int64_t[]){1, 1});
    if (weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "count_include_pad", 0);
}

void weft_sample_max_pool(weft_random *random, weft_sample *sample) {
    int64_t dilation[2];
    weft_draw_pair(random, weft_random_one_in(random, 3) ? 3 : 1, dilation);
    sample_windows(random, sample, dilation);
    if (dilation[0] * dilation[1] > 1)
        weft_sample_add_pair(sample, "dilation", dilation);
}
