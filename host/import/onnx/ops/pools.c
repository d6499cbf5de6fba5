/* Pools. A window over several axes is the same as one over each in turn, so what Weft's pools
 * can't do at once is done an axis at a time. */
#include <math.h>

#include "import/onnx/ops/windows.h"

typedef struct {
    bool averages, counts_padding, rounds_up;
} pooling;

static bool suits_op(const pooling *pool, const weft_onnx_window *window) {
    return weft_max(window->before, window->after) <= weft_onnx_extent(window) / 2 &&
           (!pool->averages || window->dilation == 1);
}

static weft_value *pool_planes(weft_builder *b, const pooling *pool, weft_value *x,
                               const weft_onnx_window *pair) {
    weft_argument own = WEFT_ONNX_PAIR("dilation", pair, dilation);
    if (pool->averages)
        own = (weft_argument)WEFT_NUMBERS("count_include_pad", pool->counts_padding);
    return WEFT_APPLY(b, pool->averages ? "avg_pool2d" : "max_pool2d", x,
                      WEFT_ONNX_PAIR("kernel", pair, taps), WEFT_ONNX_PAIR("stride", pair, stride),
                      WEFT_ONNX_PADDING(pair), WEFT_NUMBERS("ceil_mode", pool->rounds_up), own);
}

/* A window that rounding up adds must start before the input's end. */
static int64_t count_windows(weft_builder *b, const pooling *pool, const weft_onnx_window *window) {
    int64_t room = window->before + window->size + window->after - weft_onnx_extent(window) +
                   (pool->rounds_up ? window->stride - 1 : 0);
    if (room < 0)
        WEFT_MALFORMED(b, "the window is larger than the padded input");
    int64_t last = weft_max(room, 0) / window->stride;
    return last + !(pool->rounds_up && last * window->stride >= window->before + window->size);
}

static weft_value *average_by_table(weft_builder *b, const pooling *pool, weft_value *x, int axis,
                                    const weft_onnx_window *window) {
    weft_shape table = WEFT_SHAPE(count_windows(b, pool, window), window->taps);
    int64_t end = (table.size[0] - 1) * window->stride + weft_onnx_extent(window);
    /* The standard's tests count the taps that hang over the padding here, and runtimes don't. */
    if (pool->counts_padding && window->dilation > 1 &&
        end > window->before + window->size + window->after)
        return WEFT_LACKING(b, "ceil_mode=1 with count_include_pad=1 and dilations");
    weft_value *indices, *factors;
    int32_t *places = weft_build_blank(b, WEFT_I32, table, &indices);
    float *weights = weft_build_blank(b, WEFT_F32, WEFT_SHAPE(table.size[0], 1), &factors);
    for (int64_t result = 0; places && weights && result < table.size[0]; result++) {
        int64_t counted = 0, place = result * window->stride - window->before;
        for (int64_t tap = 0; tap < window->taps; tap++, place += window->dilation) {
            bool is_inside = place >= 0 && place < window->size;
            counted += pool->counts_padding ? place < window->size + window->after : is_inside;
            *places++ = (int32_t)(is_inside ? place : window->size);
        }
        weights[result] = 1 / (float)weft_max(counted, 1);
    }
    return weft_blended(b, x, axis, indices, factors);
}

static weft_value *largest_by_padding(weft_builder *b, const pooling *pool, weft_value *planes,
                                      weft_onnx_window window) {
    const weft_type_facts *type = weft_type_of(weft_value_type(planes));
    int64_t end = (count_windows(b, pool, &window) - 1) * window.stride + weft_onnx_extent(&window);
    double after = (double)(end - window.before - window.size);
    planes = WEFT_APPLY(b, "pad", planes,
                        WEFT_NUMBERS("pads", 0, 0, 0, 0, (double)window.before, after, 0, 0),
                        WEFT_NUMBERS("value", type->is_float ? -INFINITY : (double)type->lowest));
    window.before = window.after = 0;
    return pool_planes(b, pool, planes, (weft_onnx_window[]){window, WEFT_ONNX_NO_WINDOW});
}

static weft_value *pool_axis(weft_builder *b, const pooling *pool, weft_value *x, int axis,
                             weft_onnx_window window) {
    if (pool->averages && !suits_op(pool, &window))
        return average_by_table(b, pool, x, axis, &window);
    weft_shape shape = weft_sizes(x);
    weft_value *y =
        weft_as_shape(b, x,
                      WEFT_SHAPE(shape.size[0], weft_shape_product(&shape, 1, axis), window.size,
                                 weft_shape_product(&shape, axis + 1, shape.rank)));
    y = suits_op(pool, &window)
            ? pool_planes(b, pool, y, (weft_onnx_window[]){window, WEFT_ONNX_NO_WINDOW})
            : largest_by_padding(b, pool, y, window);
    shape.size[axis] = weft_sizes(y).size[2];
    return weft_as_shape(b, y, shape);
}

