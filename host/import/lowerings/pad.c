/* Padding with a constant. */
#include <math.h>

#include "import/lowerings/lowerings.h"

/* Pads one side of one axis at a time, by concatenating x with a broadcast of `fill`. `pads` has
 * the widths before and after each axis in turn, and a negative one crops. */
static weft_value *pad_by_concat(weft_builder *b, weft_value *x, weft_list pads, weft_value *fill) {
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
        weft_value *padding = weft_expanded(b, fill, shape);
        x = is_after ? weft_concat_pair(b, x, padding, axis)
                     : weft_concat_pair(b, padding, x, axis);
    }
    return x;
}

/* The op `pad` takes its fill value as an argument, which is a double. A fill that only the device
 * knows, or an int64 too large for a double's 53 bits, goes through pad_by_concat(). */
weft_value *weft_padded(weft_builder *b, weft_value *x, weft_list pads, weft_value *fill) {
    double value = fill && fill->is_knowable ? weft_build_evaluate_number(b, fill, "the value") : 0;
    if (fill && (!fill->is_knowable || (!weft_is_float(fill) && fabs(value) >= 0x1p53)))
        return pad_by_concat(b, x, pads, weft_as_shape(b, fill, WEFT_SCALAR));
    return WEFT_APPLY(b, "pad", x, {"pads", pads}, WEFT_NUMBERS(fill ? "value" : NULL, value));
}
