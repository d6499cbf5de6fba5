/* Draws the shape and the parameters (a weft_sample) of the ops that make random numbers. */
#include "harness/samplers/draw.h"

void weft_sample_random(weft_random *random, weft_sample *sample) {
    weft_sample_unary(random, sample);
    for (int index = 0; index < 2; index++)
        if (weft_random_one_in(random, 2))
            weft_text_add(&sample->arguments, " %s=%g", sample->parameters[index].name,
                          (double)weft_random_between(random, -40, 40) / 10);
    weft_sample_add_integer(sample, "seed", weft_random_between(random, 0, INT32_MAX));
    if (weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "draw", weft_random_between(random, 0, INT32_MAX));
}
