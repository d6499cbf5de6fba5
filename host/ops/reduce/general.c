/* Plans the reductions' `general` variant, cl_kernels/reduce/general.cl. */
#include "ops/core/general.h"
#include "cl_kernels/reduce/args.h"
#include "ops/reduce/planners.h"
#include "ops/reduce/terms.h"

bool weft_reduce_plan_general(const weft_problem *problem, unsigned axes, weft_launch *launch) {
    const weft_view *input = &problem->views[1];
    /* The kernel takes the terms in the input's memory order. For argmax it takes them in row-major
     * order, because a term's number is then the result. */
    weft_shape shape = weft_reduce_terms_shape(&input->shape, axes);
    weft_view terms = weft_view_dense(&shape, WEFT_NCHW);
    for (int axis = 0; axis < shape.rank && !weft_reduce_finds_indices(problem); axis++)
        terms.stride[axis] = axis == input->block_axis ? 0 : input->stride[axis];
    int64_t count = weft_shape_count(&shape);
    int items_per_output = weft_general_items_per_output(
        problem, count, weft_axes_include(axes, weft_view_innermost_axis(input)));
    reduce_args args = {weft_general_launch(problem, "reduce/general", items_per_output, launch),
                        weft_order_args(&terms, weft_general_rank(problem))};
    args.general.numbers.terms = (float)count;
    weft_text_add(&launch->options, " -DREDUCE_%s", weft_problem_function(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
