/* Gathers along one axis. */
#include "import/derived.h"
#include "import/lowerings/lowerings.h"

weft_value *weft_gather_or_zero(weft_builder *b, weft_value *x, weft_value *indices, int axis) {
    /* A table that a lowering has made for an open axis is as open as that axis. */
    if (indices->is_constant && weft_rank(indices) > 0 && x->open_axes >> axis & 1)
        weft_with_open_axes(indices, indices->open_axes | 1);
    return weft_build(b, "gather", (weft_value *[]){x, indices}, 2,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis), WEFT_WORD("outside", "zero")),
                      NULL);
}

weft_value *weft_gather_checked(weft_builder *b, weft_value *x, weft_value *indices, int axis,
                                bool from_end) {
    return weft_build(
        b, "gather", (weft_value *[]){x, indices}, 2,
        WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis), WEFT_NUMBERS("from_end", from_end)), NULL);
}

/* The indices are gathered from the table 0, 1, ..., size - 1, so that the gather's kernel checks
 * them. The table has leading axes of size 1, so that an error names the model's axis. */
weft_value *weft_checked_indices(weft_builder *b, weft_value *indices, int axis, int64_t size,
                                 bool from_end) {
    weft_shape shape = {0};
    while (shape.rank < axis)
        weft_shape_append(&shape, 1);
    weft_shape_append(&shape, size);
    weft_value *iota = weft_iota(b, shape);
    weft_value *list = weft_as_shape(b, indices, WEFT_SHAPE(weft_value_count(indices)));
    return weft_as_shape(b, weft_gather_checked(b, iota, list, axis, from_end),
                         weft_sizes(indices));
}

/* y[i] = the sum over t of x[indices[i, t]] * weights[i, t]. The gather replaces `axis` by the two
 * axes i and t, so the taps t lie along axis + 1. */
weft_value *weft_weighted_gather(weft_builder *b, weft_value *x, int axis, weft_value *indices,
                                 weft_value *weights) {
    weft_value *taps = weft_gather_or_zero(b, x, indices, axis);
    weft_shape shape = weft_sizes(weights);
    while (shape.rank < weft_rank(taps) - axis)
        weft_shape_append(&shape, 1);
    weft_value *terms = weft_binary(b, "mul", taps, weft_as_shape(b, weights, shape));
    return weft_reduced(b, "sum", terms, 1U << (axis + 1), false);
}
