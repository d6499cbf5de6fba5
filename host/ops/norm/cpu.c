/* Plans the norm family's `rows` variant, cl_kernels/norm/cpu_rows.cl, for processors. The kernel's
 * vectors run along the last axis, the lane axis. A row group is one normalization group, or as
 * many whole ones as fit side by side in a vector. */
#include "base/integers.h"
#include "layouts/tiling.h"
#include "ops/norm/groups.h"
#include "ops/norm/planners.h"

/* The set's innermost axis but for the lanes' is the kernel's innermost loop. */
static void choose_loop_axis(weft_grouped_problem *sets) {
    int axis = sets->rank - 2;
    while (axis > 0 && sets->set.shape.size[axis] == 1)
        axis--;
    weft_norm_move_axis(sets, axis, sets->rank - 2);
}

/* How many lanes in a row are neighbours in the view's memory; 0 if they are one element. */
static int span_of(const weft_view *view, int64_t row_group_length) {
    int lanes = view->shape.rank - 1;
    if (view->block_axis != lanes)
        return view->stride[lanes] == 0 ? 0 : view->stride[lanes] == 1 ? WEFT_LANES : 1;
    bool starts_at_blocks =
        row_group_length % view->block == 0 || row_group_length >= view->shape.size[lanes];
    return starts_at_blocks ? view->block : 1;
}

static void add_accesses(const weft_grouped_problem *sets, int64_t row_group_length,
                         weft_text *options) {
    int blocked = 0;
    for (int operand = 0; operand < weft_problem_operands(&sets->problem); operand++) {
        const weft_view *view = &sets->problem.views[operand];
        weft_text_add(options, "%s%d",
                      operand ? "," : " -DSPANS=", span_of(view, row_group_length));
        blocked |= (view->block_axis >= 0) << operand;
    }
    weft_text_add(options, " -DBLOCKED=%d", blocked);
}

static int row_groups_per_item(const weft_problem *problem, int64_t row_groups,
                               int64_t elements_each) {
    const int64_t fewest_elements = 4096;
    return (int)weft_max(weft_divide_up(row_groups, weft_problem_shares(problem, 256)),
                         fewest_elements / elements_each);
}

bool weft_norm_plan_rows(const weft_problem *problem, const weft_shape *set, weft_launch *launch) {
    if (!weft_problem_suits_cpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4)
        return false;
    weft_grouped_problem sets = weft_norm_simplify(problem, set);
    choose_loop_axis(&sets);
    int lanes = sets.rank - 1, outer_loop = lanes - 1;
    weft_shape row_group = sets.set.shape, runs = row_group;
    int64_t extent = row_group.size[lanes], size = sets.problem.views[0].shape.size[lanes];
    row_group.size[lanes] = weft_min(extent * weft_max(WEFT_LANES / extent, 1), size);
    runs.size[lanes] = runs.size[outer_loop] = 1;
    weft_shape grid = weft_norm_grid(&sets, &row_group);
    norm_args args = {
        .general = {weft_problem_arithmetic(problem, launch), weft_norm_order_over(&grid)},
        .terms = weft_norm_order_over(&runs),
        .rows = {(int)extent, (int)row_group.size[lanes], (int)size,
                 (int)row_group.size[outer_loop]}};
    weft_norm_fill_args(&sets, &row_group, &args, launch);
    args.rows.row_groups_per_item =
        row_groups_per_item(problem, args.general.order.count, weft_shape_count(&row_group));
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        args.rows.end[operand] = (int)weft_view_end(&sets.problem.views[operand]);
    weft_problem_add_word(problem, launch);
    add_accesses(&sets, row_group.size[lanes], &launch->options);
    weft_text_add(&launch->options, " -DRANK=%d", sets.rank);
    weft_launch_set(launch, "norm/cpu_rows",
                    weft_divide_up(args.general.order.count, args.rows.row_groups_per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