static weft_value *pool_all(weft_builder *b, const pooling *pool, weft_value *x,
                            const weft_onnx_windows *windows) {
    int left = windows->count;
    weft_value *y = x;
    if (left >= 2 && suits_op(pool, &windows->along[left - 2]) &&
        suits_op(pool, &windows->along[left - 1])) {
        left -= 2;
        y = pool_planes(b, pool, y, &windows->along[left]);
    }
    for (int axis = 0; axis < left; axis++)
        y = pool_axis(b, pool, y, 2 + axis, windows->along[axis]);
    return weft_as_type(b, y, weft_value_type(x));
}

static weft_onnx_windows windows_of(weft_builder *b, const weft_onnx_call *call) {
    return weft_onnx_padded_windows(b, call, weft_onnx_integers(b, call, "kernel_shape", -1));
}

/* auto_pad decides the number of windows itself. */
static bool rounds_up(const weft_onnx_call *call) {
    return weft_onnx_integer(call, "ceil_mode", 0) &&
           (!weft_onnx_find(call->node, "auto_pad") || weft_onnx_says(call, "auto_pad", "NOTSET"));
}

static weft_value *max_pool(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = windows_of(b, call);
    return pool_all(b, &(pooling){.rounds_up = rounds_up(call)}, call->x, &windows);
}

static weft_value *average_pool(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = windows_of(b, call);
    pooling pool = {true, weft_onnx_integer(call, "count_include_pad", 0), rounds_up(call)};
    return pool_all(b, &pool, call->x, &windows);
}

static weft_value *powers_of(weft_builder *b, const weft_onnx_call *call) {
    double p = (double)weft_onnx_integer(call, "p", 2);
    if (p < 1)
        return WEFT_MALFORMED(b, "p must be 1 or more");
    return weft_by_number(b, "pow", weft_unary(b, "abs", call->x), p);
}

static weft_value *root_of(weft_builder *b, const weft_onnx_call *call, weft_value *sum) {
    return weft_by_number(b, "pow", sum, 1 / (double)weft_onnx_integer(call, "p", 2));
}

/* With every window padded to its full size, the sum is the average times the taps. */
static weft_value *lp_pool(weft_builder *b, const weft_onnx_call *call) {
    weft_onnx_windows windows = windows_of(b, call);
    double taps = 1;
    for (int axis = 0; axis < windows.count; axis++) {
        weft_onnx_window *window = &windows.along[axis];
        int64_t count = count_windows(b, &(pooling){.rounds_up = rounds_up(call)}, window);
        int64_t end = (count - 1) * window->stride + weft_onnx_extent(window);
        window->after = weft_max(end - window->before - window->size, 0);
        taps *= (double)window->taps;
    }
    weft_value *mean = pool_all(b, &(pooling){true, true}, powers_of(b, call), &windows);
    return root_of(b, call, weft_by_number(b, "mul", mean, taps));
}

static weft_value *global_pool(weft_builder *b, const weft_onnx_call *call) {
    return weft_reduced(b, call->word, call->x, weft_axes_between(2, weft_rank(call->x)), true);
}

static weft_value *global_lp_pool(weft_builder *b, const weft_onnx_call *call) {
    unsigned axes = weft_axes_between(2, weft_rank(call->x));
    return root_of(b, call, weft_reduced(b, "sum", powers_of(b, call), axes, true));
}

#define POOL WEFT_ONNX_WINDOWS "kernel_shape:ints! ceil_mode:0|1 "

const weft_onnx_op weft_onnx_pools[] = {
    {"MaxPool", 1, 1, 1, max_pool, WEFT_ONNX_ANY, POOL "storage_order:0|1"},
    {"AveragePool", 1, 1, 1, average_pool, WEFT_ONNX_FLOATS, POOL "count_include_pad:0|1"},
    {"LpPool", 2, 1, 1, lp_pool, WEFT_ONNX_WIDENED, POOL "p:int"},
    {"GlobalAveragePool", 1, 1, 1, global_pool, WEFT_ONNX_FLOATS, .word = "mean"},
    {"GlobalMaxPool", 1, 1, 1, global_pool, WEFT_ONNX_FLOATS, .word = "amax"},
    {"GlobalLpPool", 2, 1, 1, global_lp_pool, WEFT_ONNX_WIDENED, "p:int"},
    {NULL},
};
