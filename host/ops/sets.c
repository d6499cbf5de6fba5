#include "ops/sets.h"

#include "base/integers.h"
#include "cl_kernels/normalize_plans.h"
#include "layouts/tiling.h"
#include "ops/general.h"
#include "ops/tree.h"

/* A job whose axes can be reordered and merged, since no kernel needs to know which is which. */
typedef struct {
    weft_job job;
    weft_view set; /* only its shape means anything */
    int rank;
} tiled;

static void permute(tiled *sets, const int *order) {
    for (int operand = 0; operand < weft_job_operands(&sets->job); operand++)
        sets->job.views[operand] = weft_view_permute(&sets->job.views[operand], order);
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
    const weft_view *input = &sets->job.views[1];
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
    int64_t size = sets->job.views[0].shape.size[inner];
    for (int operand = 0; operand < weft_job_operands(&sets->job); operand++) {
        const weft_view *view = &sets->job.views[operand];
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

static tiled simplified(const weft_job *job, const weft_shape *set) {
    tiled sets = {*job, weft_view_dense(set, WEFT_NCHW), weft_general_rank(job)};
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        sets.job.views[operand] = weft_view_raise_rank(&job->views[operand], sets.rank);
    sets.set = weft_view_raise_rank(&sets.set, sets.rank);
    sort_as_the_input_lies(&sets);
    for (int inner = 1; inner < sets.rank; inner++) {
        if (!can_merge(&sets, inner - 1, inner))
            continue;
        for (int operand = 0; operand < weft_job_operands(job); operand++)
            merge(&sets.job.views[operand].shape, inner - 1, inner);
        merge(&sets.set.shape, inner - 1, inner);
    }
    sort_as_the_input_lies(&sets);
    return sets;
}

static walk_plan walk_over(const weft_shape *shape) {
    weft_view view = weft_view_dense(shape, WEFT_NCHW);
    return weft_walk_plan(&view, shape->rank);
}

/* How many boxes of that shape there are along each axis. */
static weft_shape grid_of(const tiled *sets, const weft_shape *box) {
    weft_shape grid = *box;
    for (int axis = 0; axis < sets->rank; axis++)
        grid.size[axis] = weft_divide_up(sets->job.views[0].shape.size[axis], box->size[axis]);
    return grid;
}

static void add_options(const weft_job *job, weft_launch *launch) {
    weft_text_add(&launch->options, " -DREDUCE_sum -DNORMALIZE_%s", weft_job_function(job));
}

/* Fills in what both variants need beyond the numbers and the walks. `box` is a set or a bundle. */
static void complete(const tiled *sets, const weft_shape *box, normalize_plan *plan,
                     weft_launch *launch) {
    const weft_view *output = &sets->job.views[0];
    for (int axis = 0; axis < sets->rank; axis++)
        plan->step[axis] = (int)box->size[axis];
    for (int operand = 0; operand < weft_job_operands(&sets->job); operand++)
        plan->map.views[operand] = weft_view_plan(&sets->job.views[operand], sets->rank);
    plan->map.numbers.terms = (float)weft_shape_count(&sets->set.shape);
    plan->padding_lanes = weft_view_padding_lanes(output);
    if (output->block_axis >= 0)
        plan->last_channel = (int)output->shape.size[output->block_axis] - 1;
    add_options(&sets->job, launch);
}

static void plan_texels(const tiled *sets, const weft_shape *grid, weft_launch *launch) {
    normalize_texels_plan plan = {
        weft_general_launch(&sets->job, "normalize_texels", 1, launch->finisher)};
    for (int axis = 0; axis < sets->rank; axis++) {
        plan.set_size[axis] = weft_divisor_plan(sets->set.shape.size[axis]);
        plan.sets[axis] = (int)grid->size[axis];
    }
    add_options(&sets->job, launch->finisher);
    WEFT_LAUNCH_SET_PLAN(launch->finisher, plan);
    launch->scratch_bytes = (size_t)weft_shape_count(grid) * PLAN_STATISTICS_BYTES;
}

bool weft_sets_general(const weft_job *job, const weft_shape *set, weft_launch *launch) {
    tiled sets = simplified(job, set);
    const weft_shape *terms = &sets.set.shape;
    /* Teams are given out as if each set were one result. */
    weft_job by_set = sets.job;
    weft_shape grid = grid_of(&sets, terms);
    by_set.views[0] = weft_view_dense(&grid, WEFT_NCHW);
    int team =
        weft_general_team_size(&by_set, weft_shape_count(terms), terms->size[sets.rank - 1] > 1);
    normalize_plan plan = {weft_general_launch(&by_set, "normalize_sets", team, launch),
                           walk_over(terms)};
    complete(&sets, terms, &plan, launch);
    if (weft_job_is_image(job, 0))
        plan_texels(&sets, &grid, launch);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}

/* Digit k counts along axis k inside a set, and digit rank + k the sets. */
bool weft_sets_tree(const weft_job *job, const weft_shape *set, weft_launch *launch) {
    int rank = set->rank;
    weft_nest nest = {.digit_count = (int)weft_max(2 * (int64_t)rank, 1), .size = {1}};
    weft_spelling spellings[PLAN_OPERANDS] = {weft_spelling_plain(rank)};
    for (int axis = 0; axis < rank; axis++) {
        nest.size[axis] = spellings[0].step[rank + axis] = set->size[axis];
        nest.size[rank + axis] = job->views[0].shape.size[axis] / set->size[axis];
        spellings[0].axis[rank + axis] = axis;
    }
    for (int operand = 1; operand < PLAN_OPERANDS; operand++)
        spellings[operand] = spellings[0];
    weft_nest_place(&nest, job->views, spellings, weft_job_operands(job));
    weft_form *number = weft_nest_add_form(&nest, WEFT_FORM_POSITION, 0);
    for (int64_t digit = 2 * (int64_t)rank - 1, step = 1; digit >= rank; step *= nest.size[digit--])
        number->step[digit] = step;
    add_options(job, launch);
    return weft_tree_normalize(
        job, &nest, (tree_plan){.nest.numbers.terms = (float)weft_shape_count(set)}, launch);
}

/* The set's innermost axis but for the lanes' is the kernel's innermost loop. */
static void choose_loop_axis(tiled *sets) {
    int axis = sets->rank - 2;
    while (axis > 0 && sets->set.shape.size[axis] == 1)
        axis--;
    move_axis(sets, axis, sets->rank - 2);
}

/* How many lanes in a row are neighbours in the view's memory; 0 if they are one element. */
static int span_of(const weft_view *view, int64_t bundle_length) {
    int lanes = view->shape.rank - 1;
    if (view->block_axis != lanes)
        return view->stride[lanes] == 0 ? 0 : view->stride[lanes] == 1 ? WEFT_LANES : 1;
    bool starts_at_blocks =
        bundle_length % view->block == 0 || bundle_length >= view->shape.size[lanes];
    return starts_at_blocks ? view->block : 1;
}

static void add_accesses(const tiled *sets, int64_t bundle_length, weft_text *options) {
    int blocked = 0;
    for (int operand = 0; operand < weft_job_operands(&sets->job); operand++) {
        const weft_view *view = &sets->job.views[operand];
        weft_text_add(options, "%s%d", operand ? "," : " -DSPANS=", span_of(view, bundle_length));
        blocked |= (view->block_axis >= 0) << operand;
    }
    weft_text_add(options, " -DBLOCKED=%d", blocked);
}

static int bundles_per_item(const weft_job *job, int64_t bundles, int64_t elements_each) {
    const int64_t fewest_elements = 4096;
    return (int)weft_max(weft_divide_up(bundles, weft_job_shares(job, 256)),
                         fewest_elements / elements_each);
}

bool weft_sets_rows(const weft_job *job, const weft_shape *set, weft_launch *launch) {
    if (!weft_job_suits_vectors(job) || weft_job_element_bytes(job, 0) > 4)
        return false;
    tiled sets = simplified(job, set);
    choose_loop_axis(&sets);
    int lanes = sets.rank - 1, loop = lanes - 1;
    weft_shape bundle = sets.set.shape, runs = bundle;
    int64_t extent = bundle.size[lanes], size = sets.job.views[0].shape.size[lanes];
    bundle.size[lanes] = weft_min(extent * weft_max(WEFT_LANES / extent, 1), size);
    runs.size[lanes] = runs.size[loop] = 1;
    weft_shape grid = grid_of(&sets, &bundle);
    normalize_plan plan = {
        .map = {weft_job_arithmetic(job, launch), walk_over(&grid)},
        .terms = walk_over(&runs),
        .rows = {(int)extent, (int)bundle.size[lanes], (int)size, (int)bundle.size[loop]}};
    complete(&sets, &bundle, &plan, launch);
    plan.rows.bundles_per_item =
        bundles_per_item(job, plan.map.walk.count, weft_shape_count(&bundle));
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        plan.rows.end[operand] = (int)weft_view_end(&sets.job.views[operand]);
    weft_job_add_word(job, launch);
    add_accesses(&sets, bundle.size[lanes], &launch->options);
    weft_text_add(&launch->options, " -DRANK=%d", sets.rank);
    weft_launch_set(launch, "normalize_rows",
                    weft_divide_up(plan.map.walk.count, plan.rows.bundles_per_item), 1);
    WEFT_LAUNCH_SET_PLAN(launch, plan);
    return true;
}
