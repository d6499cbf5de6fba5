/* Plans both variants of scatter_nd and scatter_elements. A target is the slice of the output that
 * one update covers, which for scatter_elements is one element. */
#include "base/integers.h"
#include "base/type.h"
#include "layouts/transform.h"
#include "ops/core/general.h"
#include "ops/gpu/sort.h"
#include "ops/index/tuples.h"

enum { OUTPUT, X, INDICES, UPDATES };

/* How many of x's first axes number the targets. */
static int target_axes(const weft_problem *problem) {
    return problem->call->op->indexes_by_tuples ? weft_call_indexed_axes(problem->call).count
                                                : problem->views[X].shape.rank;
}

/* A view of x's shape whose addresses are the numbers of the elements' targets. */
static weft_view target_numbers(const weft_problem *problem) {
    weft_shape shape = problem->views[X].shape;
    for (int axis = target_axes(problem); axis < shape.rank; axis++)
        shape.size[axis] = 1;
    return weft_view_dense(&shape, WEFT_NCHW);
}

static void copy_strides(int *steps, const weft_view *view, int rank) {
    view_args args = weft_view_args(view, rank);
    memcpy(steps, args.stride, sizeof args.stride);
}

static targets_args targets_of(const weft_problem *problem) {
    int rank = weft_general_rank(problem);
    weft_view numbers = target_numbers(problem);
    targets_args args = {weft_tuple_args(problem, &numbers),
                         .indices = weft_view_args(&problem->views[INDICES], rank)};
    weft_shape shape = problem->views[INDICES].shape;
    if (problem->call->op->indexes_by_tuples) {
        shape.size[shape.rank - 1] = 1;
    } else {
        numbers.stride[weft_call_indexed_axes(problem->call).first] = 0;
        copy_strides(args.own_step, &numbers, rank);
    }
    args.shape = weft_shape_args(&shape, rank);
    args.count = (unsigned)weft_shape_count(&shape);
    return args;
}

static void add_reduction(const weft_problem *problem, weft_launch *launch) {
    static const char *const functions[] = {[WEFT_SCATTER_ADD] = "add",
                                            [WEFT_SCATTER_MUL] = "mul",
                                            [WEFT_SCATTER_MAX] = "maximum",
                                            [WEFT_SCATTER_MIN] = "minimum"};
    int64_t reduction = weft_arguments_integer(&problem->call->arguments, "reduction");
    if (reduction != WEFT_SCATTER_REPLACE)
        weft_text_add(&launch->options, " -DREDUCTION=op_%s", functions[reduction]);
}

static void plan_last_updates(const weft_problem *problem, scatter_lists_args *args,
                              weft_launch *launch) {
    args->target_count =
        (unsigned)weft_shape_product(&problem->views[X].shape, 0, target_axes(problem));
    weft_launch_set(launch, "index/general_last_updates",
                    weft_max(args->target_count, args->targets.count),
                    weft_problem_group_size(problem));
    launch->passes = 2;
    launch->scratch_bytes = args->target_count * sizeof(int32_t);
}

/* Returns where the first of the sorted entries is. */
static int64_t plan_sorted_updates(const weft_problem *problem, scatter_lists_args *args,
                                   weft_launch *launch) {
    int64_t count = args->targets.count;
    weft_sort_plan sort = weft_plan_sort(problem, (weft_sort_task){1, count, count}, launch);
    args->sort = sort.args;
    weft_launch_set(launch, "index/general_sort_updates", sort.items,
                    weft_problem_group_size(problem));
    launch->passes = sort.passes;
    launch->scratch_bytes = (size_t)sort.memory_words * sizeof(uint32_t);
    return sort.first_result / sort.entry_words;
}

/* Parts the view of the updates into the axes that number them, and those of one update. */
static void split_updates(const weft_problem *problem, general_scatter_args *args) {
    const weft_view *updates = &problem->views[UPDATES];
    int rank = weft_general_rank(problem), tuple_axis = problem->views[INDICES].shape.rank - 1;
    weft_view numbered = weft_view_collapse(updates, tuple_axis, updates->shape.rank, 1);
    weft_view slice = weft_view_collapse(updates, 0, tuple_axis, 0);
    slice.offset = 0;
    args->general.views[UPDATES] = weft_view_args(&numbered, rank);
    args->general.views[SLICE_VIEW] = weft_view_args(&slice, rank);
}

static void plan_storing(const weft_problem *problem, const targets_args *targets,
                         int64_t first_entry, weft_launch *launch) {
    general_scatter_args args = {weft_general_launch(problem, "index/general_scatter", 1, launch),
                                 *targets, .first_entry = (unsigned)first_entry};
    weft_view numbers = target_numbers(problem);
    copy_strides(args.target_step, &numbers, weft_general_rank(problem));
    if (problem->call->op->indexes_by_tuples)
        split_updates(problem, &args);
    add_reduction(problem, launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    /* Each tuple needs a work-item that checks it. */
    weft_prepared_kernel *kernel = &launch->prepared;
    if (problem->call->reports && targets->count > kernel->items)
        kernel->items = (size_t)weft_round_up(targets->count, (int64_t)kernel->group_size);
}

bool weft_scatter_plan_general(const weft_problem *problem, weft_launch *launch) {
    scatter_lists_args args = {.targets = targets_of(problem)};
    int64_t first_entry = 0;
    weft_general_args(problem, launch);
    if (problem->call->interpolates)
        first_entry = plan_sorted_updates(problem, &args, launch);
    else
        plan_last_updates(problem, &args, launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    plan_storing(problem, &args.targets, first_entry, launch->final_kernel);
    return true;
}

/* The kernel for processors accumulates in the output, so a reduction of halves would round after
 * every update. */
static bool can_update_in_output(const weft_problem *problem) {
    const weft_call *call = problem->call;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        if (operand != INDICES &&
            (!weft_view_is_dense(&problem->views[operand], WEFT_NCHW) ||
             weft_problem_operand(problem, operand)->type != call->output.type))
            return false;
    return call->domain == WEFT_BITS ||
           (call->interpolates && !call->then && call->output.type != WEFT_F16 &&
            !weft_is_quantized(call->output.quantization));
}

bool weft_scatter_plan_rows(const weft_problem *problem, weft_launch *launch) {
    /* Every work-item reads every tuple, which takes as long as copying that many elements. */
    const int64_t elements_per_tuple = 16, least_share = 16384;
    if (!problem->profile->is_processor || problem->images || !can_update_in_output(problem))
        return false;
    const weft_shape *shape = &problem->views[X].shape;
    cpu_scatter_args args = {weft_problem_arithmetic(problem, launch),
                             targets_of(problem),
                             .output_offset = (int)problem->views[OUTPUT].offset,
                             .x_offset = (int)problem->views[X].offset,
                             .updates_offset = (int)problem->views[UPDATES].offset,
                             .count = (int)weft_shape_count(shape),
                             .width =
                                 (int)weft_shape_product(shape, target_axes(problem), shape->rank)};
    int64_t work = args.count + (int64_t)args.targets.count * args.width;
    int64_t items =
        weft_clamp(work / weft_max(args.targets.count * elements_per_tuple, least_share), 1,
                   weft_problem_cpu_items(problem, 1));
    args.share = (int)weft_divide_up(args.count, items);
    add_reduction(problem, launch);
    weft_text_add(&launch->options, " -DRANK=%d", weft_general_rank(problem));
    weft_launch_set(launch, "index/cpu_scatter", weft_divide_up(args.count, args.share), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
