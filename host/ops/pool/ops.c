/* Pools over the last two axes. */
#include "ops/pool/ops.h"

#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/core/general.h"
#include "ops/reduce/ops.h"

enum { ROWS, COLUMNS, SIDES };

typedef struct {
    int64_t size, kernel, stride, dilation, before, after;
} sliding;

static bool is_adaptive(const weft_call *call) {
    return weft_arguments_list(&call->arguments, "size")->count > 0;
}

static sliding sliding_of(const weft_call *call, int side) {
    const weft_arguments *arguments = &call->arguments;
    const weft_shape *shape = &call->inputs[0].shape;
    int64_t kernel = weft_arguments_integer_or(arguments, "kernel", side, 1);
    return (sliding){.size = shape->size[shape->rank - SIDES + side],
                     .kernel = kernel,
                     .stride = weft_arguments_integer_or(arguments, "stride", side, kernel),
                     .dilation = weft_arguments_integer_or(arguments, "dilation", side, 1),
                     .before = weft_arguments_integer_or(arguments, "padding", side, 0),
                     .after = weft_arguments_integer_or(arguments, "padding", SIDES + side, 0)};
}

static weft_status count_windows(const weft_call *call, int side, int64_t *count) {
    const char *name = side == ROWS ? "height" : "width";
    sliding axis = sliding_of(call, side);
    int64_t extent = (axis.kernel - 1) * axis.dilation + 1;
    int64_t padded = axis.before + axis.size + axis.after;
    if (weft_max(axis.before, axis.after) > extent / 2)
        return WEFT_REFUSE("the padding %" PRId64 " is more than half the window's %s, %" PRId64,
                           weft_max(axis.before, axis.after), name, extent);
    if (padded + axis.stride + axis.dilation > INT32_MAX)
        return WEFT_FAIL(WEFT_UNSUPPORTED, "the padded %s, stride and dilation add up past %d",
                         name, INT32_MAX);
    bool rounds_up = weft_arguments_integer(&call->arguments, "ceil_mode");
    int64_t room = padded - extent + (rounds_up ? axis.stride - 1 : 0);
    if (room < 0)
        return WEFT_REFUSE("the window's %s, %" PRId64 ", is more than the padded input's, %" PRId64
                           "; use a smaller kernel, or an adaptive pool",
                           name, extent, padded);
    /* A window that rounding up adds must start inside the input. */
    *count = room / axis.stride + 1;
    if (rounds_up && (*count - 1) * axis.stride >= axis.before + axis.size)
        --*count;
    return WEFT_OK;
}

static weft_status infer(weft_call *call) {
    weft_shape *shape = &call->output.shape;
    *shape = call->inputs[0].shape;
    WEFT_TRY(weft_shape_check_planes(shape));
    for (int side = ROWS; side < SIDES; side++) {
        int64_t *size = &shape->size[shape->rank - SIDES + side];
        if (is_adaptive(call))
            *size = weft_arguments_integer_or(&call->arguments, "size", side, 0);
        else
            WEFT_TRY(count_windows(call, side, size));
    }
    return WEFT_OK;
}

static window_args window_args_of(const weft_call *call, int side) {
    sliding axis = sliding_of(call, side);
    const weft_shape *output = &call->output.shape;
    bool counts_padding = weft_arguments_integer(&call->arguments, "count_include_pad");
    return (window_args){.input_size = (int)axis.size,
                         .output_size = (int)output->size[output->rank - SIDES + side],
                         .taps = (int)axis.kernel,
                         .stride = (int)axis.stride,
                         .dilation = (int)axis.dilation,
                         .padding = (int)axis.before,
                         .counted_first = counts_padding ? (int)-axis.before : 0,
                         .counted_end = (int)(axis.size + (counts_padding ? axis.after : 0))};
}

static bool divides(const window_args *axis) {
    return axis->input_size % axis->output_size == 0;
}

/* Adaptive windows that divide the input are sliding ones, which need no division. */
static void adapt(window_args *axis, bool slides) {
    axis->taps = axis->stride = slides ? axis->input_size / axis->output_size : 0;
}

void weft_pool_windows(const weft_problem *problem, window_args *rows, window_args *columns,
                       weft_launch *launch) {
    *rows = window_args_of(problem->call, ROWS);
    *columns = window_args_of(problem->call, COLUMNS);
    weft_text_add(&launch->options, " -DREDUCE_%s -DDILATED=%d", weft_problem_function(problem),
                  rows->dilation > 1 || columns->dilation > 1);
    /* Windows that overlap read each element many times, from the cache. */
    launch->operations +=
        4.0 * rows->taps * columns->taps * (double)weft_shape_count(&problem->views[0].shape);
    if (!is_adaptive(problem->call))
        return;
    bool slides = divides(rows) && divides(columns);
    adapt(rows, slides);
    adapt(columns, slides);
    bool is_wide = weft_max((int64_t)rows->input_size * rows->output_size,
                            (int64_t)columns->input_size * columns->output_size) > INT32_MAX;
    if (!slides)
        weft_text_add(&launch->options, " -DADAPTIVE%s", is_wide ? " -DWIDE_WINDOWS" : "");
}

