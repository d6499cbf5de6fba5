#include "import/lowerings/lowerings.h"

weft_value *weft_gather_or_zero(weft_builder *b, weft_value *x, weft_value *indices, int axis) {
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

/* A lookup in a table of the places themselves, so that it is checked as any other. The table has
 * the axis where x has it, for the message to name. */
weft_value *weft_checked_indices(weft_builder *b, weft_value *indices, int axis, int64_t size,
                                 bool from_end) {
    weft_value *places;
    weft_shape table = {0};
    while (table.rank < axis)
        weft_shape_append(&table, 1);
    weft_shape_append(&table, size);
    weft_build_iota(b, table, &places);
    weft_value *list = weft_as_shape(b, indices, WEFT_SHAPE(weft_value_count(indices)));
    return weft_as_shape(b, weft_gather_checked(b, places, list, axis, from_end),
                         weft_sizes(indices));
}

weft_value *weft_weighted_gather(weft_builder *b, weft_value *x, int axis, weft_value *places,
                                 weft_value *weights) {
    weft_value *taps = weft_gather_or_zero(b, x, places, axis);
    weft_shape table = weft_sizes(weights);
    while (table.rank < weft_rank(taps) - axis)
        weft_shape_append(&table, 1);
    weft_value *terms = weft_binary(b, "mul", taps, weft_as_shape(b, weights, table));
    return weft_reduced(b, "sum", terms, 2U << axis, false);
}

weft_value *weft_gather_nd_rows(weft_builder *b, weft_value *tuples, weft_shape rows_shape,
                                const weft_shape *x, int first_axis, weft_value *batch,
                                bool from_end) {
    if (b->status)
        return &b->placeholder;
    int last_axis = weft_rank(tuples) - 1;
    int64_t depth = weft_shape_size_from_end(weft_shape_of(tuples), 1);
    weft_value *rows = batch;
    for (int entry = 0; entry < depth; entry++) {
        int64_t size = x->size[first_axis + entry];
        weft_value *index = weft_sliced(b, tuples, last_axis, entry, entry + 1, 1);
        index = weft_checked_indices(b, weft_as_shape(b, index, rows_shape), first_axis + entry,
                                     size, from_end);
        rows = rows ? weft_binary(b, "add", weft_with_scalar(b, "mul", rows, (double)size), index)
                    : index;
    }
    return rows;
}
