/* Reads the sliding window of a convolution or a pool along each spatial axis, from the attributes
 * strides, dilations, pads and auto_pad. `taps` is the kernel's size, and SAME is the padding that
 * gives ceil(size / stride) windows. */
#include "import/onnx/ops/windows.h"

/* Entry `index` of the list. `least` is both the smallest valid value and the default. */
static int64_t number_of(weft_builder *b, weft_integer_list list, const char *name, int index,
                         int64_t least) {
    int64_t number = index < list.count ? list.values[index] : least;
    if (number < least)
        WEFT_MALFORMED(b, "%s must be %d or more", name, (int)least);
    return weft_clamp(number, least, INT32_MAX);
}

/* A list attribute that is either empty or has `count` entries. */
static weft_integer_list read_list(weft_builder *b, const weft_onnx_call *call, const char *name,
                                   int count) {
    weft_integer_list list = weft_onnx_integers(b, call, name, -1);
    if (list.count)
        weft_require_count(b, name, list.count, count);
    return list;
}

weft_onnx_windows weft_onnx_read_windows(weft_builder *b, const weft_onnx_call *call,
                                         weft_integer_list taps) {
    weft_shape x = weft_sizes(call->x);
    int count = x.rank - 2;
    if (count < 1 || taps.count != count)
        WEFT_MALFORMED(b, "x is %s, and must have N, C and the window's %d axes",
                       weft_shape_text(&x).text, taps.count);
    weft_integer_list strides = read_list(b, call, "strides", count);
    weft_integer_list dilations = read_list(b, call, "dilations", count);
    weft_integer_list pads = read_list(b, call, "pads", 2 * count);
    weft_onnx_windows windows = {.is_same = weft_onnx_string_is(call, "auto_pad", "SAME_UPPER") ||
                                            weft_onnx_string_is(call, "auto_pad", "SAME_LOWER")};
    if (windows.is_same || weft_onnx_string_is(call, "auto_pad", "VALID"))
        pads.count = 0;
    for (int axis = 0; axis < count; axis++)
        windows.along[axis] = (weft_onnx_window){x.size[2 + axis],
                                                 number_of(b, taps, "kernel_shape", axis, 1),
                                                 number_of(b, strides, "strides", axis, 1),
                                                 number_of(b, dilations, "dilations", axis, 1),
                                                 number_of(b, pads, "pads", axis, 0),
                                                 number_of(b, pads, "pads", count + axis, 0)};
    windows.count = b->status ? 0 : count;
    return windows;
}

/* Each side gets half. An odd element goes to the end for SAME_UPPER, and else to the start. */
void weft_onnx_split_padding(const weft_onnx_call *call, int64_t total, weft_onnx_window *window) {
    window->before =
        (weft_max(total, 0) + !weft_onnx_string_is(call, "auto_pad", "SAME_UPPER")) / 2;
    window->after = total - window->before;
}

weft_onnx_windows weft_onnx_padded_windows(weft_builder *b, const weft_onnx_call *call,
                                           weft_integer_list taps) {
    weft_onnx_windows windows = weft_onnx_read_windows(b, call, taps);
    for (int axis = 0; windows.is_same && axis < windows.count; axis++) {
        weft_onnx_window *window = &windows.along[axis];
        weft_onnx_split_padding(call, weft_max(weft_onnx_same_padding(window), 0), window);
    }
    return windows;
}

weft_onnx_sides weft_onnx_last_windows(const weft_onnx_windows *windows, int count) {
    weft_onnx_sides sides = {count};
    for (int side = 0, axis = windows->count - count; side < count; side++, axis++)
        sides.along[side] = axis < 0 ? WEFT_ONNX_NO_WINDOW : windows->along[axis];
    return sides;
}

weft_onnx_window_arguments weft_onnx_arguments_for(const weft_onnx_sides *sides) {
    int count = sides->count;
    weft_onnx_window_arguments lists = {
        {"kernel", {count}}, {"stride", {count}}, {"dilation", {count}}, {"padding", {2 * count}}};
    for (int side = 0; side < count; side++) {
        const weft_onnx_window *window = &sides->along[side];
        lists.kernel.numbers.values[side] = (double)window->taps;
        lists.stride.numbers.values[side] = (double)window->stride;
        lists.dilation.numbers.values[side] = (double)window->dilation;
        lists.padding.numbers.values[side] = (double)window->before;
        lists.padding.numbers.values[count + side] = (double)window->after;
    }
    return lists;
}