/* The two axes if one window is the whole plane, which makes the pool a reduction; else 0. */
static unsigned reduced_axes(const weft_call *call) {
    const weft_shape *output = &call->output.shape;
    for (int side = ROWS; side < SIDES; side++) {
        sliding axis = sliding_of(call, side);
        bool covers_all =
            axis.kernel == axis.size && axis.dilation == 1 && axis.before == 0 && axis.after == 0;
        if (output->size[output->rank - SIDES + side] != 1 || !(covers_all || is_adaptive(call)))
            return 0;
    }
    return 3U << (output->rank - SIDES);
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    if (reduced_axes(problem->call))
        return weft_reduce_general(problem, reduced_axes(problem->call), launch);
    pool_args args = {.general = weft_general_launch(problem, "pool/general", 1, launch)};
    weft_pool_windows(problem, &args.rows, &args.columns, launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    return reduced_axes(problem->call) &&
           weft_reduce_tile(problem, reduced_axes(problem->call), launch);
}

static bool plan_tree(const weft_problem *problem, weft_launch *launch) {
    unsigned axes = reduced_axes(problem->call);
    return axes ? weft_reduce_tree(problem, axes, launch) : weft_pool_tree(problem, launch);
}

static const weft_variant variants[] = {{"general", plan_general},
                                        {"tile", plan_tile},
                                        {"rows", weft_pool_rows},
                                        {"tree", plan_tree},
                                        {NULL}};

static const weft_parameter to_size[] = {
    {"size", "the result's height and width", WEFT_PAIR, WEFT_NOT_NEGATIVE, WEFT_REQUIRED},
    {NULL},
};

#define SLIDING_PARAMETERS(...)                                                                    \
    WEFT_PARAMETERS(                                                                               \
        {"kernel", "the window's height and width", WEFT_PAIR, WEFT_POSITIVE, WEFT_REQUIRED},      \
        {"stride", "between windows; by default the kernel", WEFT_PAIR, WEFT_POSITIVE,             \
         WEFT_OPTIONAL},                                                                           \
        {"padding", "at most half the window", WEFT_SIDES, WEFT_NOT_NEGATIVE},                     \
        {"ceil_mode", "keeps a last window that hangs over the edge", WEFT_FLAG}, __VA_ARGS__)

#define POOL(op, text)                                                                             \
    .name = #op, .summary = (text), WEFT_ONE_INPUT, .channels_first = true, .infer = infer,        \
    .family = WEFT_FAMILY_POOL, .variants = variants
#define AVERAGE .function = "mean", .arithmetic = WEFT_MAKES_FRACTIONS
#define LARGEST .function = "amax", .arithmetic = WEFT_KEEPS_INTEGERS

const weft_op weft_pool_ops[] = {
    {POOL(adaptive_avg_pool2d, "averages to any height and width"), AVERAGE, .parameters = to_size},
    {POOL(adaptive_max_pool2d, "the largest values, to any height and width"), LARGEST,
     .parameters = to_size},
    {POOL(avg_pool2d, "the average of a sliding window"), AVERAGE,
     .parameters = SLIDING_PARAMETERS(
         {"count_include_pad", "divides by the padding's places too", WEFT_FLAG, .fallback = 1})},
    {POOL(max_pool2d, "the largest value of a sliding window"), LARGEST,
     .parameters = SLIDING_PARAMETERS(
         {"dilation", "between the window's elements", WEFT_PAIR, WEFT_POSITIVE, .fallback = 1})},
    {NULL},
};

weft_status weft_adaptive_avg_pool2d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y) {
    return WEFT_RUN_ON_X("adaptive_avg_pool2d", WEFT_GIVEN_LIST(size));
}

weft_status weft_adaptive_max_pool2d(weft_tensor *x, weft_list size, const weft_result *result,
                                     weft_tensor **y) {
    return WEFT_RUN_ON_X("adaptive_max_pool2d", WEFT_GIVEN_LIST(size));
}

weft_status weft_avg_pool2d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            bool ceil_mode, bool count_include_pad, const weft_result *result,
                            weft_tensor **y) {
    return WEFT_RUN_ON_X("avg_pool2d", WEFT_GIVEN_LIST(kernel), WEFT_GIVEN_LIST(stride),
                         WEFT_GIVEN_LIST(padding), WEFT_GIVEN(ceil_mode),
                         WEFT_GIVEN(count_include_pad));
}

weft_status weft_max_pool2d(weft_tensor *x, weft_list kernel, weft_list stride, weft_list padding,
                            weft_list dilation, bool ceil_mode, const weft_result *result,
                            weft_tensor **y) {
    return WEFT_RUN_ON_X("max_pool2d", WEFT_GIVEN_LIST(kernel), WEFT_GIVEN_LIST(stride),
                         WEFT_GIVEN_LIST(padding), WEFT_GIVEN_LIST(dilation),
                         WEFT_GIVEN(ceil_mode));
}
