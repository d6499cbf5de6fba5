/* Draws random input shapes and parameters (a weft_sample) for attention. */
#include "harness/samplers/draw.h"

/* The general variant computes all of a query's scores for each element of the result, and this
 * limits its multiplications. */
enum { MOST_TERMS = 1 << 24 };

/* The shape, with some axes of size 1 and perhaps without its first axes. The last `kept` stay. */
static weft_shape draw_broadcast(weft_random *random, weft_shape whole, int kept) {
    int first =
        weft_random_one_in(random, 3) ? (int)weft_random_between(random, 0, whole.rank - kept) : 0;
    weft_shape shape = {0};
    for (int axis = first; axis < whole.rank; axis++)
        weft_shape_append(&shape, axis < whole.rank - kept && weft_random_one_in(random, 3)
                                      ? 1
                                      : whole.size[axis]);
    return shape;
}

static weft_shape with_matrix(weft_shape heads, int64_t rows, int64_t columns) {
    weft_shape_append(&heads, rows);
    weft_shape_append(&heads, columns);
    return heads;
}

static void draw_parameters(weft_random *random, weft_sample *sample, int64_t keys) {
    if (weft_random_one_in(random, 2))
        weft_text_add(&sample->arguments, " scale=%s",
                      weft_random_one_in(random, 4) ? "-0.5" : "0.03");
    if (weft_random_one_in(random, 6))
        weft_sample_add_integer(sample, "softcap", weft_random_between(random, 1, 30));
    if (weft_random_one_in(random, 3))
        weft_text_add(&sample->arguments, " masked_rows=nans");
    if (weft_random_one_in(random, 2))
        return;
    weft_text_add(&sample->arguments, " causal=%s",
                  weft_random_one_in(random, 2) ? "first" : "last");
    if (weft_random_one_in(random, 3))
        weft_sample_add_integer(sample, "window", weft_random_between(random, 1, keys + 1));
    if (weft_random_one_in(random, 4))
        weft_sample_add_integer(sample, "lookahead", weft_random_between(random, -3, keys));
}

static void add_typed_input(weft_sample *sample, weft_shape shape, weft_type type) {
    sample->types[sample->input_count] = type;
    weft_sample_add_input(sample, shape);
}

void weft_sample_attention(weft_random *random, weft_sample *sample) {
    int64_t queries, keys, depth, value_depth, room;
    do {
        queries = weft_random_one_in(random, 4) ? 1 : weft_draw_size(random);
        keys = weft_random_one_in(random, 40) ? 0 : weft_draw_size(random);
        depth = weft_draw_size(random);
        value_depth = weft_random_one_in(random, 2) ? depth : weft_draw_size(random);
        room = weft_min(MOST_TERMS / (queries * (keys + 1) * depth * value_depth),
                        INT64_C(2) * WEFT_SAMPLE_ELEMENTS /
                            (weft_max(queries, keys) * weft_max(depth, value_depth)));
    } while (room < 2);
    int rank = weft_draw_rank(random, 2);
    int64_t shared = rank > 2 && weft_random_one_in(random, 2)
                         ? weft_random_between(random, 2, weft_min(room, 9))
                         : 1;
    weft_shape key_heads = weft_draw_shape(random, rank - 2, weft_min(room / shared, 12));
    weft_draw_emptiness(random, &key_heads, key_heads.rank);
    weft_shape heads = key_heads;
    if (rank > 2)
        heads.size[rank - 3] *= shared;

    weft_shape k = with_matrix(key_heads, keys, depth);
    weft_sample_add_input(sample, with_matrix(heads, queries, depth));
    weft_sample_add_input(sample, weft_random_one_in(random, 4) ? draw_broadcast(random, k, 2) : k);
    weft_sample_add_input(sample, with_matrix(key_heads, keys, value_depth));
    if (weft_random_one_in(random, 2))
        add_typed_input(sample, draw_broadcast(random, with_matrix(heads, queries, keys), 0),
                        weft_random_one_in(random, 2) ? WEFT_BOOL : WEFT_DEFAULT_TYPE);
    heads.rank = (int)weft_max(rank - 3, 0); /* this leaves the batch */
    if (weft_random_one_in(random, 3))
        add_typed_input(sample, draw_broadcast(random, heads, 0),
                        weft_random_one_in(random, 2) ? WEFT_I32 : WEFT_I64);
    draw_parameters(random, sample, keys);
}
