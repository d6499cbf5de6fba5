/* Draws random input shapes and parameters (a weft_sample) for rotary_embedding. */
#include "harness/samplers/draw.h"

/* A shape that broadcasts to x without its last axis. */
static weft_shape draw_rows(weft_random *random, const weft_shape *x) {
    weft_shape rows = {0};
    for (int axis = (int)weft_random_between(random, 0, x->rank / 2); axis < x->rank - 1; axis++)
        weft_shape_append(&rows, weft_random_one_in(random, 3) ? 1 : x->size[axis]);
    return rows;
}

void weft_sample_rotary_embedding(weft_random *random, weft_sample *sample) {
    /* The variant for GPUs takes pairs four at a time, as real models have them. */
    int64_t unit = weft_random_one_in(random, 3) ? 1 : 4;
    int64_t pairs = unit * weft_random_between(random, 1, 10);
    int64_t rest = weft_random_one_in(random, 3) ? unit * weft_random_between(random, 1, 6) : 0;
    weft_shape x = weft_draw_shape(random, weft_draw_rank(random, 1) - 1, 400);
    weft_draw_emptiness(random, &x, x.rank);
    weft_shape_append(&x, 2 * pairs + rest);
    bool looks_up = weft_random_one_in(random, 2), by_element = weft_random_one_in(random, 3);
    weft_shape table = looks_up ? WEFT_SHAPE(weft_draw_size(random)) : draw_rows(random, &x);
    weft_shape_append(&table, by_element ? 2 * pairs : pairs);
    weft_sample_add_input(sample, x);
    weft_sample_add_input(sample, table);
    weft_sample_add_input(sample, table);
    if (looks_up) {
        sample->types[sample->input_count] = weft_random_one_in(random, 2) ? WEFT_I32 : WEFT_I64;
        weft_sample_add_input(sample, draw_rows(random, &x));
    }
    if (by_element || weft_random_one_in(random, 4))
        weft_sample_add_integer(sample, "width", 2 * pairs);
    if (weft_random_one_in(random, 2))
        weft_sample_add_integer(sample, "interleaved", 1);
}
