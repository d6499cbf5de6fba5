/* Decides whether a kernel for processors prefetches an operand with cl_kernels/cpu/sweep.cl. */
#ifndef WEFT_OPS_CPU_SWEEP_H
#define WEFT_OPS_CPU_SWEEP_H

#include "ops/core/problem.h"

/* A sweep pays for an operand that is too large for the cores' nearer caches. It fetches all that
 * lies between the operand's ends, so the operand must have few gaps. It also runs ahead by up to
 * twice `reach`, the elements that the kernel takes out of order, and that much should fit the
 * second-level cache. This is the knob "sweeps". */
static inline bool weft_sweep_pays(const weft_problem *problem, int operand, int64_t reach) {
    const int64_t most_reach_bytes = 256 << 10;
    const weft_view *view = &problem->views[operand];
    return !weft_problem_is_open(problem) &&
           (cl_ulong)weft_problem_bytes(problem, operand) >
               weft_device_own_cache_bytes(problem->device) / 8 &&
           3 * (weft_view_end(view) - view->offset) <= 4 * weft_shape_count(&view->shape) &&
           reach <= most_reach_bytes / weft_problem_element_bytes(problem, operand) &&
           WEFT_KNOB(problem, "sweeps", 1, 0, 1);
}

#endif
