/* Plans the pools' variants for processors. To fold is to combine elements into their sum or their
 * largest.
 *
 * `rows` runs cl_kernels/pool/cpu_rows.cl. That kernel folds the rows of each window into a line in
 * private memory, and then folds along the line. A strip is the block of channels, output rows and
 * output columns whose lines fit that memory together. This file sizes the strips.
 *
 * `tile` takes only a pool whose window is the whole plane, and runs it as a reduction. */
#include "base/integers.h"
#include "cl_kernels/pool/args.h"
#include "layouts/tiling.h"
#include "ops/pool/planners.h"
#include "ops/pool/windows.h"
#include "ops/reduce/planners.h"

/* The kernel takes an image as a volume of depth 1. */
enum { N, C, D, H, W, RANK };

/* The room for a strip's lines, in 4-byte numbers: half of a 32 KiB first-level cache. */
enum { LINES_LENGTH = 4096 };

/* How many channels lie side by side in memory. */
static int64_t adjacent_channels(const weft_view *view) {
    return view->block_axis == C ? view->block : view->stride[C] == 1 ? view->shape.size[C] : 1;
}

/* The longest stretch of the input's axis that `outputs` neighbouring windows can cover. An
 * adaptive pool whose windows differ has 0 taps. */
static int64_t covered_by(const window_args *axis, int64_t outputs) {
    if (axis->taps == 0)
        return weft_divide_up(outputs * axis->input_size, axis->output_size) + 1;
    return (outputs - 1) * axis->stride + (int64_t)(axis->taps - 1) * axis->dilation + 1;
}

/* Sizes the strips so that their lines fit in LINES_LENGTH. `adjacent` is how many channels lie
 * side by side in the input. Fails if a single window is too wide for that. */
static bool size_strips(pool_rows_args *args, int64_t adjacent) {
    int64_t room = LINES_LENGTH / covered_by(&args->columns, 1);
    if (room < weft_min(adjacent, WEFT_LANES))
        return false;
    args->strip_channels = (int)(adjacent <= room ? adjacent : room / WEFT_LANES * WEFT_LANES);
    int columns = args->columns.output_size;
    while (covered_by(&args->columns, columns) * args->strip_channels > LINES_LENGTH)
        columns = (int)weft_divide_up(columns, 2);
    args->strip_columns = columns;
    args->line_pitch =
        (int)weft_round_up(covered_by(&args->columns, columns) * args->strip_channels, WEFT_LANES);
    args->strip_rows = LINES_LENGTH / args->line_pitch;
    args->channel_strips = (int)weft_divide_up(args->channels, args->strip_channels);
    return true;
}

/* Deals each plane's output rows out to work-items. A plane is one strip's channels of one
 * image, at one depth of the output. */
static void deal_out_rows(pool_rows_args *args, const weft_problem *problem, int64_t planes) {
    int64_t items = weft_divide_up(weft_problem_cpu_items(problem, 256), planes);
    args->item_rows = (int)weft_divide_up(args->rows.output_size, items);
    args->items_per_plane = (int)weft_divide_up(args->rows.output_size, args->item_rows);
}

/* How far the kernel prefetches ahead of its loads, in elements: to the same columns some rows
 * further down, far enough to cover memory's latency. */
static int prefetch_distance(const weft_problem *problem, const pool_rows_args *args,
                             int64_t row_stride) {
    const int64_t fewest_bytes = 8 << 10;
    /* The kernel reads up to 3 rows of a window together, and the prefetch must lie past them. */
    int64_t fewest_rows = covered_by(&args->rows, 1) <= 3 ? 4 : 2;
    int64_t row_bytes = (int64_t)args->columns.input_size * args->strip_channels *
                        weft_problem_element_bytes(problem, 1);
    return (int)weft_min(weft_max(fewest_rows, fewest_bytes / row_bytes) * row_stride, INT32_MAX);
}

/* Stores may bypass the cache only if each vector of channels fills one aligned cache line. */
static bool should_stream(const weft_problem *problem, const weft_view *output) {
    bool fills_lines =
        weft_problem_element_bytes(problem, 0) * WEFT_LANES == WEFT_CACHE_LINE_BYTES &&
        output->offset % WEFT_LANES == 0;
    for (int axis = 0; axis < RANK; axis++)
        fills_lines &= output->stride[axis] % WEFT_LANES == 0 ||
                       (axis == D && output->shape.size[D] == 1) ||
                       (axis == C && output->block == 1);
    return fills_lines && weft_problem_may_stream(problem);
}

