/* The pooling ops. Weft's pools cover the last two or three axes, with limits on padding and
 * dilation. A pool is separable, so any other case is lowered to one pool for each axis in turn. A
 * window's taps are the positions that it reads, `before` and `after` are its pads, and its extent
 * spans its first tap to its last. */
#include <math.h>

#include "import/onnx/ops/windows.h"

typedef struct {
    bool averages;        /* or else it takes the maximum */
    bool counts_padding;  /* count_include_pad */
    bool rounds_up;       /* ceil_mode */
    bool counts_overhang; /* the divisor includes the taps past the end of the padded input */
} pooling;

/* Whether Weft's pools take this window. They allow padding of up to half of its extent, and no
 * dilation for an average. */
static bool suits_op(const pooling *pool, const weft_onnx_window *window) {
    return weft_max(window->before, window->after) <= weft_onnx_extent(window) / 2 &&
           (!pool->averages || window->dilation == 1);
}

/* Adds one of Weft's pools, over the last axes of x. */
static weft_value *pool_sides(weft_builder *b, const pooling *pool, weft_value *x,
                              weft_onnx_sides sides) {
    static const char *const ops[2][2] = {{"max_pool2d", "max_pool3d"},
                                          {"avg_pool2d", "avg_pool3d"}};
    weft_onnx_window_arguments lists = weft_onnx_arguments_for(&sides);
    weft_argument counting = WEFT_NUMBERS("count_include_pad", pool->counts_padding);
    return WEFT_APPLY(b, ops[pool->averages][sides.count == 3], x, lists.kernel, lists.stride,
                      lists.padding, WEFT_NUMBERS("ceil_mode", pool->rounds_up),
                      pool->averages ? counting : lists.dilation);
}

static weft_value *pool_height(weft_builder *b, const pooling *pool, weft_value *x,
                               weft_onnx_window window) {
    return pool_sides(b, pool, x, (weft_onnx_sides){2, {window, WEFT_ONNX_NO_WINDOW}});
}

/* How far the first window reaches past the padded input; negative if it has room to spare. */
static int64_t overhang_of(const weft_onnx_window *window) {
    return weft_onnx_extent(window) - (window->before + window->size + window->after);
}

/* The output's size along the window's axis. A window that ceil_mode adds must start before the
 * input's end. ONNX Runtime's division rounds toward zero, so a first window that overhangs by less
 * than one stride gives one result, and by less than two strides none. */
static int64_t count_windows(weft_builder *b, const pooling *pool, const weft_onnx_window *window) {
    int64_t room = -overhang_of(window);
    if (room <= -2 * window->stride)
        WEFT_MALFORMED(b, "the window is larger than the padded input by two strides or more");
    if (room < 0)
        return room > -window->stride;
    int64_t last = (room + (pool->rounds_up ? window->stride - 1 : 0)) / window->stride;
    return last + !(pool->rounds_up && last * window->stride >= window->before + window->size);
}

/* Adjusts a single window that overhangs the padded input so that Weft's pools take it. It either
 * adds padding, or drops the taps that overhang. */
static weft_onnx_window fitted(const pooling *pool, weft_onnx_window window) {
    int64_t overhang = overhang_of(&window);
    if (overhang <= 0 || pool->rounds_up)
        return window;
    if (pool->counts_overhang)
        window.after += overhang;
    else
        window.taps -= weft_divide_up(overhang, window.dilation);
    /* Dropping taps can leave less than one dilation to spare, which must not fit a second
     * window. */
    window.stride = weft_max(window.stride, window.dilation);
    return window;
}

/* Averages along one axis by a gather of every tap and a weighted sum. A tap outside the input gets
 * an index past the end, which reads 0. */
