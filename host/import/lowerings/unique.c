/* Finds the distinct slices of a tensor by sorting them, which puts equal ones side by side. */
#include "import/lowerings/lowerings.h"

/* Sorting takes a few launches for each element of a slice. */
enum { WIDEST_SLICE = 64 };

/* Each slice along the axis, as a row of a matrix. */
static weft_value *slices_as_rows(weft_builder *b, weft_value *x, int axis) {
    weft_shape shape = weft_sizes(x);
    int64_t count = shape.size[axis], outer = weft_shape_product(&shape, 0, axis);
    int64_t inner = weft_shape_product(&shape, axis + 1, shape.rank);
    x = weft_as_shape(b, x, WEFT_SHAPE(outer, count, inner));
    x = WEFT_APPLY(b, "permute", x, WEFT_NUMBERS("axes", 1, 0, 2));
    return weft_as_shape(b, x, WEFT_SHAPE(count, outer * inner));
}

/* The rows' indices in lexicographic order. Each sort is stable, so the last column goes first. */
static weft_value *order_of_rows(weft_builder *b, weft_value *rows) {
    weft_shape shape = weft_sizes(rows);
    weft_value *order = NULL;
    for (int64_t column = shape.size[1] - 1; column >= 0; column--) {
        weft_value *keys = weft_as_shape(b, weft_sliced(b, rows, 1, column, column + 1, 1),
                                         WEFT_SHAPE(shape.size[0]));
        keys = order ? weft_gather_found(b, keys, order, 0) : keys;
        weft_value *next = weft_build(b, "argsort", &keys, 1, NULL, WEFT_RESULT(.type = WEFT_I32));
        order = order ? weft_gather_found(b, order, next, 0) : next;
    }
    return order;
}

/* Whether each of the sorted rows differs from the one before it, as 1 or 0. The first does. */
static weft_value *starts_group(weft_builder *b, weft_value *sorted) {
    int64_t count = weft_shape_of(sorted)->size[0];
    weft_value *differs = weft_binary(b, "not_equal", weft_sliced(b, sorted, 0, 1, count, 1),
                                      weft_sliced(b, sorted, 0, 0, count - 1, 1));
    differs = weft_reduced(b, "amax", weft_as_type(b, differs, WEFT_I32), 1U << 1, false);
    return weft_padded(b, differs, WEFT_LIST(1, 0), weft_scalar(b, WEFT_I32, 1));
}

/* A vector as long as `places`, which has at each place the sum of the updates that go there. */
static weft_value *added_at(weft_builder *b, weft_value *places, weft_value *updates) {
    weft_shape shape = weft_sizes(places);
    weft_value *inputs[] = {weft_expanded(b, weft_scalar(b, WEFT_I32, 0), shape), places,
                            weft_expanded(b, updates, shape)};
    return weft_build(b, "scatter_elements", inputs, 3,
                      WEFT_ARGUMENTS(WEFT_WORD("reduction", "add"), WEFT_WORD("outside", "skip")),
                      NULL);
}

/* How many flags are set before each. */
static weft_value *flags_before(weft_builder *b, weft_value *flags) {
    return weft_build(b, "cumsum", &flags, 1,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 0), WEFT_NUMBERS("exclusive", 1)),
                      WEFT_RESULT(.type = WEFT_I32));
}

static weft_value *places_of(weft_builder *b, weft_value *flags) {
    weft_value *places =
        weft_build(b, "nonzero_padded", &flags, 1, NULL, WEFT_RESULT(.type = WEFT_I32));
    return weft_as_shape(b, places, weft_sizes(flags));
}

weft_distinct weft_find_distinct(weft_builder *b, weft_value *x, int axis, bool is_sorted) {
    weft_value *rows = slices_as_rows(b, x, axis);
    int64_t count = weft_sizes(rows).size[0], width = weft_sizes(rows).size[1];
    if (count > 0 && (width < 1 || width > WIDEST_SLICE))
        WEFT_LACKING(b, "slices that are empty or have over %d elements", WIDEST_SLICE);
    if (b->status || count == 0) {
        weft_value *none = weft_expanded(b, weft_scalar(b, WEFT_I32, 0), WEFT_SHAPE(0));
        return (weft_distinct){weft_scalar(b, WEFT_I32, 0), none, none, none};
    }
    rows = weft_value_type(rows) == WEFT_BOOL ? weft_as_type(b, rows, WEFT_U8) : rows;
    weft_value *order = order_of_rows(b, rows);
    weft_value *starts = starts_group(b, weft_gather_found(b, rows, order, 0));
    weft_value *groups = weft_binary(b, "add", flags_before(b, starts), starts);
    weft_distinct found = {weft_count_true(b, starts),
                           weft_gather_found(b, order, places_of(b, starts), 0),
                           added_at(b, order, weft_with_scalar(b, "add", groups, -1))};
    if (!is_sorted) {
        weft_value *is_first = added_at(b, order, starts);
        weft_value *own_firsts = weft_gather_found(b, found.firsts, found.inverse, 0);
        found.inverse = weft_gather_found(b, flags_before(b, is_first), own_firsts, 0);
        found.firsts = places_of(b, is_first);
    }
    found.repeats = added_at(b, found.inverse, weft_scalar(b, WEFT_I32, 1));
    return found;
}
