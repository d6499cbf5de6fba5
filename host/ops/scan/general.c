/* Plans the scans' `general` variant, cl_kernels/scan/general.cl. */
#include "ops/scan/lines.h"
#include "ops/scan/planners.h"

bool weft_scan_plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_scan scan = weft_scan_of(problem);
    scan_args args = weft_scan_args(&scan, launch);
    bool lanes_are_lines = weft_problem_is_image(problem, 0) && args.output.block_shift == 0;
    weft_launch_set(launch, "scan/general",
                    args.general.order.count / (lanes_are_lines ? TEXEL_LANES : 1),
                    weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