static weft_value *average_by_table(weft_builder *b, const pooling *pool, weft_value *x, int axis,
                                    const weft_onnx_window *window) {
    weft_shape shape = WEFT_SHAPE(count_windows(b, pool, window), window->taps);
    int64_t end = (shape.size[0] - 1) * window->stride + weft_onnx_extent(window);
    /* In this case the standard's tests count the taps beyond the padding, and ONNX Runtime does
     * not. */
    if (pool->counts_padding && window->dilation > 1 &&
        end > window->before + window->size + window->after)
        return WEFT_LACKING(b, "ceil_mode=1 with count_include_pad=1 and dilations");
    weft_value *indices, *factors;
    int32_t *table = weft_build_zeros(b, WEFT_I32, shape, &indices);
    float *weights = weft_build_zeros(b, WEFT_F32, WEFT_SHAPE(shape.size[0], 1), &factors);
    for (int64_t result = 0; table && weights && result < shape.size[0]; result++) {
        int64_t counted = 0, position = result * window->stride - window->before;
        for (int64_t tap = 0; tap < window->taps; tap++, position += window->dilation) {
            bool is_inside = position >= 0 && position < window->size;
            counted += pool->counts_padding ? position < window->size + window->after : is_inside;
            *table++ = (int32_t)(is_inside ? position : window->size);
        }
        weights[result] = 1 / (float)weft_max(counted, 1);
    }
    return weft_weighted_gather(b, x, axis, indices, factors);
}

/* A max pool along axis 2 with more padding than Weft's op takes. The input is padded first, with
 * the type's lowest value. */
static weft_value *max_pool_padded(weft_builder *b, const pooling *pool, weft_value *planes,
                                   weft_onnx_window window) {
    const weft_type_info *type = weft_type_of(weft_value_type(planes));
    int64_t end = (count_windows(b, pool, &window) - 1) * window.stride + weft_onnx_extent(&window);
    double after = (double)(end - window.before - window.size);
    planes = WEFT_APPLY(b, "pad", planes,
                        WEFT_NUMBERS("pads", 0, 0, 0, 0, (double)window.before, after, 0, 0),
                        WEFT_NUMBERS("value", type->is_float ? -INFINITY : (double)type->lowest));
    window.before = window.after = 0;
    return pool_height(b, pool, planes, window);
}

/* Pools along one axis, which a reshape makes the height of an N,C,H,W tensor. */
static weft_value *pool_axis(weft_builder *b, const pooling *pool, weft_value *x, int axis,
                             weft_onnx_window window) {
    if (pool->averages && !suits_op(pool, &window))
        return average_by_table(b, pool, x, axis, &window);
    weft_shape shape = weft_sizes(x);
    weft_value *y =
        weft_as_shape(b, x,
                      WEFT_SHAPE(shape.size[0], weft_shape_product(&shape, 1, axis), window.size,
                                 weft_shape_product(&shape, axis + 1, shape.rank)));
    y = suits_op(pool, &window) ? pool_height(b, pool, y, window)
                                : max_pool_padded(b, pool, y, window);
    shape.size[axis] = weft_sizes(y).size[2];
    return weft_as_shape(b, y, shape);
}

/* Pools along all spatial axes: the last two or three at once if Weft's op takes them, and the
 * others one by one. Negative leading padding crops the input first. `remaining` counts the spatial
 * axes that are still to be pooled. */
static weft_value *pool_all(weft_builder *b, const pooling *pool, weft_value *x,
                            const weft_onnx_windows *windows) {
    int remaining = windows->count;
    weft_shape shape = weft_sizes(x);
    weft_onnx_windows fitting = {remaining};
    weft_onnx_window *along = fitting.along;
    for (int axis = 0; axis < remaining; axis++) {
        shape.size[2 + axis] = count_windows(b, pool, &windows->along[axis]);
        along[axis] = fitted(pool, windows->along[axis]);
    }
    if (weft_shape_count(&shape) == 0)
        return weft_expanded(b, weft_scalar(b, weft_value_type(x), 0), shape);
    weft_value *y = x;
    for (int axis = 0; axis < remaining; axis++) {
        if (along[axis].before >= 0)
            continue;
        y = weft_sliced(b, y, 2 + axis, -along[axis].before, along[axis].size, 1);
        along[axis].size += along[axis].before;
        along[axis].before = 0;
    }
    int together = 0;
    while (together < weft_min(remaining, 3) && suits_op(pool, &along[remaining - 1 - together]))
        together++;
    if (together >= 2) {
        y = pool_sides(b, pool, y, weft_onnx_last_windows(&fitting, together));
        remaining -= together;
    }
    for (int axis = 0; axis < remaining; axis++)
        y = pool_axis(b, pool, y, 2 + axis, along[axis]);
    return weft_as_result_type(b, y, weft_value_type(x));
}

static weft_onnx_windows windows_of(weft_builder *b, const weft_onnx_call *call) {
    return weft_onnx_padded_windows(b, call, weft_onnx_integers(b, call, "kernel_shape", -1));
}

