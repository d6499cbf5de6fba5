/* Plans the resample family's variants for processors.
 *
 * `rows` runs cl_kernels/resample/cpu_rows.cl. A row is a run of the output's memory along one or
 * two axes. It is cut into pieces, and a patch is the same piece of up to 16 rows. The kernel keeps
 * a table of where a piece's elements come from, which serves every row. An op blends if it sums
 * several such sources, its taps, and does not just copy one.
 *
 * `tile` takes only a problem that is a loop nest, and runs it as a copy, through
 * ops/cpu/tile.h. */
#include "base/integers.h"
#include "layouts/tiling.h"
#include "ops/core/general.h"
#include "ops/cpu/tile.h"
#include "ops/resample/planners.h"
#include "ops/resample/sources.h"

/* How the output is cut into rows, each of which is one run of memory. */
typedef struct {
    int inner, outer;      /* the axes that a row runs along; `outer` may be -1 */
    int patch;             /* the axis along which a patch's rows follow each other */
    int64_t depth, length; /* a row's elements along the inner axis, and in all */
    weft_view starts;      /* the first element of each row */
} row_shape;

/* An axis that has this stride and more than one step, or -1. */
static int axis_with_stride(const weft_view *view, int64_t stride) {
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (weft_view_steps(view, axis) > 1 && view->stride[axis] == stride)
            return axis;
    return -1;
}

/* Extends the row over the whole axis. */
static void take_axis(row_shape *row, int axis) {
    row->length *= weft_view_steps(&row->starts, axis);
    row->starts.shape.size[axis] = 1;
}

/* Among the axes that a row does not run along, chooses the one with the shortest stride. An axis
 * of size 1 is the last resort. */
static int choose_patch_axis(const row_shape *row) {
    int best = -1;
    int64_t shortest = INT64_MAX;
    for (int axis = 0; axis < row->starts.shape.rank; axis++) {
        int64_t step = row->starts.shape.size[axis] > 1 ? row->starts.stride[axis] : INT64_MAX;
        if (axis != row->inner && axis != row->outer && step <= shortest) {
            best = axis;
            shortest = step;
        }
    }
    return best;
}

/* Whether the axis is the height or, if the op scales three `sides`, the depth. */
static bool is_scaled_before_width(const weft_view *view, int axis, int sides) {
    return axis >= view->shape.rank - sides && axis < view->shape.rank - 1;
}

/* A row runs along a block's lanes or the axis of stride 1, and continues along a second axis if
 * that follows directly in memory. If the op blends, a row does not continue along the height or
 * the depth, whose taps the kernel finds once for each row. Otherwise it does not continue if it is
 * already 16 vectors long, or may be at another size, since shorter rows then share one table of
 * sources. */
static row_shape row_shape_of(const weft_view *output, int64_t fixed_run, bool blends, int sides) {
    row_shape row = {.inner = output->block_axis, .length = output->block, .starts = *output};
    if (row.inner < 0)
        row.inner = axis_with_stride(output, 1);
    if (row.inner >= 0 && output->stride[row.inner] == output->block)
        take_axis(&row, row.inner);
    row.depth = row.length;
    row.outer = axis_with_stride(&row.starts, row.depth);
    bool is_long = row.depth >= 16L * WEFT_LANES || (fixed_run && row.depth > fixed_run);
    if (blends ? is_scaled_before_width(output, row.outer, sides) : is_long)
        row.outer = -1;
    if (row.outer >= 0)
        take_axis(&row, row.outer);
    row.patch = choose_patch_axis(&row);
    return row;
}

/* The kernel blends only if a row does not run along the height or the depth, and
 * an element has at most MAX_ROWS_TAPS taps along each. `reach` is the number of taps less one. */
static bool can_blend(const row_shape *row, const resample_args *args, int sides) {
    return !is_scaled_before_width(&row->starts, row->inner, sides) &&
           weft_max(args->height.reach, args->width.reach) < MAX_ROWS_TAPS;
}

/* Whether to keep the input's rows once they are blended along the width. That pays if the blend
 * takes shuffles, as it does with few channels side by side, and several rows need it. */
static bool should_keep_lines(const weft_problem *problem, const row_shape *row,
                              const weft_view *output, const resample_args *args) {
    int width = output->shape.rank - 1;
    return (row->inner == width || (row->outer == width && row->depth < WEFT_LANES)) &&
           (weft_problem_is_open(problem) || output->shape.size[width - 1] > args->height.size);
}

/* Stores may bypass the cache if each vector fills one aligned cache line. A kernel that keeps
 * lines stores a piece at once, and finds the whole cache lines in any that is long enough to have
 * several. */
