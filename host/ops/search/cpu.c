/* Plans the search family's `rows` variants for processors, in which a work-item takes whole rows,
 * or a long chunk of x, and stores its results itself. */
#include "base/integers.h"
#include "ops/core/general.h"
#include "ops/search/planners.h"

/* A work-item that has fewer elements than this is not worth waking another core for. */
enum { FEWEST_ELEMENTS = 8192 };

/* These kernels write no images and no padding lanes. */
static bool suits_processor(const weft_problem *problem) {
    return problem->profile->is_processor && !problem->images &&
           weft_view_padding_lanes(&problem->views[0]) == 0;
}

/* Shares the rows among work-items, each of which is to find the first `wanted` entries of a row,
 * and needs `other_words` of scratch memory besides those. */
static row_shares_args share_rows(const weft_problem *problem, const weft_sorted_rows *rows,
                                  int64_t wanted, int64_t other_words, const char *kernel_name,
                                  weft_launch *launch) {
    const int64_t line_words = 16;
    int64_t rows_per_item =
        weft_max(weft_divide_up(rows->count, weft_problem_cpu_items(problem, 8)),
                 weft_divide_up(FEWEST_ELEMENTS, rows->length));
    int64_t items = weft_divide_up(rows->count, rows_per_item);
    int64_t capacity = CAPACITY(wanted, rows->length);
    int64_t entry_words = rows->has_wide_keys ? 4 : 2;
    int64_t item_words = weft_round_up(other_words + 2 * capacity * entry_words, line_words);
    weft_launch_set(launch, kernel_name, items, 1);
    launch->scratch_bytes = (size_t)(items * item_words) * sizeof(uint32_t);
    return (row_shares_args){weft_view_args(&rows->output, weft_general_rank(problem)),
                             .rows = (int)rows->count,
                             .rows_per_item = (int)rows_per_item,
                             .length = (int)rows->length,
                             .places = (int)rows->places,
                             .item_words = (int)item_words};
}

bool weft_argsort_plan_rows(const weft_problem *problem, weft_launch *launch) {
    if (!suits_processor(problem))
        return false;
    weft_sorted_rows rows = weft_argsort_rows(problem);
    cpu_argsort_args args = {
        weft_rows_args(problem, &rows, launch),
        share_rows(problem, &rows, rows.places, 0, "search/cpu_argsort", launch)};
    if (rows.has_wide_keys)
        weft_text_add(&launch->options, " -DWIDE_KEYS");
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_nms_plan_rows(const weft_problem *problem, weft_launch *launch) {
    if (!suits_processor(problem))
        return false;
    weft_sorted_rows rows = weft_nms_rows(problem);
    int64_t kept_words = weft_round_up(rows.places, BLOCK_BOXES) * BLOCK_FIELDS;
    cpu_nms_args args = {
        weft_rows_args(problem, &rows, launch),
        share_rows(problem, &rows, rows.length, kept_words, "search/cpu_nms", launch),
        weft_boxes_args(problem)};
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_nonzero_plan_rows(const weft_problem *problem, weft_launch *launch) {
    if (!suits_processor(problem) || !weft_view_is_dense(&problem->views[0], WEFT_NCHW))
        return false;
    /* A second chunk also costs a second launch. */
    nonzero_args args = weft_nonzero_args(problem, weft_problem_cpu_items(problem, 4),
                                          INT64_C(4) * FEWEST_ELEMENTS, launch);
    weft_launch_set(launch, "search/cpu_nonzero", args.chunks, 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    launch->scratch_bytes = args.chunks * sizeof(uint32_t);
    return true;
}
