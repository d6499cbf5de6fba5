/* Plans the norm family's `general` variant: cl_kernels/norm/general.cl, and after it
 * general_texels.cl if the output is an image. */
#include "ops/core/general.h"
#include "ops/norm/groups.h"
#include "ops/norm/planners.h"

/* Plans the final kernel, which reads each normalization group's statistics from scratch memory and
 * writes the image. `grid` is the number of groups along each axis. */
static void plan_texels(const weft_grouped_problem *grouped, const weft_shape *grid,
                        weft_launch *launch) {
    norm_texels_args args = {
        weft_general_launch(&grouped->problem, "norm/general_texels", 1, launch->final_kernel)};
    for (int axis = 0; axis < grouped->rank; axis++) {
        args.norm_group_size[axis] = weft_divisor_args(grouped->norm_group.shape.size[axis]);
        args.norm_group_count[axis] = (int)grid->size[axis];
    }
    weft_norm_add_options(&grouped->problem, launch->final_kernel);
    WEFT_LAUNCH_SET_ARGS(launch->final_kernel, args);
    launch->scratch_bytes = (size_t)weft_shape_count(grid) * STATISTICS_BYTES;
}

bool weft_norm_plan_general(const weft_problem *problem, const weft_shape *norm_group,
                            weft_launch *launch) {
    weft_grouped_problem grouped = weft_norm_simplify(problem, norm_group);
    const weft_shape *terms = &grouped.norm_group.shape;
    /* Work-items are dealt out as for an op with one output for each normalization group. */
    weft_problem by_group = grouped.problem;
    weft_shape grid = weft_norm_grid(&grouped, terms);
    by_group.views[0] = weft_view_dense(&grid, WEFT_NCHW);
    int items_per_output = weft_general_items_per_output(&by_group, weft_shape_count(terms),
                                                         terms->size[grouped.rank - 1] > 1);
    norm_args args = {weft_general_launch(&by_group, "norm/general", items_per_output, launch),
                      weft_norm_order_over(terms)};
    weft_norm_fill_args(&grouped, terms, &args, launch);
    if (weft_problem_is_image(problem, 0))
        plan_texels(&grouped, &grid, launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
