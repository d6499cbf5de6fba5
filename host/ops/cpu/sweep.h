/* Decides whether a kernel for processors prefetches an operand with cl_kernels/cpu/sweep.cl. */
#ifndef WEFT_OPS_CPU_SWEEP_H
#define WEFT_OPS_CPU_SWEEP_H

#include "ops/core/problem.h"

/* A sweep pays for an operand that is too large for the cores' nearer caches. It fetches all that
 * lies between the operand's ends, so the operand must have few gaps. This is the knob "sweeps". */
static inline bool weft_sweep_pays(const weft_problem *problem, int operand) {
    const weft_view *view = &problem->views[operand];
    int64_t bytes = weft_problem_bytes(problem, operand), span = weft_view_end(view) - view->offset;
    return !weft_problem_is_open(problem) &&
           (cl_ulong)bytes > weft_device_own_cache_bytes(problem->device) / 8 &&
           3 * span <= 4 * weft_shape_count(&view->shape) && WEFT_KNOB(problem, "sweeps", 1, 0, 1);
}

#endif
