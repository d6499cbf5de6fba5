/* How an op of the resample family tells the planners where each element of its output comes from.
 * Each op's row points to one weft_sources. */
#ifndef WEFT_OPS_RESAMPLE_SOURCES_H
#define WEFT_OPS_RESAMPLE_SOURCES_H

#include "cl_kernels/resample/args.h"
#include "ops/core/problem.h"

struct weft_sources {
    /* Fills in the op's fields of the kernel arguments, and adds the options that choose its
     * section of cl_kernels/resample/taps.cl. The kernel's axes are the problem's, with axes of
     * size 1 added in front up to `rank`. */
    void (*describe)(const weft_problem *problem, int rank, resample_args *args,
                     weft_text *options);
    /* Spells the problem as a loop nest that only copies, or returns false. May be NULL. */
    bool (*nest)(const weft_problem *problem, weft_nest *nest);
};

/* Returns false if the op gives no loop nest for this problem, or the input is empty. */
static inline bool weft_resample_nest(const weft_problem *problem, weft_nest *nest) {
    const weft_sources *sources = problem->call->op->sources;
    return sources->nest && weft_problem_bytes(problem, 1) > 0 && sources->nest(problem, nest);
}

#endif
