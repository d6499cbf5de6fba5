#include "import/common_ops.h"

#include <math.h>

weft_value *weft_cast(weft_builder *b, weft_value *x, weft_type type) {
    const weft_type_info *from = weft_type_of(weft_value_type(x)), *to = weft_type_of(type);
    if (from->is_float || to->is_float || type == WEFT_BOOL ||
        weft_is_quantized(x->description.quantization) ||
        (from->lowest >= to->lowest && from->highest <= to->highest))
        return weft_as_type(b, x, type);
    return weft_build(b, "convert", &x, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("wrap", 1)),
                      WEFT_RESULT(.type = type));
}

static weft_value *joined(weft_builder *b, weft_value *first, weft_value *second, int axis) {
    return weft_build(b, "concat", (weft_value *[]){first, second}, 2,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis)), NULL);
}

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
        x = is_after ? joined(b, x, margin, axis) : joined(b, margin, x, axis);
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

static weft_value *flattened(weft_builder *b, weft_value *x) {
    return weft_as_shape(b, x, WEFT_SHAPE(weft_value_count(x)));
}

/* The device can only move an int64, so it chooses between the places of the two elements. */
weft_value *weft_selected(weft_builder *b, weft_value *condition, weft_value *x, weft_value *y) {
    if (weft_value_type(x) != WEFT_I64 ||
        (condition->is_knowable && x->is_knowable && y->is_knowable))
        return weft_choose(b, condition, x, y);
    weft_value *in_x, *in_y;
    weft_build_counting(b, weft_sizes(x), &in_x);
    weft_build_counting(b, weft_sizes(y), &in_y);
    in_y = weft_by_number(b, "add", in_y, (double)weft_value_count(x));
    weft_value *both = joined(b, flattened(b, x), flattened(b, y), 0);
    return weft_gathered(b, both, weft_choose(b, condition, in_x, in_y), 0);
}

/* Of a value with one element, which is known by now. */
static int64_t integer_of(const weft_value *x) {
    return weft_element_load_integer(weft_value_type(x), x->data, 0);
}

/* The distance between two int64s may need the 64th bit. */
static double count_whole_steps(int64_t start, int64_t limit, int64_t step) {
    if (step > 0 ? limit <= start : limit >= start)
        return 0;
    uint64_t distance = (uint64_t)weft_max(start, limit) - (uint64_t)weft_min(start, limit);
    uint64_t count = (distance - 1) / (step > 0 ? (uint64_t)step : 0 - (uint64_t)step) + 1;
    return (double)count;
}

weft_value *weft_range(weft_builder *b, weft_value *start, weft_value *limit, weft_value *step,
                       bool counts_in_float) {
    double from = weft_build_know_number(b, start, "a start");
    double to = weft_build_know_number(b, limit, "a limit");
    double by = weft_build_know_number(b, step, "a step");
    weft_type type = weft_value_type(start);
    if (weft_value_type(limit) != type || weft_value_type(step) != type || by == 0)
        WEFT_MALFORMED(b, "its inputs must be of one type, and its step not 0");
    if (b->status)
        return start;
    double count = ceil(counts_in_float ? (float)(to - from) / (float)by : (to - from) / by);
    if (!weft_is_float(start))
        count = count_whole_steps(integer_of(start), integer_of(limit), integer_of(step));
    if (!(count <= WEFT_MAX_ELEMENTS))
        return WEFT_MALFORMED(b, "from %g to %g by %g is too many steps", from, to, by);
    weft_value *y;
    void *data = weft_build_blank(b, type, WEFT_SHAPE((int64_t)fmax(count, 0)), &y);
    for (int64_t at = 0; data && at < weft_value_count(y); at++) {
        if (weft_is_float(start))
            weft_element_store(type, data, at, from + (double)at * by);
        else
            weft_element_store_integer(
                type, data, at,
                (int64_t)((uint64_t)integer_of(start) + (uint64_t)at * (uint64_t)integer_of(step)));
    }
    return y;
}
