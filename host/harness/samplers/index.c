/* Draws random input shapes and parameters (a weft_sample) for the ops that take indices. */
#include "base/integers.h"
#include "harness/samplers/draw.h"

enum { MOST_INDICES = 24 };

/* Adds the tensor that is indexed, and the parameters. Returns the indexed axis. */
static int add_indexed_input(weft_random *random, weft_sample *sample) {
    weft_shape shape = weft_draw_features(random, 1, WEFT_SAMPLE_ELEMENTS / 8);
    weft_draw_emptiness(random, &shape, shape.rank);
    int axis = (int)weft_random_between(random, 0, shape.rank - 1);
    weft_sample_add_input(sample, shape);
    weft_sample_add_integer(sample, "axis", weft_draw_signed_axis(random, axis, shape.rank));
    if (shape.size[axis] == 0 || weft_random_one_in(random, 2))
        weft_text_add(&sample->arguments, " outside=zero");
    if (weft_random_one_in(random, 4))
        weft_sample_add_integer(sample, "from_end", 0);
    static const weft_type types[] = {WEFT_I32, WEFT_I32, WEFT_I64, WEFT_I64,
                                      WEFT_I64, WEFT_I16, WEFT_U32, WEFT_U64};
    sample->types[1] = types[weft_random_between(random, 0, WEFT_LENGTH(types) - 1)];
    return axis;
}

void weft_sample_gather(weft_random *random, weft_sample *sample) {
    add_indexed_input(random, sample);
    /* The indices' axes replace one of the input's, and the result's rank must stay within the
     * limit. */
    int rank = (int)weft_random_between(random, 0,
                                        weft_min(3, WEFT_MAX_RANK + 1 - sample->shapes[0].rank));
    weft_sample_add_input(sample, weft_draw_shape(random, rank, MOST_INDICES));
}

void weft_sample_gather_elements(weft_random *random, weft_sample *sample) {
    int axis = add_indexed_input(random, sample);
    weft_shape indices = sample->shapes[0];
    for (int other_axis = 0; other_axis < indices.rank; other_axis++)
        if (indices.size[other_axis] > 1 && weft_random_one_in(random, 4))
            indices.size[other_axis] = weft_random_between(random, 1, indices.size[other_axis]);
    indices.size[axis] = weft_random_between(random, 1, MOST_INDICES);
    weft_sample_add_input(sample, indices);
}
