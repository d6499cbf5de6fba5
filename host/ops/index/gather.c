/* Plans the variants of gather and gather_elements, whose kernels are general.cl, cpu_rows.cl and
 * gpu_vector.cl in cl_kernels/index. */
#include "base/integers.h"
#include "cl_kernels/index/args.h"
#include "layouts/transform.h"
#include "ops/core/general.h"
#include "ops/gpu/nest.h"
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

/* Lines both inputs up with the output's axes, so that a kernel can address them by the output's
 * index. It sets all of `args` but `general`. */
static weft_problem line_up(const weft_problem *problem, index_args *args) {
    const weft_view *x = &problem->views[X];
    bool by_element = problem->call->op->indexes_each_element;
    int axis;
    weft_call_axis(problem->call, &axis);
    weft_problem aligned = *problem;
    weft_view *indices = &aligned.views[INDICES];
    aligned.views[X] = without_axis(x, axis, by_element ? 1 : indices->shape.rank);
    for (int later = axis + 1; later < x->shape.rank && !by_element; later++)
        *indices = weft_view_insert_axis(indices, indices->shape.rank);
    *indices = weft_view_raise_rank(indices, aligned.views[OUTPUT].shape.rank);
    args->size = (int)x->shape.size[axis];
    args->stride = (int)x->stride[axis];
    args->block_shift = axis == x->block_axis ? __builtin_ctz((unsigned)x->block) : 0;
    args->wrap = weft_arguments_integer(&problem->call->arguments, "from_end") ? args->size : 0;
    return aligned;
}

bool weft_index_plan_general(const weft_problem *problem, weft_launch *launch) {
    index_args args;
    weft_problem aligned = line_up(problem, &args);
    args.general = weft_general_launch(&aligned, "index/general", 1, launch);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* The stride along an axis, which is 0 if the view is broadcast along it. */
static int stride_along(const weft_view *view, int axis) {
    return view->shape.size[axis] > 1 ? (int)view->stride[axis] : 0;
}

/* line_up(), with the axes in the order that they have in the output's memory, and at least two of
 * them. It fails unless the output is contiguous along the last, or if any operand is blocked. */
static bool line_up_rows(const weft_problem *problem, index_args *args, weft_problem *aligned) {
    *aligned = line_up(problem, args);
    int rank = (int)weft_max(problem->views[OUTPUT].shape.rank, 2), order[WEFT_MAX_RANK];
    for (int operand = OUTPUT; operand <= INDICES; operand++) {
        if (problem->views[operand].block_axis >= 0)
            return false;
        weft_view *view = &aligned->views[operand];
        *view = weft_view_raise_rank(view, rank);
        if (operand == OUTPUT)
            weft_view_memory_order(view, order);
        *view = weft_view_permute(view, order);
    }
    return stride_along(&aligned->views[OUTPUT], rank - 1) == 1;
}

static bool copies_rows(const weft_problem *aligned) {
    int last = aligned->views[OUTPUT].shape.rank - 1;
    return stride_along(&aligned->views[X], last) == 1 &&
           stride_along(&aligned->views[INDICES], last) == 0;
}

/* Makes an axis count runs of that many elements, and returns how it was before. */
static patch_axis_args count_in_runs(weft_problem *aligned, int axis, int64_t length) {
    weft_view *views = aligned->views;
    patch_axis_args before = {(int)views[OUTPUT].shape.size[axis], (int)length,
                              stride_along(&views[OUTPUT], axis), stride_along(&views[X], axis),
                              stride_along(&views[INDICES], axis)};
    for (int operand = OUTPUT; operand <= INDICES; operand++) {
        views[operand].shape.size[axis] = weft_divide_up(views[operand].shape.size[axis], length);
        views[operand].stride[axis] *= views[operand].shape.size[axis] > 1 ? length : 1;
    }
    return before;
}

bool weft_index_plan_rows(const weft_problem *problem, weft_launch *launch) {
    enum { PATCH_ELEMENTS = 2048 };
    index_rows_args args;
    weft_problem aligned;
    if (!weft_problem_suits_cpu_tiles(problem) || !line_up_rows(problem, &args.gather, &aligned))
        return false;
    weft_text_add(&launch->options, " -DCOPIES_ROWS=%d", copies_rows(&aligned));
    int last = aligned.views[OUTPUT].shape.rank - 1;
    args.columns = count_in_runs(&aligned, last, PATCH_ELEMENTS);
    args.rows =
        count_in_runs(&aligned, last - 1, weft_divide_up(PATCH_ELEMENTS, args.columns.size));
    args.gather.general = weft_general_args(&aligned, launch);
    int64_t patches = args.gather.general.order.count;
    args.share = (unsigned)weft_divide_up(patches, weft_problem_cpu_items(problem, 4));
    weft_launch_set(launch, "index/cpu_rows", weft_divide_up(patches, args.share), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static bool has_vectors(const weft_problem *aligned, const index_args *args, int lanes) {
    for (int operand = OUTPUT; operand <= X; operand++) {
        const weft_view *view = &aligned->views[operand];
        if (!weft_view_lies_in_runs(view, view->shape.rank - 1, lanes) ||
            !weft_problem_keeps_runs(aligned, operand, lanes) ||
            !weft_problem_is_aligned(aligned, operand))
            return false;
    }
    return args->stride % lanes == 0;
}

bool weft_index_plan_vector(const weft_problem *problem, weft_launch *launch) {
    index_args args;
    weft_problem aligned;
    if (!weft_problem_suits_gpu_nests(problem) || !line_up_rows(problem, &args, &aligned) ||
        !copies_rows(&aligned))
        return false;
    int lanes = (int)weft_min(weft_gpu_lanes(problem, OUTPUT), weft_gpu_lanes(problem, X));
    while (lanes > 1 && !has_vectors(&aligned, &args, lanes))
        lanes /= 2;
    if (lanes == 1)
        return false;
    count_in_runs(&aligned, aligned.views[OUTPUT].shape.rank - 1, lanes);
    args.general = weft_general_args(&aligned, launch);
    weft_text_add(&launch->options, " -DLANES=%d", lanes);
    weft_launch_set(launch, "index/gpu_vector", args.general.order.count,
                    weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
