/* Plans the pools' variants for processors. To fold is to combine elements into their sum or their
 * largest.
 *
 * `rows` runs cl_kernels/pool/cpu_rows.cl. That kernel folds the rows of each window into a line in
 * private memory, and then folds along the line. A band is a few output rows in some channels, and
 * a strip is a range of columns in one band or 16, whose lines fit that memory together. This file
 * sizes the bands and the strips.
 *
 * `tile` takes only a pool whose window is the whole plane, and runs it as a reduction. */
#include <math.h>

#include "base/integers.h"
#include "cl_kernels/pool/args.h"
#include "layouts/tiling.h"
#include "ops/cpu/sweep.h"
#include "ops/pool/planners.h"
#include "ops/pool/windows.h"
#include "ops/reduce/planners.h"

/* The kernel takes an image as a volume of depth 1. */
enum { N, C, D, H, W, RANK };

/* What the lanes of a vector are as the kernel folds along a line. */
typedef enum { CHANNELS_IN_LANES, BANDS_IN_LANES, PLANES_IN_LANES } lane_use;

static int64_t bands_at_once(lane_use lanes) {
    return lanes == CHANNELS_IN_LANES ? 1 : WEFT_LANES;
}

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

/* Whether neighbouring windows have so much in common that it pays to fold that part once. */
static bool overlaps_much(const window_args *axis) {
    return axis->dilation == 1 && axis->taps >= 7 && axis->taps / 4 >= axis->stride;
}

/* The columns of a line for that many outputs. */
static int64_t line_columns(const window_args *axis, int64_t outputs) {
    return weft_min(covered_by(axis, outputs), axis->input_size);
}

/* The numbers that one row of a band needs in private memory, as a line or as results. */
static int64_t row_length(const pool_rows_args *args, int64_t outputs) {
    return weft_max(line_columns(&args->columns, outputs), outputs) * args->band_channels;
}

/* Sizes a band and a strip to fit `room` numbers. A band has `adjacent` channels, which is how many
 * lie side by side in the input, or else a multiple of 16. Fails if one window is too wide. */
static bool size_strips(pool_rows_args *args, int64_t adjacent, int64_t room) {
    const window_args *columns = &args->columns;
    /* If g lines share rows, each folds taps / g of those, and g * stride rows of its own. */
    int64_t rows =
        overlaps_much(&args->rows) ? (int64_t)sqrt((double)args->rows.taps / args->rows.stride) : 1;
    /* Strips overlap as their windows do, so each should be at least two windows wide. A band that
     * has only some of the channels reads short runs, and gives up rows before those get too short.
     */
    const int64_t fewest_channels = 4L * WEFT_LANES;
    int64_t outputs = weft_max(1, columns->taps / weft_max(columns->stride, 1));
    int64_t most =
        weft_max(room / rows / line_columns(columns, outputs),
                 weft_clamp(room / line_columns(columns, outputs), WEFT_LANES, fewest_channels));
    args->band_channels = (int)(adjacent <= most ? adjacent : most / WEFT_LANES * WEFT_LANES);
    if (row_length(args, 1) > room)
        return false;
    rows = weft_clamp(room / row_length(args, weft_min(outputs, columns->output_size)), 1, rows);
    outputs = columns->output_size;
    while (outputs > POOL_MOST_WINDOWS || rows * row_length(args, outputs) > room)
        outputs = weft_divide_up(outputs, 2);
    args->sharing_rows = (int)rows;
    args->strip_columns = (int)outputs;
    args->line_pitch = (int)line_columns(columns, outputs) * args->band_channels;
    /* More rows are added while both arrays stay in a first-level cache of 32 KiB. */
    rows *= weft_max(room / 4 / (rows * row_length(args, outputs)), 1);
    args->band_rows =
        (int)weft_divide_up(args->rows.output_size, weft_divide_up(args->rows.output_size, rows));
    return true;
}

/* Whether to give each lane a band. With few and tall windows, that would leave cores idle, and the
 * fold across takes little time even in one lane. */
static bool should_transpose(const weft_problem *problem, const pool_rows_args *args,
                             int64_t adjacent) {
    int64_t lines =
        weft_shape_count(&problem->views[0].shape) / args->columns.output_size / adjacent;
    return adjacent < WEFT_LANES &&
           (weft_problem_is_open(problem) || covered_by(&args->rows, 1) < 4L * WEFT_LANES ||
            lines >= (int64_t)WEFT_LANES * problem->device->compute_units);
}

