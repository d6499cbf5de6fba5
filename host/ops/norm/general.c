/* Plans the norm family's `general` variant: cl_kernels/norm/general.cl, and after it
 * general_texels.cl if the output is an image. */
#include "ops/core/general.h"
#include "ops/norm/groups.h"
#include "ops/norm/planners.h"

static void plan_texels(const weft_grouped_problem *sets, const weft_shape *grid,
                        weft_launch *launch) {
    norm_texels_args args = {
        weft_general_launch(&sets->problem, "norm/general_texels", 1, launch->final_kernel)};
    for (int axis = 0; axis < sets->rank; axis++) {
        args.set_size[axis] = weft_divisor_args(sets->set.shape.size[axis]);
        args.sets[axis] = (int)grid->size[axis];
    }
    weft_norm_add_options(&sets->problem, launch->final_kernel);
    WEFT_LAUNCH_SET_ARGS(launch->final_kernel, args);
    launch->scratch_bytes = (size_t)weft_shape_count(grid) * STATISTICS_BYTES;
}

bool weft_norm_plan_general(const weft_problem *problem, const weft_shape *set,
                            weft_launch *launch) {
    weft_grouped_problem sets = weft_norm_simplify(problem, set);
    const weft_shape *terms = &sets.set.shape;
    /* Teams are given out as if each set were one result. */
    weft_problem by_set = sets.problem;
    weft_shape grid = weft_norm_grid(&sets, terms);
    by_set.views[0] = weft_view_dense(&grid, WEFT_NCHW);
    int items_per_output = weft_general_items_per_output(&by_set, weft_shape_count(terms),
                                                         terms->size[sets.rank - 1] > 1);
    norm_args args = {weft_general_launch(&by_set, "norm/general", items_per_output, launch),
                      weft_norm_order_over(terms)};
    weft_norm_fill_args(&sets, terms, &args, launch);
    if (weft_problem_is_image(problem, 0))
        plan_texels(&sets, &grid, launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
