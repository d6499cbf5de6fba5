/* Casts between element types. The op `convert` saturates by default, so it is told to wrap where a
 * plain integer may not fit another integer type, as models expect. */
#include "import/lowerings/lowerings.h"

weft_value *weft_cast(weft_builder *b, weft_value *x, weft_type type) {
    const weft_type_info *from = weft_type_of(weft_value_type(x)), *to = weft_type_of(type);
    bool always_fits = from == to || (weft_value_type(x) != WEFT_U64 &&
                                      from->lowest >= to->lowest && from->highest <= to->highest);
    if (from->is_float || to->is_float || type == WEFT_BOOL ||
        weft_is_quantized(x->description.quantization) || always_fits)
        return weft_as_type(b, x, type);
    return weft_build(b, "convert", &x, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("wrap", 1)),
                      WEFT_RESULT(.type = type));
}
