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

/* The stride along the last axis, which is 0 if the view is broadcast along it. */
static int64_t last_stride(const weft_view *view) {
    int last = view->shape.rank - 1;
    return view->shape.size[last] > 1 ? view->stride[last] : 0;
}

/* line_up(), with the axis last along which the output is contiguous. It fails if there is none, or
 * if any operand is blocked. */
static bool line_up_rows(const weft_problem *problem, index_args *args, weft_problem *aligned) {
    *aligned = line_up(problem, args);
    int rank = problem->views[OUTPUT].shape.rank, order[WEFT_MAX_RANK];
    int innermost = weft_view_innermost_axis(&problem->views[OUTPUT]);
    for (int place = 0; place < rank; place++)
        order[place] = place == rank - 1 ? innermost : place + (place >= innermost);
    for (int operand = OUTPUT; operand <= INDICES; operand++) {
        if (rank == 0 || problem->views[operand].block_axis >= 0)
            return false;
        aligned->views[operand] = weft_view_permute(&aligned->views[operand], order);
    }
    return last_stride(&aligned->views[OUTPUT]) == 1;
}

static bool copies_rows(const weft_problem *aligned) {
    return last_stride(&aligned->views[X]) == 1 && last_stride(&aligned->views[INDICES]) == 0;
}

/* Makes the last axis count runs of that many elements. */
static void count_in_runs(weft_problem *aligned, int length) {
    for (weft_view *view = aligned->views; view <= &aligned->views[INDICES]; view++) {
        int last = view->shape.rank - 1;
        view->shape.size[last] = weft_divide_up(view->shape.size[last], length);
        view->stride[last] *= length;
    }
}

bool weft_index_plan_rows(const weft_problem *problem, weft_launch *launch) {
    index_rows_args args;
    weft_problem aligned;
    if (!weft_problem_suits_cpu_tiles(problem) || !line_up_rows(problem, &args.gather, &aligned))
        return false;
    args.width = (int)weft_shape_size_from_end(&aligned.views[OUTPUT].shape, 1);
    args.x_stride = (int)last_stride(&aligned.views[X]);
    args.index_stride = (int)last_stride(&aligned.views[INDICES]);
    weft_text_add(&launch->options, " -DCOPIES_ROWS=%d", copies_rows(&aligned));
    count_in_runs(&aligned, ROW_ELEMENTS);
    args.gather.general = weft_general_args(&aligned, launch);
    int64_t rows = args.gather.general.order.count;
    args.share = (unsigned)weft_divide_up(rows, weft_problem_cpu_items(problem, 4));
    weft_launch_set(launch, "index/cpu_rows", weft_divide_up(rows, args.share), 1);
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
    count_in_runs(&aligned, lanes);
    args.general = weft_general_args(&aligned, launch);
    weft_text_add(&launch->options, " -DLANES=%d", lanes);
    weft_launch_set(launch, "index/gpu_vector", args.general.order.count,
                    weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
