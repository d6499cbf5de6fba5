/* The variants of every op that only moves data. */
#include "cl_kernels/movement/args.h"
#include "ops/core/families.h"
#include "ops/core/general.h"
#include "ops/cpu/tile.h"
#include "ops/gpu/nest.h"

/* Number `axis` of an array over a shape's axes, once those are raised to `rank`. */
static int raised(const int64_t *values, const weft_shape *shape, int rank, int axis, int filler) {
    int own = axis - (rank - shape->rank);
    return own < 0 ? filler : (int)values[own];
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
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

static bool nest_of(const weft_problem *problem, weft_nest *nest) {
    weft_movement movement = problem->call->op->movement(problem->call);
    return weft_problem_bytes(problem, 1) > 0 &&
           weft_movement_nest(&movement, &problem->views[1], &problem->views[0], nest);
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return weft_problem_suits_cpu_vectors(problem) && nest_of(problem, &nest) &&
           weft_tile_map(problem, &nest, launch);
}

static bool plan_vector(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return nest_of(problem, &nest) && weft_gpu_plan_vector(problem, &nest, launch);
}

static bool plan_transpose(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return nest_of(problem, &nest) && weft_gpu_plan_transpose(problem, &nest, launch);
}

const weft_variant weft_movement_variants[] = {{"general", plan_general},
                                               {"tile", plan_tile},
                                               {"vector", plan_vector},
                                               {"transpose", plan_transpose},
                                               {NULL}};
