/* Plans the norm family's `rows` variant, cl_kernels/norm/cpu_rows.cl, for processors. The kernel's
 * vectors run along the last axis, the lane axis. A normalization group is the elements that share
 * their statistics. A row group, which the kernel takes at once, is one normalization group, or as
 * many whole ones as fit side by side in a vector. */
#include "base/integers.h"
#include "layouts/tiling.h"
#include "ops/norm/groups.h"
#include "ops/norm/planners.h"

/* The kernel loops directly over the axis before the lane axis. This moves there the innermost of
 * the other axes that a normalization group spans. */
static void choose_loop_axis(weft_grouped_problem *grouped) {
    int axis = grouped->rank - 2;
    while (axis > 0 && grouped->norm_group.shape.size[axis] == 1)
        axis--;
    weft_norm_move_axis(grouped, axis, grouped->rank - 2);
}

/* The operand's entry in SPANS: how many consecutive lanes are neighbours in its memory, or 0 if
 * all lanes are the same element. */
static int span_of(const weft_view *view, int64_t row_group_length) {
    int lane_axis = view->shape.rank - 1;
    if (view->block_axis != lane_axis)
        return view->stride[lane_axis] == 0 ? 0 : view->stride[lane_axis] == 1 ? WEFT_LANES : 1;
    bool starts_at_blocks =
        row_group_length % view->block == 0 || row_group_length >= view->shape.size[lane_axis];
    return starts_at_blocks ? view->block : 1;
}

static void add_accesses(const weft_grouped_problem *grouped, int64_t row_group_length,
                         weft_text *options) {
    int blocked = 0;
    for (int operand = 0; operand < weft_problem_operands(&grouped->problem); operand++) {
        const weft_view *view = &grouped->problem.views[operand];
        weft_text_add(options, "%s%d",
                      operand ? "," : " -DSPANS=", span_of(view, row_group_length));
        blocked |= (view->block_axis >= 0) << operand;
    }
    weft_text_add(options, " -DBLOCKED=%d", blocked);
}

/* Deals the row groups out evenly, but gives each work-item at least about 4096 elements, so that
 * it is worth starting. */
static int row_groups_per_item(const weft_problem *problem, int64_t row_groups,
                               int64_t elements_each) {
    const int64_t fewest_elements = 4096;
    return (int)weft_max(weft_divide_up(row_groups, weft_problem_cpu_items(problem, 256)),
                         fewest_elements / elements_each);
}

bool weft_norm_plan_rows(const weft_problem *problem, const weft_shape *norm_group,
                         weft_launch *launch) {
    if (!weft_problem_suits_cpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4)
        return false;
    weft_grouped_problem grouped = weft_norm_simplify(problem, norm_group);
    choose_loop_axis(&grouped);
    int lane_axis = grouped.rank - 1, loop_axis = lane_axis - 1;
    weft_shape row_group = grouped.norm_group.shape, runs = row_group;
    int64_t group_length = row_group.size[lane_axis],
            size = grouped.problem.views[0].shape.size[lane_axis];
    row_group.size[lane_axis] =
        weft_min(group_length * weft_max(WEFT_LANES / group_length, 1), size);
    /* The kernel has loops of its own over the last two axes. `runs` is the rest of a group's
     * shape, each index of which starts one run of those loops. */
    runs.size[lane_axis] = runs.size[loop_axis] = 1;
    weft_shape grid = weft_norm_grid(&grouped, &row_group);
    norm_args args = {
        .general = {weft_problem_arithmetic(problem, launch), weft_norm_order_over(&grid)},
        .terms = weft_norm_order_over(&runs),
        .rows = {(int)group_length, (int)row_group.size[lane_axis], (int)size,
                 (int)row_group.size[loop_axis]}};
    weft_norm_fill_args(&grouped, &row_group, &args, launch);
    args.rows.row_groups_per_item =
        row_groups_per_item(problem, args.general.order.count, weft_shape_count(&row_group));
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        args.rows.end[operand] = (int)weft_view_end(&grouped.problem.views[operand]);
    weft_problem_add_word(problem, launch);
    add_accesses(&grouped, row_group.size[lane_axis], &launch->options);
    weft_text_add(&launch->options, " -DRANK=%d", grouped.rank);
    weft_launch_set(launch, "norm/cpu_rows",
                    weft_divide_up(args.general.order.count, args.rows.row_groups_per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
