#include "ops/norm/variants.h"

#include "base/integers.h"
#include "cl_kernels/norm/args.h"
#include "layouts/tiling.h"
#include "ops/core/general.h"
#include "ops/gpu/tree.h"

/* A job whose axes can be reordered and merged, since no kernel needs to know which is which. */
typedef struct {
    weft_problem problem;
    weft_view set; /* only its shape means anything */
    int rank;
} tiled;

static void permute(tiled *sets, const int *order) {
    for (int operand = 0; operand < weft_problem_operands(&sets->problem); operand++)
        sets->problem.views[operand] = weft_view_permute(&sets->problem.views[operand], order);
    sets->set = weft_view_permute(&sets->set, order);
}

static void move_axis(tiled *sets, int from, int to) {
    int order[WEFT_MAX_RANK];
    for (int axis = 0, next = 0; axis < sets->rank; axis++) {
        next += axis != to && next == from;
        order[axis] = axis == to ? from : next++;
    }
    permute(sets, order);
}

/* The lanes of a block lie innermost, and an axis of size 1 may as well be outermost. */
static int64_t spacing(const tiled *sets, int axis) {
    const weft_view *input = &sets->problem.views[1];
    return input->shape.size[axis] == 1 ? INT64_MAX
           : axis == input->block_axis  ? 0
                                        : input->stride[axis];
}

static void sort_as_the_input_lies(tiled *sets) {
    for (int axis = 1; axis < sets->rank; axis++) {
        int place = 0;
        while (place < axis && spacing(sets, place) >= spacing(sets, axis))
            place++;
        move_axis(sets, axis, place);
    }
}

