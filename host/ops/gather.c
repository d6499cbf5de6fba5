#include "ops/gather.h"

#include <inttypes.h>

#include "base/integers.h"
#include "layouts/tiling.h"
#include "ops/general.h"
#include "ops/tile.h"

weft_status weft_gather_check_sides(const weft_call *call) {
    const int64_t longest = 1 << 20;
    const weft_shape *from = &call->inputs[0].shape, *to = &call->output.shape;
    for (int axis = to->rank - 2; axis < to->rank; axis++)
        if (weft_max(from->size[axis], to->size[axis]) > longest)
            return WEFT_FAIL(WEFT_UNSUPPORTED,
                             "a side goes from %" PRId64 " to %" PRId64
                             ", and the limit is %" PRId64 "; split the tensor",
                             from->size[axis], to->size[axis], longest);
    return WEFT_OK;
}

ratio_plan weft_ratio_plan(int64_t times, int64_t plus, int64_t over) {
    return (ratio_plan){(int)times, (int)plus, (int)over, (float)times / (float)over,
                        (float)plus / (float)over};
}

static bool plan_general(const weft_job *job, weft_launch *launch) {
    gather_plan plan = {.map = weft_general_launch(job, "gather", 1, launch)};
    job->call->op->sources->describe(job, weft_general_rank(job), &plan, &launch->options);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}

static bool plan_tile(const weft_job *job, weft_launch *launch) {
    const weft_sources *sources = job->call->op->sources;
    weft_nest nest;
    return sources->nest && weft_job_suits_vectors(job) && sources->nest(job, &nest) &&
           weft_tile_map(job, &nest, launch);
}

/* An axis that has several steps, each of that length, or -1. */
static int axis_with_stride(const weft_view *view, int64_t stride) {
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (weft_view_steps(view, axis) > 1 && view->stride[axis] == stride)
            return axis;
    return -1;
}

typedef struct {
    int inner, outer; /* axes; there may be no outer one */
    int64_t depth, length;
    weft_view starts; /* the first element of each */
} row_shape;

static void take_axis(row_shape *row, int axis) {
    row->length *= weft_view_steps(&row->starts, axis);
    row->starts.shape.size[axis] = 1;
}

/* A row runs along a block's lanes or the axis of stride 1, and on along the next if it follows. */
static row_shape row_shape_of(const weft_view *output) {
    row_shape row = {.inner = output->block_axis, .length = output->block, .starts = *output};
    if (row.inner < 0)
        row.inner = axis_with_stride(output, 1);
    if (row.inner >= 0 && output->stride[row.inner] == output->block)
        take_axis(&row, row.inner);
    row.depth = row.length;
    row.outer = axis_with_stride(&row.starts, row.depth);
    if (row.outer >= 0)
        take_axis(&row, row.outer);
    return row;
}

static bool should_stream(const weft_job *job, const row_shape *row) {
    bool fills_lines = weft_job_element_bytes(job, 0) * WEFT_LANES == WEFT_CACHE_LINE_BYTES &&
                       row->starts.offset % WEFT_LANES == 0;
    for (int axis = 0; axis < row->starts.shape.rank; axis++)
        fills_lines &=
            weft_view_steps(&row->starts, axis) == 1 || row->starts.stride[axis] % WEFT_LANES == 0;
    return fills_lines && weft_job_may_stream(job);
}

static gather_rows_plan cut_rows(const weft_job *job, const row_shape *row, int64_t row_count) {
    const int64_t items_per_unit = 256;
    int64_t pieces_per_row = weft_divide_up(row->length, PLAN_PIECE_LENGTH);
    int64_t pieces = row_count * pieces_per_row;
    int64_t per_item = weft_max(weft_divide_up(pieces, job->device->compute_units * items_per_unit),
                                PLAN_PIECE_LENGTH / row->length);
    gather_rows_plan plan = {(int)row->depth, (int)row->length, (int)pieces_per_row, (int)pieces,
                             (int)per_item};
    for (int operand = 1; operand < weft_job_operands(job); operand++)
        plan.input_end[operand] = (int)weft_view_end(&job->views[operand]);
    return plan;
}

static bool plan_rows(const weft_job *job, weft_launch *launch) {
    int rank = weft_general_rank(job);
    weft_view output = weft_view_raise_rank(&job->views[0], rank);
    row_shape row = row_shape_of(&output);
    if (!weft_job_suits_vectors(job) || weft_job_element_bytes(job, 0) > 4 || row.inner < 0)
        return false;
    gather_plan plan = {
        .map = {weft_job_arithmetic(job, launch), weft_walk_plan(&row.starts, rank)}};
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        plan.map.views[operand] = weft_view_plan(&job->views[operand], rank);
    plan.map.walk.size[row.inner] = (int)output.shape.size[row.inner];
    plan.rows = cut_rows(job, &row, plan.map.walk.count / output.block);
    job->call->op->sources->describe(job, rank, &plan, &launch->options);
    weft_job_add_word(job, launch);
    weft_text_add(&launch->options, " -DRANK=%d -DINNER_AXIS=%d -DOUTER_AXIS=%d -DSTREAMS=%d", rank,
                  row.inner, row.outer, should_stream(job, &row));
    weft_launch_set(launch, "gather_rows",
                    weft_divide_up(plan.rows.piece_count, plan.rows.pieces_per_item), 1);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}

const weft_variant weft_gather_variants[] = {
    {"general", plan_general}, {"tile", plan_tile}, {"rows", plan_rows}, {NULL}};