/* Chooses what the lanes of a vector are as the kernel folds along a line. They are channels
 * (CHANNEL_LANES) if at least 4 lie side by side, or else the elements of one wide window
 * (WINDOW_LANES), or else neighbouring outputs, whose windows lie COLUMN_STEP apart. The head of
 * cl_kernels/pool/cpu_rows.cl lists all the options. */
static void add_lane_options(const weft_problem *problem, const pool_rows_args *args,
                             const weft_view *output, weft_text *options) {
    int channels = args->strip_channels;
    int lanes = channels < 4 ? 0 : channels == 4 || channels == 8 ? channels : WEFT_LANES;
    int column_step = lanes ? 0 : args->columns.stride * channels;
    bool are_adjacent = !lanes               ? output->stride[W] == 1
                        : output->block == 1 ? output->stride[C] == 1
                                             : output->block >= lanes;
    weft_text_add(options, " -DLINES_LENGTH=%d -DCHANNEL_LANES=%d -DCOLUMN_STEP=%d", LINES_LENGTH,
                  lanes, column_step <= 2 ? column_step : 0);
    bool is_wide = !lanes && channels == 1 && args->columns.dilation == 1 &&
                   covered_by(&args->columns, 1) >= WEFT_LANES / 2 && column_step != 1;
    weft_text_add(options, " -DWINDOW_LANES=%d", is_wide);
    bool is_short =
        args->columns.taps > 0 && args->columns.taps <= 3 && args->columns.dilation == 1;
    weft_text_add(options, " -DSHORT_TAPS=%d", is_short ? args->columns.taps : 0);
    weft_text_add(options, " -DADJACENT_LANES=%d -DSTREAMS=%d", are_adjacent,
                  should_stream(problem, output));
}

/* The kernel can follow blocks along the channels only. */
static bool blocks_only_channels(const weft_view *view) {
    return view->block_axis < 0 || view->block_axis == C;
}

/* Whether the kernel can take these windows. Its sums are not compensated, so their rounding error
 * grows with their length, which must be limited. A dilation above the input's height or depth
 * could step over every row, which would leave a line unwritten. */
static bool has_fitting_windows(const weft_problem *problem, const pool_rows_args *args) {
    const int64_t longest_sum = 1024;
    bool is_average = problem->call->op->arithmetic == WEFT_MAKES_FRACTIONS;
    return args->planes.dilation <= args->planes.input_size &&
           args->rows.dilation <= args->rows.input_size &&
           (!is_average || (args->planes.input_size > 1 ? covered_by(&args->planes, 1) : 1) *
                                       covered_by(&args->rows, 1) +
                                   covered_by(&args->columns, 1) <=
                               longest_sum);
}

/* An operand as N,C,D,H,W. One with too many axes for that keeps a higher rank. */
static weft_view as_volumes(const weft_problem *problem, int operand) {
    bool is_3d = problem->call->op->is_3d;
    weft_view view = weft_view_raise_rank(&problem->views[operand], is_3d ? RANK : RANK - 1);
    return is_3d || view.shape.rank > RANK ? view : weft_view_insert_axis(&view, D);
}

bool weft_pool_plan_rows(const weft_problem *problem, weft_launch *launch) {
    weft_view output = as_volumes(problem, 0), input = as_volumes(problem, 1);
    if (!weft_problem_suits_cpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4 ||
        input.shape.rank > RANK || !blocks_only_channels(&input) || !blocks_only_channels(&output))
        return false;
    pool_rows_args args = {.numbers = weft_problem_arithmetic(problem, launch),
                           .views = {weft_view_args(&output, RANK), weft_view_args(&input, RANK)},
                           .channels = (int)output.shape.size[C],
                           .padded_channels = (int)weft_view_padded_shape(&output).size[C]};
    weft_pool_windows(problem, &args.planes, &args.rows, &args.columns, launch);
    if (!has_fitting_windows(problem, &args) || !size_strips(&args, adjacent_channels(&input)))
        return false;
    int64_t planes = output.shape.size[N] * output.shape.size[D] * args.channel_strips;
    deal_out_rows(&args, problem, planes);
    weft_problem_add_word(problem, launch);
    args.ahead = prefetch_distance(problem, &args, input.stride[H]);
    add_lane_options(problem, &args, &output, &launch->options);
    weft_launch_set(launch, "pool/cpu_rows", planes * args.items_per_plane, 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_pool_plan_tile(const weft_problem *problem, weft_launch *launch) {
    return weft_pool_reduced_axes(problem->call) &&
           weft_reduce_plan_tile(problem, weft_pool_reduced_axes(problem->call), launch);
}
