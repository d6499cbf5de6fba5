/* Draws random input shapes and parameters (a weft_sample) for the pools. */
#include "harness/samplers/draw.h"

static weft_shape draw_input(weft_random *random, int sides) {
    int rank = weft_draw_spatial_rank(random, sides);
    weft_shape shape = weft_draw_shape(random, rank, WEFT_SAMPLE_ELEMENTS / 2);
    weft_draw_emptiness(random, &shape, rank - sides);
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
    int sides = weft_sample_spatial_axes(sample);
    weft_shape shape = draw_input(random, sides);
    int64_t size[3];
    for (int which = 0; which < sides; which++)
        size[which] = draw_adaptive_size(random, shape.size[shape.rank - sides + which]);
    weft_sample_add_input(sample, shape);
    weft_sample_add_by_axis(sample, "size", size);
}

/* Draws the input and the parameters that the sliding pools share. `extent` is the size of the
 * dilated window, and the input is enlarged where that would not fit it once. Its leading axes
 * then shrink, if it has become too large. */
static void sample_windows(weft_random *random, weft_sample *sample, const int64_t *dilation) {
    int sides = weft_sample_spatial_axes(sample);
    weft_shape shape = draw_input(random, sides);
    int64_t kernel[3], stride[3], padding[6];
    weft_draw_numbers(random, weft_random_one_in(random, 4) ? 7 : 3, kernel, sides);
    weft_draw_numbers(random, 3, stride, sides);
    bool is_padded = !weft_random_one_in(random, 3), is_uneven = weft_random_one_in(random, 2);
    for (int which = 0; which < sides; which++) {
        int64_t extent = (kernel[which] - 1) * dilation[which] + 1,
                most = is_padded ? extent / 2 : 0;
        padding[which] = weft_random_between(random, 0, most);
        padding[which + sides] = is_uneven ? weft_random_between(random, 0, most) : padding[which];
        int64_t *size = &shape.size[shape.rank - sides + which];
        *size = weft_max(*size, extent - padding[which] - padding[which + sides]);
    }
    for (int axis = 0; axis < shape.rank - sides; axis++)
        while (shape.size[axis] > 1 && weft_shape_count(&shape) > WEFT_SAMPLE_ELEMENTS)
            shape.size[axis] /= 2;
    weft_sample_add_input(sample, shape);
    weft_sample_add_by_axis(sample, "kernel", kernel);
    if (!weft_random_one_in(random, 4))
        weft_sample_add_by_axis(sample, "stride", stride);
    if (is_padded)
        weft_sample_add_list(sample, "padding", padding, is_uneven ? 2 * sides : sides);
    if (weft_random_one_in(random, 3))
        weft_sample_add_integer(sample, "ceil_mode", 1);
}

void weft_sample_avg_pool(weft_random *random, weft_sample *sample) {
    sample_windows(random, sample, (const int64_t[]){1, 1, 1});
    if (weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "count_include_pad", 0);
}

void weft_sample_max_pool(weft_random *random, weft_sample *sample) {
    int64_t dilation[] = {1, 1, 1};
    weft_draw_numbers(random, weft_random_one_in(random, 3) ? 3 : 1, dilation,
                      weft_sample_spatial_axes(sample));
    sample_windows(random, sample, dilation);
    if (dilation[0] * dilation[1] * dilation[2] > 1)
        weft_sample_add_by_axis(sample, "dilation", dilation);
}