static bool should_stream(const weft_problem *problem, const row_shape *row, bool keeps_lines) {
    if (keeps_lines &&
        row->length * weft_problem_element_bytes(problem, 0) >= 4L * WEFT_CACHE_LINE_BYTES)
        return weft_problem_may_stream(problem);
    bool fills_lines =
        weft_problem_element_bytes(problem, 0) * WEFT_LANES == WEFT_CACHE_LINE_BYTES &&
        row->starts.offset % WEFT_LANES == 0;
    for (int axis = 0; axis < row->starts.shape.rank; axis++)
        fills_lines &=
            weft_view_steps(&row->starts, axis) == 1 || row->starts.stride[axis] % WEFT_LANES == 0;
    return fills_lines && weft_problem_may_stream(problem);
}

/* Cuts the rows into pieces and patches, and deals the patches out. Each work-item builds its own
 * tables, so there are only enough work-items to even out the cores' load. */
static void cut_into_patches(const weft_problem *problem, const row_shape *row,
                             resample_args *args) {
    const int64_t fewest_elements = 16384;
    weft_view corners = row->starts;
    corners.shape.size[row->patch] = weft_divide_up(corners.shape.size[row->patch], WEFT_LANES);
    args->general.order = weft_order_args(&corners, corners.shape.rank);
    int64_t vectors = weft_divide_up(row->length, WEFT_LANES);
    int64_t pieces = weft_divide_up(vectors, MAX_PIECE_VECTORS);
    resample_rows_args *rows = &args->rows;
    rows->depth = (int)row->depth;
    rows->length = (int)row->length;
    rows->piece_length = (int)weft_divide_up(vectors, pieces) * WEFT_LANES;
    rows->patches_per_piece = (int)(args->general.order.count / corners.block);
    rows->patch_count =
        rows->patches_per_piece * (int)weft_divide_up(row->length, rows->piece_length);
    rows->patches_per_item =
        (int)weft_max(weft_divide_up(rows->patch_count, weft_problem_cpu_items(problem, 8)),
                      fewest_elements / WEFT_LANES / rows->piece_length);
}

/* The kernel prefetches the same piece of a later row, far enough ahead to cover memory's
 * latency. */
static void aim_prefetches(const weft_problem *problem, const row_shape *row, resample_args *args) {
    const int64_t elements_ahead = 1024;
    int64_t rows = weft_divide_up(elements_ahead, args->rows.piece_length);
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        args->rows.ahead[operand] =
            (int)weft_min(rows * args->general.views[operand].stride[row->patch], INT32_MAX);
}

bool weft_resample_plan_rows(const weft_problem *problem, weft_launch *launch) {
    if (!weft_problem_suits_cpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4)
        return false;
    int rank = weft_general_rank(problem), sides = weft_op_spatial_axes(problem->call->op);
    resample_args args = {.general.numbers = weft_problem_arithmetic(problem, launch)};
    problem->call->op->sources->describe(problem, rank, &args, &launch->options);
    bool blends = problem->call->interpolates || problem->call->op->arithmetic != WEFT_MOVES;
    weft_view output = weft_view_raise_rank(&problem->views[0], rank);
    row_shape row = row_shape_of(&output, problem->open.fixed_runs[0], blends, sides);
    if (row.inner < 0 || (blends && !can_blend(&row, &args, sides)))
        return false;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        args.general.views[operand] = weft_view_args(&problem->views[operand], rank);
    for (int axis = 0; axis < rank; axis++)
        args.rows.size[axis] = (int)output.shape.size[axis];
    cut_into_patches(problem, &row, &args);
    aim_prefetches(problem, &row, &args);
    weft_problem_add_word(problem, launch);
    bool keeps_lines = blends && should_keep_lines(problem, &row, &output, &args);
    weft_text_add(&launch->options,
                  " -DRANK=%d -DINNER_AXIS=%d -DOUTER_AXIS=%d -DPATCH_AXIS=%d -DSTREAMS=%d", rank,
                  row.inner, row.outer, row.patch, should_stream(problem, &row, keeps_lines));
    weft_text_add(&launch->options, " -DKEEPS_LINES=%d", keeps_lines);
    weft_launch_set(launch, "resample/cpu_rows",
                    weft_divide_up(args.rows.patch_count, args.rows.patches_per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_resample_plan_tile(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return weft_problem_suits_cpu_tiles(problem) && weft_resample_nest(problem, &nest) &&
           weft_tile_elementwise(problem, &nest, launch);
}
