/* Samples of linear. */
#include "samples/draw.h"

void weft_sample_linear(weft_random *random, weft_sample *sample) {
    int leading_axes = weft_random_one_in(random, 2) ? 1 : weft_draw_rank(random, 1) - 1;
    weft_shape weight = weft_draw_shape(random, 2, WEFT_SAMPLE_ELEMENTS);
    int64_t most_rows = WEFT_SAMPLE_ELEMENTS / weft_max(weight.size[0], weight.size[1]);
    weft_shape x = weft_draw_shape(random, leading_axes, weft_min(most_rows, 300));
    weft_draw_emptiness(random, &weight, 2);
    weft_draw_emptiness(random, &x, leading_axes);
    weft_shape_append(&x, weight.size[1]);
    weft_sample_add_input(sample, x);
    weft_sample_add_input(sample, weight);
    if (!weft_random_one_in(random, 3))
        weft_sample_add_input(sample, WEFT_SHAPE(weight.size[0]));
}
