/* Plans the norm family's `tree` variant, cl_kernels/norm/gpu_tree.cl, for GPUs. This file only
 * spells the problem as a loop nest; ops/gpu/tree.c deals the nest out to work-items. */
#include "base/integers.h"
#include "ops/gpu/tree.h"
#include "ops/norm/groups.h"
#include "ops/norm/planners.h"

/* Along axis k, loop k counts the elements inside a normalization group, which share their
 * statistics, and loop rank + k counts the groups. Besides the addresses, the nest gets an index
 * with the role POSITION, which is the group's row-major number. */
bool weft_norm_plan_tree(const weft_problem *problem, const weft_shape *norm_group,
                         weft_launch *launch) {
    int rank = norm_group->rank;
    weft_nest nest = {.loop_count = (int)weft_max(2 * (int64_t)rank, 1), .size = {1}};
    weft_index_map index_maps[MAX_OPERANDS] = {weft_index_map_identity(rank)};
    for (int axis = 0; axis < rank; axis++) {
        nest.size[axis] = index_maps[0].step[rank + axis] = norm_group->size[axis];
        nest.size[rank + axis] = problem->views[0].shape.size[axis] / norm_group->size[axis];
        index_maps[0].axis[rank + axis] = axis;
    }
    for (int operand = 1; operand < MAX_OPERANDS; operand++)
        index_maps[operand] = index_maps[0];
    weft_nest_place(&nest, problem->views, index_maps, weft_problem_operands(problem));
    weft_affine_index *group_number = weft_nest_add_affine(&nest, WEFT_AFFINE_POSITION, 0);
    for (int64_t loop = 2 * (int64_t)rank - 1, step = 1; loop >= rank; step *= nest.size[loop--])
        group_number->step[loop] = step;
    weft_norm_add_options(problem, launch);
    return weft_tree_normalize(
        problem, &nest, (tree_args){.nest.numbers.terms = (float)weft_shape_count(norm_group)},
        launch);
}
