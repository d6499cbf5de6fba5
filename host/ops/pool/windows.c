/* Reads a pool's arguments into a description of its windows along each side, the depth, the height
 * and the width. A sliding pool gives its windows' size and stride. An adaptive pool gives only the
 * output's size, and its windows may differ in length. A tap is one position of a window. */
#include "ops/pool/windows.h"

#include "base/integers.h"

bool weft_pool_is_adaptive(const weft_call *call) {
    return weft_arguments_list(&call->arguments, "size")->count > 0;
}

weft_pool_side weft_pool_side_of(const weft_call *call, int side) {
    const weft_arguments *arguments = &call->arguments;
    const weft_shape *shape = &call->inputs[0].shape;
    int entry = side - weft_pool_first_side(call), sides = weft_op_spatial_axes(call->op);
    int64_t kernel = weft_arguments_integer_or(arguments, "kernel", entry, 1);
    return (weft_pool_side){.size = shape->size[shape->rank - SIDES + side],
                            .kernel = kernel,
                            .stride = weft_arguments_integer_or(arguments, "stride", entry, kernel),
                            .dilation = weft_arguments_integer_or(arguments, "dilation", entry, 1),
                            .before = weft_arguments_integer_or(arguments, "padding", entry, 0),
                            .after =
                                weft_arguments_integer_or(arguments, "padding", sides + entry, 0)};
}

static window_args window_args_of(const weft_call *call, int side) {
    if (side < weft_pool_first_side(call))
        return (window_args){1, 1, .taps = 1, .stride = 1, .dilation = 1, .counted_end = 1};
    weft_pool_side axis = weft_pool_side_of(call, side);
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

/* Where the output's size divides the input's, adaptive windows are sliding ones, which a kernel
 * finds without a division. Otherwise 0 taps mark the side as adaptive. */
static void set_adaptive_taps(window_args *axis, bool slides) {
    axis->taps = axis->stride = slides ? axis->input_size / axis->output_size : 0;
}

/* The kernel multiplies an output index by the input's size, which may pass 31 bits. */
static bool is_wide(const window_args *axis) {
    return (int64_t)axis->input_size * axis->output_size > INT32_MAX;
}

void weft_pool_windows(const weft_problem *problem, window_args *planes, window_args *rows,
                       window_args *columns, weft_launch *launch) {
    *planes = window_args_of(problem->call, PLANES);
    *rows = window_args_of(problem->call, ROWS);
    *columns = window_args_of(problem->call, COLUMNS);
    weft_text_add(&launch->options, " -DREDUCE_%s -DDILATED=%d%s", weft_problem_function(problem),
                  planes->dilation > 1 || rows->dilation > 1 || columns->dilation > 1,
                  problem->call->op->is_3d ? " -DIS_3D=1" : "");
    /* Windows that overlap read each element many times, from the cache. Each tap is counted as 4
     * multiply-adds, in the estimate by which a long launch is cut into pieces. */
    launch->operations += 4.0 * planes->taps * rows->taps * columns->taps *
                          (double)weft_shape_count(&problem->views[0].shape);
    if (!weft_pool_is_adaptive(problem->call))
        return;
    bool slides = divides(planes) && divides(rows) && divides(columns);
    set_adaptive_taps(planes, slides);
    set_adaptive_taps(rows, slides);
    set_adaptive_taps(columns, slides);
    if (!slides)
        weft_text_add(&launch->options, " -DADAPTIVE%s",
                      is_wide(planes) || is_wide(rows) || is_wide(columns) ? " -DWIDE_WINDOWS"
                                                                           : "");
}

/* An adaptive window is input_size / output_size long, and is rounded outward at both ends. If the
 * division leaves a remainder that does not itself divide output_size, some window gains an element
 * at each end. */
int64_t weft_pool_longest_window(const window_args *axis) {
    int rest = axis->input_size % axis->output_size;
    return axis->taps > 0 ? axis->taps
                          : axis->input_size / axis->output_size + (rest > 0) +
                                (rest > 0 && axis->output_size % rest != 0);
}

unsigned weft_pool_reduced_axes(const weft_call *call) {
    const weft_shape *output = &call->output.shape;
    for (int side = weft_pool_first_side(call); side < SIDES; side++) {
        weft_pool_side axis = weft_pool_side_of(call, side);
        bool covers_all =
            axis.kernel == axis.size && axis.dilation == 1 && axis.before == 0 && axis.after == 0;
        if (output->size[output->rank - SIDES + side] != 1 ||
            !(covers_all || weft_pool_is_adaptive(call)))
            return 0;
    }
    return (1U << output->rank) - (1U << (output->rank - weft_op_spatial_axes(call->op)));
}
