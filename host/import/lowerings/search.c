/* Works on the positions that the ops of the search family find, which are padded with -1. */
#include "import/lowerings/lowerings.h"

weft_value *weft_is_found(weft_builder *b, weft_value *positions) {
    return weft_binary(b, "less", weft_scalar(b, weft_value_type(positions), -1), positions);
}

weft_value *weft_count_true(weft_builder *b, weft_value *flags) {
    return weft_unary(b, "sum", weft_as_type(b, flags, WEFT_U8));
}

weft_value *weft_padded_positions(weft_builder *b, weft_value *positions, int axis, int64_t size) {
    weft_list pads = {2 * weft_rank(positions)};
    pads.values[2 * axis + 1] = (double)(size - weft_shape_of(positions)->size[axis]);
    if (pads.values[2 * axis + 1] == 0)
        return positions;
    return weft_padded(b, positions, pads, weft_scalar(b, weft_value_type(positions), -1));
}

weft_value *weft_gather_found(weft_builder *b, weft_value *x, weft_value *positions, int axis) {
    return weft_build(b, "gather", (weft_value *[]){x, positions}, 2,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis), WEFT_WORD("outside", "zero"),
                                     WEFT_NUMBERS("from_end", 0)),
                      NULL);
}
