/* Reads, checks and counts sliding windows, from the arguments kernel, stride, dilation, padding
 * and ceil_mode. Each list has a number for every axis, or one for all. The padding may also have
 * two for every axis: all those before, and then all those after. */
#include "ops/warp/windows.h"

#include <inttypes.h>

#include "base/integers.h"

static int64_t number_at(const weft_call *call, const char *name, int index, int64_t otherwise) {
    const weft_list *list = weft_arguments_list(&call->arguments, name);
    return list->count ? (int64_t)list->values[index % list->count] : otherwise;
}

weft_warp_window weft_warp_window_of(const weft_call *call, int axis, int axes) {
    weft_warp_window window = {.kernel = number_at(call, "kernel", axis, 1),
                               .dilation = number_at(call, "dilation", axis, 1),
                               .before = number_at(call, "padding", axis, 0),
                               .after = number_at(call, "padding", axes + axis, 0)};
    window.stride = number_at(call, "stride", axis, window.kernel);
    window.extent = weft_multiply(window.kernel - 1, window.dilation);
    window.extent = weft_min(window.extent, FARTHEST_POSITION) + 1;
    return window;
}

static weft_status check_lengths(const weft_call *call, int axes) {
    static const char *const names[] = {"kernel", "stride", "dilation", "padding"};
    for (int index = 0; index < WEFT_LENGTH(names); index++) {
        int count = weft_arguments_list(&call->arguments, names[index])->count;
        bool has_sides = strcmp(names[index], "padding") == 0;
        if (count > 1 && count != axes && !(has_sides && count == 2 * axes))
            return WEFT_REFUSE("%s= has %d numbers; give one, or one for each of the %d axes%s",
                               names[index], count, axes, has_sides ? " or of their sides" : "");
    }
    return WEFT_OK;
}

/* By PyTorch's rule, the window that ceil_mode adds must start before the plane's end. */
static weft_status count_along(const weft_warp_window *window, int64_t size, bool rounds_up,
                               int64_t *count) {
    int64_t padded = window->before + size + window->after;
    if (padded + window->stride + window->dilation + window->extent > FARTHEST_POSITION)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "a padded side and its window add up past %d",
                         FARTHEST_POSITION);
    int64_t room = padded - window->extent + (rounds_up ? window->stride - 1 : 0);
    if (room < 0)
        return WEFT_REFUSE("a window spans %" PRId64 " elements, and the padded side only %" PRId64
                           "; use a smaller kernel, or more padding",
                           window->extent, padded);
    *count = room / window->stride + 1;
    if (rounds_up && (*count - 1) * window->stride >= window->before + size)
        --*count;
    return WEFT_OK;
}

weft_status weft_warp_count_windows(const weft_call *call, const weft_shape *plane,
                                    weft_shape *counts) {
    WEFT_TRY(check_lengths(call, plane->rank));
    bool rounds_up = weft_arguments_integer(&call->arguments, "ceil_mode");
    int64_t elements = 1;
    *counts = *plane;
    for (int axis = 0; axis < plane->rank; axis++) {
        weft_warp_window window = weft_warp_window_of(call, axis, plane->rank);
        WEFT_TRY(count_along(&window, plane->size[axis], rounds_up, &counts->size[axis]));
        elements = weft_multiply(elements, window.kernel);
    }
    if (elements > INT32_MAX)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "a window has more than %d elements", INT32_MAX);
    return WEFT_OK;
}

weft_shape weft_warp_plane_of(const weft_shape *shape) {
    weft_shape plane = WEFT_SCALAR;
    for (int axis = 2; axis < shape->rank; axis++)
        weft_shape_append(&plane, shape->size[axis]);
    return plane;
}

void weft_warp_describe_windows(const weft_call *call, weft_warp *warp) {
    int axes = call->output.shape.rank - 2;
    for (int axis = 0; axis < axes; axis++) {
        weft_warp_window window = weft_warp_window_of(call, axis, axes);
        spatial_axis_args *along = &warp->args.axes[axis];
        along->taps = weft_divisor_args(window.kernel);
        along->stride = weft_divisor_args(window.stride);
        along->dilation = weft_divisor_args(window.dilation);
        along->padding = (int)window.before;
    }
}
