/* Copies a node's integer parameters, such as axes or pads, into lists of clamped int64s, and turns
 * those lists into shapes and masks of axes. */
#include "import/integer_list.h"

#include <inttypes.h>

weft_integer_list weft_integers_from_data(weft_builder *b, weft_type type, const void *data,
                                          int64_t count) {
    int64_t *values = weft_build_memory(b, count, sizeof *values);
    for (int64_t index = 0; values && index < count; index++)
        values[index] = weft_clamp_parameter(weft_element_load_integer(type, data, index));
    return (weft_integer_list){true, values ? (int)count : 0, values};
}

weft_integer_list weft_integers_from_value(weft_builder *b, weft_value *x, const char *role) {
    const void *data = weft_build_evaluate(b, x, role);
    return weft_integers_from_data(b, weft_value_type(x), data, weft_value_count(x));
}

bool weft_require_count(weft_builder *b, const char *role, int64_t count, int64_t wanted) {
    if (count != wanted)
        WEFT_MALFORMED(b, "%s has %" PRId64 " numbers, and needs %" PRId64, role, count, wanted);
    return !b->status;
}

weft_shape weft_integers_as_shape(weft_builder *b, weft_integer_list sizes) {
    return weft_build_shape(b, sizes.values, sizes.count);
}

unsigned weft_integers_as_axis_mask(weft_builder *b, weft_integer_list axes, int rank) {
    unsigned mask = 0;
    for (int index = 0; index < axes.count; index++)
        mask |= 1U << weft_build_axis(b, rank, axes.values[index]);
    return mask;
}
