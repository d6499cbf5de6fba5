/* Simplifies a norm's problem for all variants but `tree`: sorts its axes as the input
 * lies in memory, and merges neighbouring ones. The shape of a normalization group, the elements
 * that share their statistics, is sorted and merged with them. */
#include "ops/norm/groups.h"

#include "base/integers.h"
#include "ops/core/general.h"

static void permute(weft_grouped_problem *grouped, const int *order) {
    for (int operand = 0; operand < weft_problem_operands(&grouped->problem); operand++)
        grouped->problem.views[operand] =
            weft_view_permute(&grouped->problem.views[operand], order);
    grouped->norm_group = weft_view_permute(&grouped->norm_group, order);
}

void weft_norm_move_axis(weft_grouped_problem *grouped, int from, int to) {
    int order[WEFT_MAX_RANK];
    for (int axis = 0, next = 0; axis < grouped->rank; axis++) {
        /* The other axes are taken in turn, stepping over `from`. */
        next += axis != to && next == from;
        order[axis] = axis == to ? from : next++;
    }
    permute(grouped, order);
}

/* The key that axes are sorted by: the distance between neighbours in the input. The lanes of a
 * block lie innermost, and an axis of size 1 may as well be outermost. */
static int64_t spacing(const weft_grouped_problem *grouped, int axis) {
    const weft_view *input = &grouped->problem.views[1];
    return input->shape.size[axis] == 1 ? INT64_MAX
           : axis == input->block_axis  ? 0
                                        : input->stride[axis];
}

static void sort_as_the_input_lies(weft_grouped_problem *grouped) {
    for (int axis = 1; axis < grouped->rank; axis++) {
        int place = 0;
        while (place < axis && spacing(grouped, place) >= spacing(grouped, axis))
            place++;
        weft_norm_move_axis(grouped, axis, place);
    }
}

/* Two axes can become one if a single stride describes both in every operand, and a normalization
 * group is still one range of the merged axis. */
static bool can_merge(const weft_grouped_problem *grouped, int outer, int inner) {
    int64_t size = grouped->problem.views[0].shape.size[inner];
    for (int operand = 0; operand < weft_problem_operands(&grouped->problem); operand++) {
        const weft_view *view = &grouped->problem.views[operand];
        if (view->block_axis == outer || view->block_axis == inner ||
            view->stride[outer] != view->stride[inner] * size)
            return false;
    }
    return grouped->norm_group.shape.size[outer] == 1 ||
           grouped->norm_group.shape.size[inner] == size;
}

/* The inner axis takes over the outer one, which stays in place with size 1. */
static void merge(weft_shape *shape, int outer, int inner) {
    shape->size[inner] *= shape->size[outer];
    shape->size[outer] = 1;
}

weft_grouped_problem weft_norm_simplify(const weft_problem *problem, const weft_shape *norm_group) {
    weft_grouped_problem grouped = {*problem, weft_view_dense(norm_group, WEFT_NCHW),
                                    weft_general_rank(problem)};
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        grouped.problem.views[operand] =
            weft_view_raise_rank(&problem->views[operand], grouped.rank);
    grouped.norm_group = weft_view_raise_rank(&grouped.norm_group, grouped.rank);
    sort_as_the_input_lies(&grouped);
    for (int inner = 1; inner < grouped.rank; inner++) {
        if (!can_merge(&grouped, inner - 1, inner))
            continue;
        for (int operand = 0; operand < weft_problem_operands(problem); operand++)
            merge(&grouped.problem.views[operand].shape, inner - 1, inner);
        merge(&grouped.norm_group.shape, inner - 1, inner);
    }
    sort_as_the_input_lies(&grouped);
    return grouped;
}

void weft_norm_part_groups(weft_grouped_problem *grouped) {
    int last = grouped->rank - 1;
    int64_t length = grouped->norm_group.shape.size[last];
    const weft_view *output = &grouped->problem.views[0];
    bool may_part =
        length > 1 && output->shape.size[last] > length && output->shape.size[last - 1] == 1;
    for (int operand = 0; operand < weft_problem_operands(&grouped->problem); operand++)
        may_part &= grouped->problem.views[operand].block_axis < last - 1;
    for (int operand = 0; may_part && operand < weft_problem_operands(&grouped->problem);
         operand++) {
        weft_view *view = &grouped->problem.views[operand];
        view->shape.size[last - 1] = view->shape.size[last] / length;
        view->shape.size[last] = length;
        view->stride[last - 1] = length * view->stride[last];
    }
}

order_args weft_norm_order_over(const weft_shape *shape) {
    weft_view view = weft_view_dense(shape, WEFT_NCHW);
    return weft_order_args(&view, shape->rank);
}

weft_shape weft_norm_grid(const weft_grouped_problem *grouped, const weft_shape *box) {
    weft_shape grid = *box;
    for (int axis = 0; axis < grouped->rank; axis++)
        grid.size[axis] =
            weft_divide_up(grouped->problem.views[0].shape.size[axis], box->size[axis]);
    return grid;
}

void weft_norm_add_options(const weft_problem *problem, weft_launch *launch) {
    weft_text_add(&launch->options, " -DREDUCE_sum -DNORMALIZE_%s", weft_problem_function(problem));
    if (problem->call->op->adds_residual)
        weft_text_add(&launch->options, " -DADDS_RESIDUAL");
}

void weft_norm_fill_args(const weft_grouped_problem *grouped, const weft_shape *box,
                         norm_args *args, weft_launch *launch) {
    const weft_view *output = &grouped->problem.views[0];
    for (int axis = 0; axis < grouped->rank; axis++)
        args->step[axis] = (int)box->size[axis];
    for (int operand = 0; operand < weft_problem_operands(&grouped->problem); operand++)
        args->general.views[operand] =
            weft_view_args(&grouped->problem.views[operand], grouped->rank);
    args->general.numbers.terms = (float)weft_shape_count(&grouped->norm_group.shape);
    args->padding_lanes = weft_view_padding_lanes(output);
    if (output->block_axis >= 0)
        args->last_channel = (int)output->shape.size[output->block_axis] - 1;
    weft_norm_add_options(&grouped->problem, launch);
}
