#include <math.h>

#include "import/lowerings/lowerings.h"

static weft_value *with_margins(weft_builder *b, weft_value *x, weft_list pads, weft_value *fill) {
    for (int index = 0; index < pads.count; index++) {
        int axis = index / 2;
        bool is_after = index % 2;
        int64_t width = (int64_t)pads.values[index], size = weft_sizes(x).size[axis];
        if (size + width < 0)
            return WEFT_MALFORMED(b, "its pads crop more than axis %d has", axis);
        if (width <= 0) {
            x = weft_sliced(b, x, axis, is_after ? 0 : -width, is_after ? size + width : size, 1);
            continue;
        }
        weft_shape shape = weft_sizes(x);
        shape.size[axis] = width;
        weft_value *margin = weft_expanded(b, fill, shape);
        x = is_after ? weft_concat_pair(b, x, margin, axis) : weft_concat_pair(b, margin, x, axis);
    }
    return x;
}

/* The op takes its value as a double, which only the host can give and which has 53 bits. */
weft_value *weft_padded(weft_builder *b, weft_value *x, weft_list pads, weft_value *fill) {
    double value = fill && fill->is_knowable ? weft_build_know_number(b, fill, "the value") : 0;
    if (fill &&
        (!fill->is_knowable || (weft_value_type(fill) == WEFT_I64 && fabs(value) >= 0x1p53)))
        return with_margins(b, x, pads, weft_as_shape(b, fill, WEFT_SCALAR));
    return WEFT_APPLY(b, "pad", x, {"pads", pads}, WEFT_NUMBERS(fill ? "value" : NULL, value));
}
