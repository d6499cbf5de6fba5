/* Counts and tests what the ops of the search family have found. */
#include "import/lowerings/lowerings.h"

weft_value *weft_is_found(weft_builder *b, weft_value *positions) {
    return weft_binary(b, "less", weft_scalar(b, weft_value_type(positions), -1), positions);
}

weft_value *weft_count_true(weft_builder *b, weft_value *flags) {
    return weft_unary(b, "sum", weft_as_type(b, flags, WEFT_U8));
}
