/* Plans the norm family's `rows` variant, cl_kernels/norm/cpu_rows.cl, for processors. The kernel's
 * vectors run along the last axis, the lane axis. A normalization group is the elements that share
 * their statistics. A row group, which the kernel takes at once, is one normalization group, or as
 * many whole ones as fit side by side in a vector. Where the groups are short runs of memory, the
 * simpler kernel cpu_lines.cl takes its place. */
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

/* Whether the problem is a matrix with a normalization group in each row, whose elements are
 * neighbours in every operand. Batches of such lines pay only while they are short, so their length
 * must not be an open size. */
static bool has_lines(const weft_grouped_problem *grouped) {
    const int64_t longest = 256;
    const weft_problem *problem = &grouped->problem;
    const weft_shape *shape = &problem->views[0].shape;
    int lane_axis = grouped->rank - 1;
    int64_t length = shape->size[lane_axis], fixed_run = problem->open.fixed_runs[1];
    bool suits = length >= WEFT_LANES && length <= longest && (!fixed_run || fixed_run >= length) &&
                 grouped->norm_group.shape.size[lane_axis] == length &&
                 weft_shape_count(&grouped->norm_group.shape) == length &&
                 weft_shape_product(shape, 0, lane_axis - 1) == 1;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        suits &= problem->views[operand].block_axis < 0 &&
                 problem->views[operand].stride[lane_axis] == 1;
    return suits;
}

static bool plan_lines(const weft_grouped_problem *grouped, weft_launch *launch) {
    const weft_problem *problem = &grouped->problem;
    int line_axis = grouped->rank - 2;
    int64_t lines = problem->views[0].shape.size[line_axis],
            length = problem->views[0].shape.size[line_axis + 1];
    int64_t per_item = row_groups_per_item(problem, lines, length);
    norm_lines_args args = {weft_problem_arithmetic(problem, launch), (int)lines, (int)length,
                            (int)weft_round_up(per_item, WEFT_LANES)};
    args.numbers.terms = (float)length;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++) {
        args.offset[operand] = (int)problem->views[operand].offset;
        args.stride[operand] = lines > 1 ? (int)problem->views[operand].stride[line_axis] : 0;
    }
    weft_norm_add_options(problem, launch);
    weft_problem_add_word(problem, launch);
    weft_text_add(&launch->options, " -DIS_RAGGED=%d", length % WEFT_LANES != 0);
    weft_launch_set(launch, "norm/cpu_lines", weft_divide_up(lines, args.lines_per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_norm_plan_rows(const weft_problem *problem, const weft_shape *norm_group,
                         weft_launch *launch) {
    if (!weft_problem_suits_cpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4)
        return false;
    weft_grouped_problem grouped = weft_norm_simplify(problem, norm_group);
    weft_grouped_problem parted = grouped;
    weft_norm_part_groups(&parted);
    if (has_lines(&parted))
        return plan_lines(&parted, launch);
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