/* Every operand must run on evenly, and a set must stay one range. */
static bool can_merge(const tiled *sets, int outer, int inner) {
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

static tiled simplified(const weft_problem *problem, const weft_shape *set) {
    tiled sets = {*problem, weft_view_dense(set, WEFT_NCHW), weft_general_rank(problem)};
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

static order_args order_over(const weft_shape *shape) {
    weft_view view = weft_view_dense(shape, WEFT_NCHW);
    return weft_order_args(&view, shape->rank);
}

/* How many boxes of that shape there are along each axis. */
static weft_shape grid_of(const tiled *sets, const weft_shape *box) {
    weft_shape grid = *box;
    for (int axis = 0; axis < sets->rank; axis++)
        grid.size[axis] = weft_divide_up(sets->problem.views[0].shape.size[axis], box->size[axis]);
    return grid;
}

static void add_options(const weft_problem *problem, weft_launch *launch) {
    weft_text_add(&launch->options, " -DREDUCE_sum -DNORMALIZE_%s", weft_problem_function(problem));
}

/* Fills in what both variants need beyond the numbers and the walks. `box` is a set or a bundle. */
static void complete(const tiled *sets, const weft_shape *box, norm_args *args,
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
    add_options(&sets->problem, launch);
}

static void plan_texels(const tiled *sets, const weft_shape *grid, weft_launch *launch) {
    norm_texels_args args = {
        weft_general_launch(&sets->problem, "norm/general_texels", 1, launch->final_kernel)};
    for (int axis = 0; axis < sets->rank; axis++) {
        args.set_size[axis] = weft_divisor_args(sets->set.shape.size[axis]);
        args.sets[axis] = (int)grid->size[axis];
    }
    add_options(&sets->problem, launch->final_kernel);
    WEFT_LAUNCH_SET_ARGS(launch->final_kernel, args);
    launch->scratch_bytes = (size_t)weft_shape_count(grid) * STATISTICS_BYTES;
}

bool weft_norm_plan_general(const weft_problem *problem, const weft_shape *set,
                            weft_launch *launch) {
    tiled sets = simplified(problem, set);
    const weft_shape *terms = &sets.set.shape;
    /* Teams are given out as if each set were one result. */
    weft_problem by_set = sets.problem;
    weft_shape grid = grid_of(&sets, terms);
    by_set.views[0] = weft_view_dense(&grid, WEFT_NCHW);
    int items_per_output = weft_general_items_per_output(&by_set, weft_shape_count(terms),
                                                         terms->size[sets.rank - 1] > 1);
    norm_args args = {weft_general_launch(&by_set, "norm/general", items_per_output, launch),
                      order_over(terms)};
    complete(&sets, terms, &args, launch);
    if (weft_problem_is_image(problem, 0))
        plan_texels(&sets, &grid, launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* Digit k counts along axis k inside a set, and digit rank + k the sets. */
bool weft_norm_plan_tree(const weft_problem *problem, const weft_shape *set, weft_launch *launch) {
    int rank = set->rank;
    weft_nest nest = {.loop_count = (int)weft_max(2 * (int64_t)rank, 1), .size = {1}};
    weft_spelling spellings[MAX_OPERANDS] = {weft_spelling_plain(rank)};
    for (int axis = 0; axis < rank; axis++) {
        nest.size[axis] = spellings[0].step[rank + axis] = set->size[axis];
        nest.size[rank + axis] = problem->views[0].shape.size[axis] / set->size[axis];
        spellings[0].axis[rank + axis] = axis;
    }
    for (int operand = 1; operand < MAX_OPERANDS; operand++)
        spellings[operand] = spellings[0];
    weft_nest_place(&nest, problem->views, spellings, weft_problem_operands(problem));
    weft_affine_index *number = weft_nest_add_affine(&nest, WEFT_AFFINE_POSITION, 0);
    for (int64_t loop = 2 * (int64_t)rank - 1, step = 1; loop >= rank; step *= nest.size[loop--])
        number->step[loop] = step;
    add_options(problem, launch);
    return weft_tree_normalize(
        problem, &nest, (tree_args){.nest.numbers.terms = (float)weft_shape_count(set)}, launch);
}

/* The set's innermost axis but for the lanes' is the kernel's innermost loop. */
static void choose_loop_axis(tiled *sets) {
    int axis = sets->rank - 2;
    while (axis > 0 && sets->set.shape.size[axis] == 1)
        axis--;
    move_axis(sets, axis, sets->rank - 2);
}

/* How many lanes in a row are neighbours in the view's memory; 0 if they are one element. */
static int span_of(const weft_view *view, int64_t row_group_length) {
    int lanes = view->shape.rank - 1;
    if (view->block_axis != lanes)
        return view->stride[lanes] == 0 ? 0 : view->stride[lanes] == 1 ? WEFT_LANES : 1;
    bool starts_at_blocks =
        row_group_length % view->block == 0 || row_group_length >= view->shape.size[lanes];
    return starts_at_blocks ? view->block : 1;
}

static void add_accesses(const tiled *sets, int64_t row_group_length, weft_text *options) {
    int blocked = 0;
    for (int operand = 0; operand < weft_problem_operands(&sets->problem); operand++) {
        const weft_view *view = &sets->problem.views[operand];
        weft_text_add(options, "%s%d",
                      operand ? "," : " -DSPANS=", span_of(view, row_group_length));
        blocked |= (view->block_axis >= 0) << operand;
    }
    weft_text_add(options, " -DBLOCKED=%d", blocked);
}

static int row_groups_per_item(const weft_problem *problem, int64_t row_groups,
                               int64_t elements_each) {
    const int64_t fewest_elements = 4096;
    return (int)weft_max(weft_divide_up(row_groups, weft_problem_shares(problem, 256)),
                         fewest_elements / elements_each);
}

bool weft_norm_plan_rows(const weft_problem *problem, const weft_shape *set, weft_launch *launch) {
    if (!weft_problem_suits_cpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4)
        return false;
    tiled sets = simplified(problem, set);
    choose_loop_axis(&sets);
    int lanes = sets.rank - 1, outer_loop = lanes - 1;
    weft_shape row_group = sets.set.shape, runs = row_group;
    int64_t extent = row_group.size[lanes], size = sets.problem.views[0].shape.size[lanes];
    row_group.size[lanes] = weft_min(extent * weft_max(WEFT_LANES / extent, 1), size);
    runs.size[lanes] = runs.size[outer_loop] = 1;
    weft_shape grid = grid_of(&sets, &row_group);
    norm_args args = {.general = {weft_problem_arithmetic(problem, launch), order_over(&grid)},
                      .terms = order_over(&runs),
                      .rows = {(int)extent, (int)row_group.size[lanes], (int)size,
                               (int)row_group.size[outer_loop]}};
    complete(&sets, &row_group, &args, launch);
    args.rows.row_groups_per_item =
        row_groups_per_item(problem, args.general.order.count, weft_shape_count(&row_group));
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        args.rows.end[operand] = (int)weft_view_end(&sets.problem.views[operand]);
    weft_problem_add_word(problem, launch);
    add_accesses(&sets, row_group.size[lanes], &launch->options);
    weft_text_add(&launch->options, " -DRANK=%d", sets.rank);
    weft_launch_set(launch, "norm/cpu_rows",
                    weft_divide_up(args.general.order.count, args.rows.row_groups_per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
