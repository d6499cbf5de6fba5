#include "ops/norm/groups.h"

#include "base/integers.h"
#include "ops/core/general.h"

static void permute(weft_grouped_problem *sets, const int *order) {
    for (int operand = 0; operand < weft_problem_operands(&sets->problem); operand++)
        sets->problem.views[operand] = weft_view_permute(&sets->problem.views[operand], order);
    sets->set = weft_view_permute(&sets->set, order);
}

void weft_norm_move_axis(weft_grouped_problem *sets, int from, int to) {
    int order[WEFT_MAX_RANK];
    for (int axis = 0, next = 0; axis < sets->rank; axis++) {
        next += axis != to && next == from;
        order[axis] = axis == to ? from : next++;
    }
    permute(sets, order);
}

/* The lanes of a block lie innermost, and an axis of size 1 may as well be outermost. */
static int64_t spacing(const weft_grouped_problem *sets, int axis) {
    const weft_view *input = &sets->problem.views[1];
    return input->shape.size[axis] == 1 ? INT64_MAX
           : axis == input->block_axis  ? 0
                                        : input->stride[axis];
}

static void sort_as_the_input_lies(weft_grouped_problem *sets) {
    for (int axis = 1; axis < sets->rank; axis++) {
        int place = 0;
        while (place < axis && spacing(sets, place) >= spacing(sets, axis))
            place++;
        weft_norm_move_axis(sets, axis, place);
    }
}

/* Every operand must run on evenly, and a set must stay one range. */
static bool can_merge(const weft_grouped_problem *sets, int outer, int inner) {
    int64_t size = sets->problem.views[0].shape.size[inner];
    for (int operand = 0; operand < weft_problem_operands(&sets->problem); operand++) {
        const weft_view *view = &sets->problem.views[operand];
        if (view->block_axis == outer || view->block_axis == inner ||
            view->stride[outer] != view->stride[inner] * size)
            return false;
    }
    return sets->set.shape.size[outer] == 1 || sets->set.shape.size[inner] == size;
}

static void merge(weft_shape *shape, int outer, int inner) {
    shape->size[inner] *= shape->size[outer];
    shape->size[outer] = 1;
}

weft_grouped_problem weft_norm_simplify(const weft_problem *problem, const weft_shape *set) {
    weft_grouped_problem sets = {*problem, weft_view_dense(set, WEFT_NCHW),
                                 weft_general_rank(problem)};
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        sets.problem.views[operand] = weft_view_raise_rank(&problem->views[operand], sets.rank);
    sets.set = weft_view_raise_rank(&sets.set, sets.rank);
    sort_as_the_input_lies(&sets);
    for (int inner = 1; inner < sets.rank; inner++) {
        if (!can_merge(&sets, inner - 1, inner))
            continue;
        for (int operand = 0; operand < weft_problem_operands(problem); operand++)
            merge(&sets.problem.views[operand].shape, inner - 1, inner);
        merge(&sets.set.shape, inner - 1, inner);
    }
    sort_as_the_input_lies(&sets);
    return sets;
}

order_args weft_norm_order_over(const weft_shape *shape) {
    weft_view view = weft_view_dense(shape, WEFT_NCHW);
    return weft_order_args(&view, shape->rank);
}

weft_shape weft_norm_grid(const weft_grouped_problem *sets, const weft_shape *box) {
    weft_shape grid = *box;
    for (int axis = 0; axis < sets->rank; axis++)
        grid.size[axis] = weft_divide_up(sets->problem.views[0].shape.size[axis], box->size[axis]);
    return grid;
}

void weft_norm_add_options(const weft_problem *problem, weft_launch *launch) {
    weft_text_add(&launch->options, " -DREDUCE_sum -DNORMALIZE_%s", weft_problem_function(problem));
}

void weft_norm_fill_args(const weft_grouped_problem *sets, const weft_shape *box, norm_args *args,
                         weft_launch *launch) {
    const weft_view *output = &sets->problem.views[0];
    for (int axis = 0; axis < sets->rank; axis++)
        args->step[axis] = (int)box->size[axis];
    for (int operand = 0; operand < weft_problem_operands(&sets->problem); operand++)
        args->general.views[operand] = weft_view_args(&sets->problem.views[operand], sets->rank);
    args->general.numbers.terms = (float)weft_shape_count(&sets->set.shape);
    args->padding_lanes = weft_view_padding_lanes(output);
    if (output->block_axis >= 0)
        args->last_channel = (int)output->shape.size[output->block_axis] - 1;
    weft_norm_add_options(&sets->problem, launch);
}
