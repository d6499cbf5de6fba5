/* Plans the `general` variant of the movement ops, which suits every problem. It passes the op's
 * weft_movement (layouts/movement.h) to cl_kernels/movement/general.cl as kernel arguments. */
#include "ops/core/general.h"
#include "cl_kernels/movement/args.h"
#include "ops/movement/planners.h"

/* `values` has one number for each axis of `shape`. Returns the number for `axis` once axes have
 * been put in front of the shape to raise it to `rank`. Those new axes get `filler`. */
static int raised(const int64_t *values, const weft_shape *shape, int rank, int axis, int filler) {
    int original_axis = axis - (rank - shape->rank);
    return original_axis < 0 ? filler : (int)values[original_axis];
}

bool weft_movement_plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_movement movement = problem->call->op->movement(problem->call);
    const weft_window *source = &movement.source, *target = &movement.target;
    movement_args args = {.general = weft_general_launch(problem, "movement/general", 1, launch)};
    int rank = weft_general_rank(problem);
    for (int axis = 0; axis < rank; axis++) {
        args.target_start[axis] = raised(target->start, &target->shape, rank, axis, 0);
        args.target_size[axis] = raised(target->shape.size, &target->shape, rank, axis, 1);
        args.source_start[axis] = raised(source->start, &source->shape, rank, axis, 0);
        args.source_step[axis] = raised(source->step, &source->shape, rank, axis, 1);
        args.source_size[axis] = raised(source->shape.size, &source->shape, rank, axis, 1);
        args.input_size[axis] = raised(problem->views[1].shape.size, &source->shape, rank, axis, 1);
    }
    /* A movement cuts the source's window into parts, which are factors of its axes, and reorders
     * them. The kernel takes the parts in the target's order, the innermost first. */
    for (int place = movement.part_count - 1; place >= 0; place--) {
        int part = movement.order[place];
        if (movement.size[part] == 1)
            continue;
        args.part_size[args.part_count] = (int)movement.size[part];
        args.part_source_stride[args.part_count++] =
            (int)weft_movement_source_stride(&movement, part);
    }
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
