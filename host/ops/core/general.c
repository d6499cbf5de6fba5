/* The launch and the kernel arguments that every family's `general` variant shares. Its work-items
 * are numbered in the output's memory order, and each turns its number into an index, from which
 * the strides give every operand's address. */
#include "ops/core/general.h"

#include "base/integers.h"

int weft_general_rank(const weft_problem *problem) {
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        if (problem->views[operand].shape.rank > 4)
            return WEFT_MAX_RANK;
    return 4;
}

/* Whether the axis `inner` changes faster in memory than `outer`. With equal strides, the later
 * axis does. */
static bool lies_inside(const weft_view *view, int inner, int outer) {
    return view->stride[inner] == view->stride[outer] ? inner > outer
                                                      : view->stride[inner] < view->stride[outer];
}

order_args weft_order_args(const weft_view *view, int rank) {
    weft_view raised = weft_view_raise_rank(view, rank);
    weft_shape padded = weft_view_padded_shape(&raised);
    order_args args = {.count = (unsigned)weft_shape_count(&padded),
                       .block_axis = raised.block_axis,
                       .block_shift = __builtin_ctz((unsigned)raised.block)};
    for (int axis = 0; axis < rank; axis++) {
        /* The index along an axis is position / period % steps, where the position counts elements,
         * or whole blocks in a blocked layout. The period is the product of the steps of all faster
         * axes. */
        int64_t period = 1;
        for (int inner = 0; inner < rank; inner++)
            if (lies_inside(&raised, inner, axis))
                period = weft_multiply(period, weft_view_steps(&raised, inner));
        args.steps[axis] = weft_divisor_args(weft_view_steps(&raised, axis));
        args.period[axis] = weft_divisor_args(weft_min(period, INT32_MAX));
    }
    if (raised.block_axis >= 0)
        args.blocked_size = (int)raised.shape.size[raised.block_axis];
    return args;
}

shape_args weft_shape_args(const weft_shape *shape, int rank) {
    shape_args args = {0};
    for (int axis = 0; axis < rank; axis++)
        args.size[axis] = weft_divisor_args(weft_shape_size_from_end(shape, rank - axis));
    return args;
}

int weft_general_items_per_output(const weft_problem *problem, int64_t terms,
                                  bool are_terms_adjacent) {
    int items_per_output = (int)weft_min(
        WEFT_KNOB(problem, "team", problem->profile->items_per_output, 1, 8, 16, 32, 64),
        weft_problem_group_size(problem));
    weft_shape padded = weft_view_padded_shape(&problem->views[0]);
    int64_t results = weft_shape_count(&padded);
    bool are_results_few = results < weft_problem_items_to_fill(problem);
    /* Sharing helps if it makes neighbouring work-items read neighbouring terms, or if there are
     * too few outputs to fill the device. At least half of the work-items must get a term. */
    bool pays = terms >= items_per_output / 2 && (are_terms_adjacent || are_results_few);
    return pays && results * items_per_output <= INT32_MAX ? items_per_output : 1;
}

general_args weft_general_args(const weft_problem *problem, weft_launch *launch) {
    int rank = weft_general_rank(problem);
    general_args args = {.numbers = weft_problem_arithmetic(problem, launch),
                         .order = weft_order_args(&problem->views[0], rank)};
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        args.views[operand] = weft_view_args(&problem->views[operand], rank);
    if (problem->is_scattered)
        args.views[0].stride[1] = 0; /* with a fused shuffle, `scatter` gives a channel's offset */
    weft_text_add(&launch->options, " -DRANK=%d", rank);
    return args;
}

general_args weft_general_launch(const weft_problem *problem, const char *kernel_name,
                                 int items_per_output, weft_launch *launch) {
    general_args args = weft_general_args(problem, launch);
    bool has_texels = weft_problem_is_image(problem, 0) && problem->views[0].block == TEXEL_LANES;
    int64_t outputs = args.order.count / (has_texels ? TEXEL_LANES : 1);
    weft_text_add(&launch->options, " -DITEMS_PER_OUTPUT=%d", items_per_output);
    weft_launch_set(launch, kernel_name, outputs * items_per_output,
                    weft_problem_group_size(problem));
    return args;
}
