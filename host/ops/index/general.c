/* Plans the index family's only variant, `general`: cl_kernels/index/general.cl. */
#include "ops/core/general.h"
#include "cl_kernels/index/args.h"
#include "ops/index/planners.h"

enum { OUTPUT, X, INDICES };

/* x as it is read at the output's index, before the looked-up axis adds its part. */
static weft_view without_axis(const weft_view *x, int axis, int axes_in_its_place) {
    weft_view rest = {.offset = x->offset, .block = 1, .block_axis = -1};
    for (int own = 0; own < x->shape.rank; own++) {
        if (own == x->block_axis && own != axis) {
            rest.block = x->block;
            rest.block_axis = rest.shape.rank;
        }
        for (int place = 0; place < (own == axis ? axes_in_its_place : 1); place++) {
            rest.stride[rest.shape.rank] = x->stride[own];
            weft_shape_append(&rest.shape, own == axis ? 1 : x->shape.size[own]);
        }
    }
    return rest;
}

bool weft_index_plan_general(const weft_problem *problem, weft_launch *launch) {
    const weft_view *x = &problem->views[X];
    bool by_element = problem->call->op->indexes_each_element;
    int axis;
    weft_call_axis(problem->call, &axis);

    weft_problem aligned = *problem;
    weft_view *indices = &aligned.views[INDICES];
    aligned.views[X] = without_axis(x, axis, by_element ? 1 : indices->shape.rank);
    for (int later = axis + 1; later < x->shape.rank && !by_element; later++)
        *indices = weft_view_insert_axis(indices, indices->shape.rank);

    index_args args = {weft_general_launch(&aligned, "index/general", 1, launch),
                       .size = (int)x->shape.size[axis], .stride = (int)x->stride[axis],
                       .block_shift =
                           axis == x->block_axis ? __builtin_ctz((unsigned)x->block) : 0};
    args.wrap = weft_arguments_integer(&problem->call->arguments, "from_end") ? args.size : 0;
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