/* The windows of AveragePool and LpPool. If the stride is so large that SAME's padding would be
 * negative, ONNX Runtime crops the input for these two ops. */
static weft_onnx_windows summing_windows(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = windows_of(b, call);
    for (int axis = 0; windows.is_same && axis < windows.count; axis++) {
        int64_t total = weft_onnx_same_padding(&windows.along[axis]);
        if (total < 0)
            windows.along[axis].before =
                (total + weft_onnx_string_is(call, "auto_pad", "SAME_LOWER")) / 2;
    }
    return windows;
}

/* ceil_mode has no effect under SAME padding, which fixes the number of windows. */
static bool rounds_up(const weft_onnx_call *call, const weft_onnx_windows *windows) {
    return weft_onnx_integer(call, "ceil_mode", 0) && !windows->is_same;
}

/* Turns indices within each channel of x into indices into the whole of x. */
static weft_value *plus_channel_starts(weft_builder *b, weft_value *indices, const weft_value *x) {
    weft_shape shape = weft_sizes(x);
    int64_t plane = weft_shape_product(&shape, 2, shape.rank);
    for (int axis = 2; axis < shape.rank; axis++)
        shape.size[axis] = 1;
    weft_value *starts;
    int32_t *table = weft_build_zeros(b, WEFT_I32, shape, &starts);
    for (int64_t channel = 0; table && channel < weft_shape_count(&shape); channel++)
        table[channel] = (int32_t)(channel * plane);
    return weft_build(b, "add", (weft_value *[]){indices, starts}, 2, NULL,
                      WEFT_RESULT(.type = WEFT_I64));
}

/* MaxPool's second output. The padding is fitted to the last window, so no window overhangs. */
static weft_value *max_indices(weft_builder *b, const weft_onnx_call *call, const pooling *pool,
                               weft_onnx_windows windows) {
    if (windows.count > 3)
        return WEFT_LACKING(b, "the indices of a window of %d axes", windows.count);
    weft_shape shape = weft_sizes(call->x), planes = WEFT_SHAPE(shape.size[0], shape.size[1]);
    for (int axis = 0; axis < windows.count; axis++) {
        weft_onnx_window *window = &windows.along[axis];
        int64_t count = shape.size[2 + axis] = count_windows(b, pool, window);
        int64_t end = (count - 1) * window->stride + weft_onnx_extent(window);
        window->after = weft_max(end - window->before - window->size, 0);
    }
    if (weft_shape_count(&shape) == 0)
        return weft_expanded(b, weft_scalar(b, WEFT_I64, 0), shape);
    weft_onnx_sides sides = weft_onnx_last_windows(&windows, windows.count == 3 ? 3 : 2);
    for (int side = 0; side < sides.count; side++)
        weft_shape_append(&planes, sides.along[side].size);
    weft_onnx_window_arguments lists = weft_onnx_arguments_for(&sides);
    bool by_columns = weft_onnx_integer(call, "storage_order", 0);
    weft_value *indices = weft_build(
        b, "max_pool_indices", (weft_value *[]){weft_as_shape(b, call->x, planes)}, 1,
        WEFT_ARGUMENTS(lists.kernel, lists.stride, lists.padding, lists.dilation,
                       WEFT_WORD("numbering", by_columns ? "plane_by_columns" : "plane")),
        WEFT_RESULT(.type = WEFT_I32));
    return plus_channel_starts(b, weft_as_shape(b, indices, shape), call->x);
}

static weft_value *max_pool(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = windows_of(b, call);
    pooling pool = {.rounds_up = rounds_up(call, &windows)};
    if (weft_onnx_output_is_read(call, 1))
        call->outputs[1] = max_indices(b, call, &pool, windows);
    return pool_all(b, &pool, call->x, &windows);
}

