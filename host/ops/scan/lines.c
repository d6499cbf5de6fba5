/* Simplifies a scan's problem, and describes its lines to the kernels. */
#include "ops/scan/lines.h"

#include "layouts/transform.h"
#include "ops/core/general.h"

static void sort_axes(weft_scan *scan) {
    weft_view *views = scan->problem.views;
    int order[WEFT_MAX_RANK];
    weft_view_memory_order(&views[0], order);
    int sorted = 0;
    for (int place = 0; place < views[0].shape.rank; place++)
        sorted = order[place] == scan->axis ? place : sorted;
    scan->axis = sorted;
    views[0] = weft_view_permute(&views[0], order);
    views[1] = weft_view_permute(&views[1], order);
}

static void merge_axes(weft_scan *scan) {
    weft_view *views = scan->problem.views, output, input;
    const weft_shape *shape = &views[0].shape;
    weft_shape merged =
        WEFT_SHAPE(weft_shape_product(shape, 0, scan->axis), shape->size[scan->axis],
                   weft_shape_product(shape, scan->axis + 1, shape->rank));
    if (views[0].block_axis >= 0 || views[1].block_axis >= 0 ||
        !weft_view_reshape(&views[0], &merged, &output) ||
        !weft_view_reshape(&views[1], &merged, &input))
        return;
    views[0] = output;
    views[1] = input;
    scan->axis = 1;
}

weft_scan weft_scan_of(const weft_problem *problem) {
    weft_scan scan = {*problem};
    weft_call_axis(problem->call, &scan.axis);
    for (int operand = 0; operand < 2 && problem->views[0].shape.rank == 0; operand++)
        scan.problem.views[operand] = weft_view_raise_rank(&problem->views[operand], 1);
    sort_axes(&scan);
    merge_axes(&scan);
    return scan;
}

static scan_axis_args axis_args(const weft_view *view, int axis) {
    return (scan_axis_args){(int)view->stride[axis],
                            axis == view->block_axis ? __builtin_ctz((unsigned)view->block) : 0};
}

scan_args weft_scan_args(const weft_scan *scan, weft_launch *launch) {
    const weft_view *views = scan->problem.views;
    const weft_arguments *arguments = &scan->problem.call->arguments;
    weft_problem by_line = scan->problem;
    weft_view *starts = &by_line.views[0];
    starts->shape.size[scan->axis] = 1;
    if (starts->block_axis == scan->axis) {
        starts->block_axis = -1;
        starts->block = 1;
    }
    weft_text_add(&launch->options, " -DREDUCE_%s -DIS_EXCLUSIVE=%d -DIS_REVERSED=%d",
                  weft_problem_function(&by_line),
                  (int)weft_arguments_integer(arguments, "exclusive"),
                  (int)weft_arguments_integer(arguments, "reverse"));
    return (scan_args){weft_general_args(&by_line, launch), axis_args(&views[0], scan->axis),
                       axis_args(&views[1], scan->axis), (int)views[0].shape.size[scan->axis],
                       (int)weft_view_padded_shape(&views[0]).size[scan->axis]};
}
