/* Lowerings that compare indices or lengths with each position along an axis. */
#include "import/derived.h"
#include "import/lowerings/lowerings.h"

/* 0, 1, ..., count - 1 along one axis of a tensor of that rank. */
static weft_value *positions(weft_builder *b, int64_t count, bool is_open, int axis, int rank) {
    weft_value *iota = weft_with_open_axes(weft_iota(b, WEFT_SHAPE(count)), is_open);
    return weft_along_axis(b, iota, axis, rank);
}

weft_value *weft_one_hot(weft_builder *b, weft_value *indices, weft_value *depth, int64_t axis,
                         bool from_end, weft_value *on, weft_value *off) {
    double classes = weft_build_evaluate_number(b, depth, "the depth");
    weft_shape shape = weft_sizes(indices);
    if (shape.rank == WEFT_MAX_RANK)
        return WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    if (!(classes >= 0 && classes <= INT32_MAX))
        return WEFT_MALFORMED(b, "the depth is %g", classes);
    if (weft_value_count(on) != 1 || weft_value_count(off) != 1)
        return WEFT_MALFORMED(b, "it takes one value for on, and one for off");
    int place = weft_build_axis(b, shape.rank + 1, axis);
    for (int at = shape.rank++; at >= place; at--)
        shape.size[at] = at == place ? 1 : shape.size[at - 1];
    /* The conversion saturates, so an index beyond 32 bits stays outside the classes. */
    indices = weft_as_shape(b, weft_as_type(b, indices, WEFT_I32), shape);
    if (from_end)
        indices =
            weft_choose(b, weft_with_scalar(b, "less", indices, 0),
                        weft_with_scalar(b, "add", indices, (double)(int64_t)classes), indices);
    weft_value *numbers = positions(b, (int64_t)classes, depth->open_elements, place, shape.rank);
    return weft_choose(b, weft_binary(b, "equal", indices, numbers),
                       weft_as_shape(b, on, WEFT_SCALAR), weft_as_shape(b, off, WEFT_SCALAR));
}

/* y[t] = x[t < length ? length - 1 - t : t] */
weft_value *weft_reverse_sequences(weft_builder *b, weft_value *x, weft_value *lengths,
                                   int64_t batch_axis, int64_t time_axis) {
    weft_shape shape = weft_sizes(x);
    int batch = weft_build_axis(b, shape.rank, batch_axis);
    int time = weft_build_axis(b, shape.rank, time_axis);
    if (b->status || batch == time || weft_rank(lengths) != 1 ||
        weft_value_count(lengths) != shape.size[batch])
        return WEFT_MALFORMED(b, "it takes two different axes, and a length for each sequence");
    lengths = weft_checked_indices(b, lengths, time, shape.size[time] + 1, false);
    lengths = weft_along_axis(b, lengths, batch, shape.rank);
    weft_value *times = positions(b, shape.size[time], x->open_axes >> time & 1, time, shape.rank);
    weft_value *reversed = weft_binary(b, "sub", weft_with_scalar(b, "add", lengths, -1), times);
    weft_value *sources = weft_choose(b, weft_binary(b, "less", times, lengths), reversed, times);
    return weft_build(b, "gather_elements", (weft_value *[]){x, weft_expanded(b, sources, shape)},
                      2, WEFT_ARGUMENTS(WEFT_NUMBERS("axis", time), WEFT_WORD("outside", "zero")),
                      NULL);
}
