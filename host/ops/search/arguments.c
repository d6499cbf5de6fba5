/* The kernel arguments that the search family's variants share. */
#include "base/integers.h"
#include "layouts/transform.h"
#include "ops/core/general.h"
#include "ops/search/planners.h"

enum { OUTPUT, X, BOXES = 1, SCORES };

static weft_view with_axis_last(const weft_view *view, int axis) {
    int order[WEFT_MAX_RANK] = {0};
    for (int place = 0; place < view->shape.rank; place++)
        order[place] = place == view->shape.rank - 1 ? axis : place + (place >= axis);
    return weft_view_permute(view, order);
}

static weft_sorted_rows rows_along(const weft_problem *problem, int operand, int axis) {
    weft_sorted_rows rows = {with_axis_last(&problem->views[operand], axis),
                             with_axis_last(&problem->views[OUTPUT], axis)};
    rows.count = weft_shape_product(&rows.input.shape, 0, rows.input.shape.rank - 1);
    rows.length = weft_shape_size_from_end(&rows.input.shape, 1);
    rows.places = weft_shape_size_from_end(&rows.output.shape, 1);
    rows.has_wide_keys = weft_problem_element_bytes(problem, operand) > 4;
    return rows;
}

weft_sorted_rows weft_argsort_rows(const weft_problem *problem) {
    int axis;
    weft_call_axis(problem->call, &axis);
    weft_sorted_rows rows = rows_along(problem, X, axis);
    rows.is_descending = weft_arguments_integer(&problem->call->arguments, "descending");
    return rows;
}

weft_sorted_rows weft_nms_rows(const weft_problem *problem) {
    weft_sorted_rows rows = rows_along(problem, SCORES, problem->views[SCORES].shape.rank - 1);
    rows.is_descending = true;
    return rows;
}

rows_args weft_rows_args(const weft_problem *problem, const weft_sorted_rows *rows,
                         weft_launch *launch) {
    int rank = weft_general_rank(problem);
    weft_shape shape = rows->input.shape;
    shape.size[shape.rank - 1] = 1;
    weft_text_add(&launch->options, " -DRANK=%d", rank);
    return (rows_args){weft_problem_arithmetic(problem, launch), weft_shape_args(&shape, rank),
                       weft_view_args(&rows->input, rank), rows->is_descending ? UINT32_MAX : 0};
}

boxes_args weft_boxes_args(const weft_problem *problem) {
    const weft_arguments *arguments = &problem->call->arguments;
    const weft_list *least_score = weft_arguments_list(arguments, "score_threshold");
    const weft_view *boxes = &problem->views[BOXES];
    int rank = weft_general_rank(problem), batch_axes = boxes->shape.rank - 2;
    weft_view batches = weft_view_collapse(boxes, batch_axes, boxes->shape.rank,
                                           problem->views[SCORES].shape.rank - batch_axes);
    return (boxes_args){weft_view_args(boxes, rank),
                        weft_view_args(&batches, rank),
                        .is_centered = (int)weft_arguments_integer(arguments, "centered"),
                        .has_score_threshold = least_score->count,
                        .iou_threshold =
                            (float)weft_arguments_list(arguments, "iou_threshold")->values[0],
                        .score_threshold = (float)least_score->values[0]};
}

nonzero_args weft_nonzero_args(const weft_problem *problem, int64_t most_chunks, int64_t unit,
                               weft_launch *launch) {
    const weft_view *x = &problem->views[X];
    int rank = weft_general_rank(problem);
    int64_t count = weft_shape_count(&x->shape);
    int64_t length = weft_round_up(weft_divide_up(count, most_chunks), unit);
    int64_t chunks = weft_divide_up(count, length);
    weft_text_add(&launch->options, " -DRANK=%d", rank);
    launch->passes = chunks > 1 ? 2 : 1;
    return (nonzero_args){.numbers = weft_problem_arithmetic(problem, launch),
                          .shape = weft_shape_args(&x->shape, rank),
                          .view = weft_view_args(x, rank),
                          .count = (unsigned)count,
                          .chunks = (unsigned)chunks,
                          .chunk_length = (unsigned)length,
                          .is_dense = weft_view_is_dense(x, WEFT_NCHW),
                          .output_offset = (int)problem->views[OUTPUT].offset,
                          .missing_axes = rank - x->shape.rank};
}
