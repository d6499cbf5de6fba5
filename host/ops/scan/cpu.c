/* Plans the scans' `rows` variant for processors, cl_kernels/scan/cpu_rows.cl. */
#include "base/integers.h"
#include "ops/scan/lines.h"
#include "ops/scan/planners.h"

static bool is_contiguous(const weft_view *views, int axis) {
    return views[0].shape.size[axis] > 1 && views[0].stride[axis] == 1 &&
           views[1].stride[axis] == 1;
}

bool weft_scan_plan_rows(const weft_problem *problem, weft_launch *launch) {
    weft_scan scan = weft_scan_of(problem);
    weft_view *views = scan.problem.views;
    int last = views[0].shape.rank - 1;
    int64_t width = views[0].shape.size[last];
    bool lanes_are_steps = is_contiguous(views, scan.axis);
    if (!weft_problem_suits_cpu_tiles(problem) || views[0].block_axis >= 0 ||
        views[1].block_axis >= 0 || !(lanes_are_steps || is_contiguous(views, last)))
        return false;
    for (int operand = 0; operand < 2 && !lanes_are_steps; operand++) {
        views[operand].shape.size[last] = weft_divide_up(width, STRIP_LINES);
        views[operand].stride[last] = STRIP_LINES;
    }
    scan_rows_args args = {weft_scan_args(&scan, launch), .width = (int)width};
    int64_t count = args.scan.general.order.count;
    args.share = (unsigned)weft_divide_up(count, weft_problem_cpu_items(problem, 8));
    weft_problem_add_word(problem, launch);
    weft_text_add(&launch->options, " -DLANES_ARE_STEPS=%d", lanes_are_steps);
    weft_launch_set(launch, "scan/cpu_rows", weft_divide_up(count, args.share), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