/* Makes each band a whole plane, if the planes are dense, small, and enough to fill the lanes. */
static bool take_whole_planes(const weft_problem *problem, const weft_view *input,
                              pool_rows_args *args) {
    int64_t depth = args->band_channels, pitch = args->columns.input_size * depth;
    int64_t rows = weft_max(args->rows.input_size, args->rows.output_size);
    int64_t planes = input->shape.size[N] * weft_divide_up(args->channels, depth);
    if (weft_problem_is_open(problem) || problem->call->op->is_3d || input->stride[W] != depth ||
        input->stride[H] != pitch || planes < 2L * WEFT_LANES || rows > POOL_MOST_WINDOWS ||
        args->strip_columns < args->columns.output_size ||
        rows * weft_max(pitch, args->columns.output_size * depth) > POOL_ARRAY_LENGTH / WEFT_LANES)
        return false;
    args->line_pitch = (int)pitch;
    args->band_rows = args->sharing_rows = args->rows.output_size;
    return true;
}

/* Numbers the bands, and deals them out to work-items, which take `at_once` at a time. */
static void deal_out_bands(const weft_problem *problem, int64_t batch, int64_t at_once,
                           pool_rows_args *args) {
    int64_t along_channels = weft_divide_up(args->channels, args->band_channels),
            planes = batch * along_channels * args->planes.output_size;
    /* Bands are shortened if they would be too few for the cores, but not below the rows that are
     * folded together. */
    int64_t wanted = weft_divide_up(4 * at_once * problem->device->compute_units, planes);
    args->band_rows = (int)weft_min(args->band_rows,
                                    weft_max(args->rows.output_size / wanted, args->sharing_rows));
    int64_t along_height = weft_divide_up(args->rows.output_size, args->band_rows);
    args->bands_along_height = weft_divisor_args(along_height);
    args->bands_along_depth = weft_divisor_args(args->planes.output_size);
    args->bands_along_channels = weft_divisor_args(along_channels);
    args->band_count = (int)(planes * along_height);
    args->bands_per_item = (int)weft_round_up(
        weft_divide_up(args->band_count, weft_problem_cpu_items(problem, 32)), at_once);
}

/* Whether a sweep prefetches the input, and if so sets its reach: the rows that the kernel reads
 * out of order. */
static bool aim_sweep(const weft_problem *problem, const weft_view *input, lane_use lanes,
                      pool_rows_args *args) {
    int64_t height = args->rows.input_size,
            rows = weft_min(covered_by(&args->rows, 1), POOL_BATCH_ROWS);
    if (lanes == PLANES_IN_LANES)
        rows = WEFT_LANES * height;
    else if (args->strip_columns < args->columns.output_size)
        rows = weft_min(covered_by(&args->rows, bands_at_once(lanes) * args->band_rows), height);
    bool is_in_order = args->planes.input_size == 1 && input->stride[W] == args->band_channels;
    int64_t reach = rows * (height > 1 ? input->stride[H] : args->line_pitch);
    args->sweep_reach = (int)weft_min(reach, INT32_MAX);
    return is_in_order && weft_sweep_pays(problem, 1, reach);
}

/* Whether each vector of channels fills one aligned cache line of the output. */
static bool fills_lines(const weft_problem *problem, const weft_view *output) {
    bool fills = weft_problem_element_bytes(problem, 0) * WEFT_LANES == WEFT_CACHE_LINE_BYTES &&
                 output->offset % WEFT_LANES == 0;
    for (int axis = 0; axis < RANK; axis++)
        fills &= output->stride[axis] % WEFT_LANES == 0 ||
                 (axis == D && output->shape.size[D] == 1) || (axis == C && output->block == 1);
    return fills;
}

/* Adds the options of cl_kernels/pool/cpu_store.cl. */
static void add_store_options(const weft_problem *problem, const weft_view *output,
                              const pool_rows_args *args, lane_use lanes, weft_text *options) {
    bool stores_runs = lanes != CHANNELS_IN_LANES && output->stride[W] == args->band_channels &&
                       adjacent_channels(output) == args->band_channels;
    /* A vector starts at a multiple of 16 channels, unless the input has smaller blocks. */
    bool are_adjacent =
        lanes == CHANNELS_IN_LANES &&
        (output->block == 1 ? output->stride[C] == 1
                            : output->block >= WEFT_LANES && args->band_channels >= WEFT_LANES);
    bool may_stream = stores_runs || (are_adjacent && args->band_channels >= WEFT_LANES &&
                                      fills_lines(problem, output));
    weft_text_add(options, " -DSTORES_RUNS=%d -DADJACENT_LANES=%d -DSTREAMS=%d", stores_runs,
                  are_adjacent, may_stream && weft_problem_may_stream(problem));
}

