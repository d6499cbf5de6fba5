/* Describes tuples of indices to cl_kernels/index/tuples.cl, and plans gather_nd. */
#include "ops/index/tuples.h"

#include "base/integers.h"
#include "layouts/transform.h"
#include "ops/core/general.h"

enum { OUTPUT, X, INDICES };

static int block_shift_of(const weft_view *view, int axis) {
    return axis == view->block_axis ? __builtin_ctz((unsigned)view->block) : 0;
}

tuple_args weft_tuple_args(const weft_problem *problem, const weft_view *x) {
    const weft_view *indices = &problem->views[INDICES];
    weft_indexed_axes axes = weft_call_indexed_axes(problem->call);
    int last = indices->shape.rank - 1;
    tuple_args args = {.length = axes.count,
                       .from_end =
                           (int)weft_arguments_integer(&problem->call->arguments, "from_end"),
                       .entry_stride = (int)indices->stride[last],
                       .entry_shift = block_shift_of(indices, last),
                       .axes.block_axis = x->block_axis - axes.first,
                       .axes.block_shift = block_shift_of(x, x->block_axis)};
    for (int entry = 0; entry < axes.count; entry++) {
        args.size[entry] = (int)x->shape.size[axes.first + entry];
        args.axes.stride[entry] = (int)x->stride[axes.first + entry];
    }
    return args;
}

/* Both inputs are lined up with the output's axes, so that the kernel can address them by the
 * output's index. */
bool weft_gather_nd_plan_general(const weft_problem *problem, weft_launch *launch) {
    const weft_view *x = &problem->views[X], *indices = &problem->views[INDICES];
    weft_indexed_axes axes = weft_call_indexed_axes(problem->call);
    int end = axes.first + axes.count, tuple_axis = indices->shape.rank - 1;
    weft_view rest = weft_view_collapse(x, axes.first, end, tuple_axis - axes.first);
    weft_view tuples = weft_view_collapse(indices, tuple_axis, tuple_axis + 1, x->shape.rank - end);

    /* The kernel's RANK must be that of the problem as it is, since a tuple may be that long. */
    weft_problem ranked = *problem;
    ranked.views[INDICES] = tuples;
    gather_nd_args args = {weft_general_launch(&ranked, "index/general_gather_nd", 1, launch),
                           weft_tuple_args(problem, x)};
    args.general.views[X] = weft_view_args(&rest, weft_general_rank(&ranked));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_gather_nd_plan_rows(const weft_problem *problem, weft_launch *launch) {
    /* Reading a tuple takes as long as copying that many elements. */
    const int64_t elements_per_tuple = 16, least_share = 16384;
    const weft_view *x = &problem->views[X], *indices = &problem->views[INDICES];
    if (!problem->profile->is_processor || problem->images || problem->call->domain != WEFT_BITS ||
        !weft_view_is_dense(x, WEFT_NCHW) ||
        !weft_view_is_dense(&problem->views[OUTPUT], WEFT_NCHW))
        return false;
    weft_indexed_axes axes = weft_call_indexed_axes(problem->call);
    weft_shape tuples = indices->shape;
    tuples.size[tuples.rank - 1] = 1;
    weft_view batches = weft_view_collapse(x, axes.first, x->shape.rank, tuples.rank - axes.first);
    int rank = weft_general_rank(problem);
    int64_t count = weft_shape_count(&tuples);
    int64_t width = weft_shape_product(&x->shape, axes.first + axes.count, x->shape.rank);
    int64_t share = weft_max(weft_divide_up(count, weft_problem_cpu_items(problem, 8)),
                             weft_divide_up(least_share, width + elements_per_tuple));
    cpu_gather_nd_args args = {weft_problem_arithmetic(problem, launch),
                               weft_tuple_args(problem, x),
                               weft_shape_args(&tuples, rank),
                               weft_view_args(indices, rank),
                               weft_view_args(&batches, rank),
                               .output_offset = (int)problem->views[OUTPUT].offset,
                               .count = (int)count,
                               .share = (int)share,
                               .width = (int)width};
    weft_text_add(&launch->options, " -DRANK=%d", rank);
    weft_launch_set(launch, "index/cpu_gather_nd", weft_divide_up(count, share), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