/* The indices count the elements of the whole result, so that is unpooled as one channel. */
static weft_value *max_unpool(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = windows_of(b, call);
    weft_shape shape = weft_sizes(call->x), row = WEFT_SHAPE(1, 1, weft_value_count(call->x));
    if (!weft_shape_equal(&shape, weft_shape_of(call->inputs[1])))
        return WEFT_MALFORMED(b, "the indices must have x's shape, %s",
                              weft_shape_text(&shape).text);
    for (int axis = 0; axis < windows.count; axis++) {
        const weft_onnx_window *window = &windows.along[axis];
        shape.size[2 + axis] =
            (window->size - 1) * window->stride + window->taps - window->before - window->after;
    }
    if (call->inputs[2]) {
        weft_integer_list given = weft_onnx_integers(b, call, "output_shape", 2);
        weft_require_count(b, "output_shape", given.count, shape.rank);
        shape = weft_build_shape(b, given.values, given.count);
    }
    if (!b->status && weft_shape_check(&shape))
        return WEFT_MALFORMED(b, "the result can't be %s", weft_shape_text(&shape).text);
    if (b->status)
        return call->x;
    weft_value *rows[] = {weft_as_shape(b, call->x, row), weft_as_shape(b, call->inputs[1], row)};
    weft_argument size = WEFT_NUMBERS("size", (double)weft_shape_count(&shape));
    return weft_as_shape(b, weft_build(b, "max_unpool", rows, 2, WEFT_ARGUMENTS(size), NULL),
                         shape);
}

/* ONNX Runtime divides an overhanging window by all of its taps, but only before opset 19. */
static weft_value *average_pool(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = summing_windows(b, call);
    bool counts_padding = weft_onnx_integer(call, "count_include_pad", 0);
    pooling pool = {true, counts_padding, rounds_up(call, &windows),
                    counts_padding && call->node->opset < 19};
    return pool_all(b, &pool, call->x, &windows);
}

/* |x| ^ p */
static weft_value *powers_of(weft_builder *b, const weft_onnx_call *call) {
    double p = (double)weft_onnx_integer(call, "p", 2);
    if (p < 1)
        return WEFT_MALFORMED(b, "p must be 1 or more");
    return weft_with_scalar(b, "pow", weft_unary(b, "abs", call->x), p);
}

static weft_value *root_of(weft_builder *b, const weft_onnx_call *call, weft_value *sum) {
    return weft_with_scalar(b, "pow", sum, 1 / (double)weft_onnx_integer(call, "p", 2));
}

/* (sum of |x| ^ p) ^ (1 / p). The input is padded until every window is whole, so that the sum is
 * the average times the number of taps. */
static weft_value *lp_pool(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = summing_windows(b, call);
    pooling pool = {.rounds_up = rounds_up(call, &windows)};
    double taps = 1;
    for (int axis = 0; axis < windows.count; axis++) {
        weft_onnx_window *window = &windows.along[axis];
        int64_t count = count_windows(b, &pool, window);
        int64_t end = (count - 1) * window->stride + weft_onnx_extent(window);
        if (count > 0)
            window->after = weft_max(end - window->before - window->size, 0);
        taps *= (double)window->taps;
    }
    weft_value *mean = pool_all(b, &(pooling){.averages = true, .counts_padding = true},
                                powers_of(b, call), &windows);
    return root_of(b, call, weft_with_scalar(b, "mul", mean, taps));
}

static weft_value *global_pool(weft_builder *b, const weft_onnx_call *call) {
    return weft_reduced(b, call->target_op, call->x, weft_axes_between(2, weft_rank(call->x)),
                        true);
}

static weft_value *global_lp_pool(weft_builder *b, const weft_onnx_call *call) {
    unsigned axes = weft_axes_between(2, weft_rank(call->x));
    return root_of(b, call, weft_reduced(b, "sum", powers_of(b, call), axes, true));
}

#define POOL WEFT_ONNX_WINDOWS "kernel_shape:ints! ceil_mode:0|1 "

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_pools[] = {
    {"MaxPool", 1, 1, 1, max_pool, WEFT_ONNX_ANY, POOL "storage_order:0|1"},
    {"MaxUnpool", 9, 2, 3, max_unpool, WEFT_ONNX_FLOATS,
     "kernel_shape:ints! pads:ints strides:ints"},
    {"AveragePool", 1, 1, 1, average_pool, WEFT_ONNX_FLOATS, POOL "count_include_pad:0|1"},
    {"LpPool", 2, 1, 1, lp_pool, WEFT_ONNX_WIDENED, POOL "p:int"},
    {"GlobalAveragePool", 1, 1, 1, global_pool, WEFT_ONNX_FLOATS, .target_op = "mean"},
    {"GlobalMaxPool", 1, 1, 1, global_pool, WEFT_ONNX_FLOATS, .target_op = "amax"},
    {"GlobalLpPool", 2, 1, 1, global_lp_pool, WEFT_ONNX_WIDENED, "p:int"},
    {NULL},
};