/* Adds the options that say how the windows are folded. */
static void add_window_options(const weft_problem *problem, const pool_rows_args *args,
                               lane_use lanes, weft_text *options) {
    const window_args *columns = &args->columns, *rows = &args->rows;
    int64_t longest = weft_max(weft_pool_longest_window(columns), weft_pool_longest_window(rows));
    bool is_short = problem->call->op->arithmetic != WEFT_MAKES_FRACTIONS &&
                    columns->dilation == 1 && rows->dilation == 1 && longest <= 3 &&
                    !(weft_problem_is_open(problem) && weft_pool_is_adaptive(problem->call));
    weft_text_add(options, " -DSHORT_TAPS=%d", is_short ? (int)longest : 0);
    /* Van Herk's method keeps a vector for each window, and those must not overlap. */
    weft_text_add(options, " -DSHARES_ROWS=%d -DSHARES_COLUMNS=%d", overlaps_much(rows),
                  overlaps_much(columns) &&
                      args->band_channels * bands_at_once(lanes) >= WEFT_LANES);
}

/* Chooses what the lanes are, and sizes the bands and the strips. */
static bool choose_lanes(const weft_problem *problem, const weft_view *input, pool_rows_args *args,
                         lane_use *lanes) {
    int64_t adjacent = adjacent_channels(input);
    *lanes = CHANNELS_IN_LANES;
    if (!should_transpose(problem, args, adjacent) ||
        !size_strips(args, adjacent, POOL_ARRAY_LENGTH / WEFT_LANES))
        return size_strips(args, adjacent, POOL_ARRAY_LENGTH);
    *lanes = take_whole_planes(problem, input, args) ? PLANES_IN_LANES : BANDS_IN_LANES;
    return true;
}

/* The kernel can follow blocks along the channels only. */
static bool blocks_only_channels(const weft_view *view) {
    return view->block_axis < 0 || view->block_axis == C;
}

/* Whether the kernel can take these windows. Its sums are not compensated, so their rounding error
 * grows with their length, which must be limited. A dilation above the input's depth could step
 * over every plane, which would leave a line unwritten. */
static bool has_fitting_windows(const weft_problem *problem, const pool_rows_args *args) {
    const int64_t most_additions = 1500;
    bool is_average = problem->call->op->arithmetic == WEFT_MAKES_FRACTIONS;
    /* A line that shares rows has three parts, each of which may end in a short batch. */
    int64_t batches = covered_by(&args->rows, 1) / POOL_BATCH_ROWS + 3;
    int64_t additions = (args->planes.input_size > 1 ? covered_by(&args->planes, 1) : 1) * batches +
                        POOL_BATCH_ROWS + covered_by(&args->columns, 1);
    return args->planes.dilation <= args->planes.input_size &&
           (!is_average || additions <= most_additions);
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
    lane_use lanes;
    if (!has_fitting_windows(problem, &args) || !choose_lanes(problem, &input, &args, &lanes))
        return false;
    deal_out_bands(problem, output.shape.size[N], bands_at_once(lanes), &args);
    weft_text_add(&launch->options, " -DWORD=uint -DTRANSPOSES=%d -DWHOLE_PLANES=%d -DSWEEPS=%d",
                  lanes != CHANNELS_IN_LANES, lanes == PLANES_IN_LANES,
                  aim_sweep(problem, &input, lanes, &args));
    add_window_options(problem, &args, lanes, &launch->options);
    add_store_options(problem, &output, &args, lanes, &launch->options);
    weft_launch_set(launch, "pool/cpu_rows", weft_divide_up(args.band_count, args.bands_per_item),
                    1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_pool_plan_tile(const weft_problem *problem, weft_launch *launch) {
    return weft_pool_reduced_axes(problem->call) &&
           weft_reduce_plan_tile(problem, weft_pool_reduced_axes(problem->call), launch);
}
