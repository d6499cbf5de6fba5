/* Plans the search family's `general` variants, which are also the ones for GPUs. Each finds its
 * positions in scratch memory, in one or more passes, and a final kernel stores them in the
 * output's layout and type. */
#include "ops/core/general.h"
#include "base/integers.h"
#include "ops/gpu/sort.h"
#include "ops/search/planners.h"

static size_t bytes_of_words(int64_t words) {
    return (size_t)words * sizeof(uint32_t);
}

/* Where the rows' positions lie in the scratch memory, in words. */
typedef struct {
    int64_t first, row_step, place_step;
} found_positions;

/* `axis` is the output's axis that the rows lie along. */
static void plan_storing(const weft_problem *problem, int axis, found_positions found,
                         weft_launch *launch) {
    weft_view view = {problem->views[0].shape, .offset = found.first, .block = 1, .block_axis = -1};
    for (int other = view.shape.rank - 1; other >= 0; other--) {
        view.stride[other] = other == axis ? found.place_step : found.row_step;
        found.row_step *= other == axis ? 1 : view.shape.size[other];
    }
    positions_args args = {weft_general_launch(problem, "search/general_positions", 1, launch),
                           weft_view_args(&view, weft_general_rank(problem))};
    WEFT_LAUNCH_SET_ARGS(launch, args);
}

bool weft_argsort_plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_sorted_rows rows = weft_argsort_rows(problem);
    weft_sort_plan sort = weft_plan_sort(
        problem, (weft_sort_task){rows.count, rows.length, rows.places, rows.has_wide_keys},
        launch);
    general_argsort_args args = {.rows = weft_rows_args(problem, &rows, launch), .sort = sort.args};
    weft_launch_set(launch, "search/general_argsort", sort.items, weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    launch->passes = sort.passes;
    launch->scratch_bytes = bytes_of_words(sort.memory_words);

    int axis;
    weft_call_axis(problem->call, &axis);
    found_positions found = {sort.first_result, sort.args.row_room.size * sort.entry_words,
                             sort.entry_words};
    plan_storing(problem, axis, found, launch->final_kernel);
    return true;
}

/* The scratch memory has the sort's entries, the kept boxes and their positions. */
bool weft_nms_plan_general(const weft_problem *problem, weft_launch *launch) {
    const int64_t box_words = 4;
    weft_sorted_rows rows = weft_nms_rows(problem);
    weft_sort_plan sort =
        weft_plan_sort(problem, (weft_sort_task){rows.count, rows.length, rows.length}, launch);
    int64_t kept_boxes = weft_round_up(sort.memory_words, box_words);
    int64_t kept_positions = kept_boxes + rows.count * rows.places * box_words;
    general_nms_args args = {.rows = weft_rows_args(problem, &rows, launch),
                             .sort = sort.args,
                             .boxes = weft_boxes_args(problem),
                             .sort_passes = sort.passes,
                             .places = (int)rows.places,
                             .kept_boxes = (unsigned)kept_boxes,
                             .kept_positions = (unsigned)kept_positions};
    int group_size = weft_problem_group_size(problem);
    weft_launch_set(launch, "search/general_nms", weft_max(sort.items, rows.count * group_size),
                    group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    launch->passes = sort.passes + 1;
    launch->scratch_bytes = bytes_of_words(kept_positions + rows.count * rows.places);
    plan_storing(problem, rows.output.shape.rank - 1,
                 (found_positions){kept_positions, rows.places, 1}, launch->final_kernel);
    return true;
}

bool weft_nonzero_plan_general(const weft_problem *problem, weft_launch *launch) {
    /* Every work-group adds up the counts of the earlier chunks, so those must be few. */
    const int64_t most_chunks = 1024;
    int group_size = weft_problem_group_size(problem);
    nonzero_args args =
        weft_nonzero_args(problem, most_chunks, (int64_t)FLAGS_PER_ITEM * group_size, launch);
    weft_launch_set(launch, "search/general_nonzero", (int64_t)args.chunks * group_size,
                    group_size);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    launch->scratch_bytes = bytes_of_words((int64_t)args.chunks + 1 + args.count);

    coordinates_args final_args = {
        weft_general_launch(problem, "search/general_coordinates", 1, launch->final_kernel),
        args.shape, args.missing_axes, args.chunks};
    WEFT_LAUNCH_SET_ARGS(launch->final_kernel, final_args);
    return true;
}
