/* Plans the index family's only variant, `general`: cl_kernels/index/general.cl. */
#include "ops/core/general.h"
#include "cl_kernels/index/args.h"
#include "ops/index/planners.h"

enum { OUTPUT, X, INDICES };

/* A view of x with the output's axes, which gives an element's address but for the indexed axis.
 * That axis is replaced by `axes_in_its_place` axes of size 1, which broadcast, and the kernel adds
 * its offset from the index that it loads. */
static weft_view without_axis(const weft_view *x, int axis, int axes_in_its_place) {
    weft_view rest = {.offset = x->offset, .block = 1, .block_axis = -1};
    for (int x_axis = 0; x_axis < x->shape.rank; x_axis++) {
        if (x_axis == x->block_axis && x_axis != axis) {
            rest.block = x->block;
            rest.block_axis = rest.shape.rank;
        }
        for (int place = 0; place < (x_axis == axis ? axes_in_its_place : 1); place++) {
            rest.stride[rest.shape.rank] = x->stride[x_axis];
            weft_shape_append(&rest.shape, x_axis == axis ? 1 : x->shape.size[x_axis]);
        }
    }
    return rest;
}

bool weft_index_plan_general(const weft_problem *problem, weft_launch *launch) {
    const weft_view *x = &problem->views[X];
    bool by_element = problem->call->op->indexes_each_element;
    int axis;
    weft_call_axis(problem->call, &axis);

    /* Both inputs are lined up with the output's axes, so that the kernel can address them by the
     * output's index. */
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
