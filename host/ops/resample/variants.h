/* The gather family: ops in which each element of the output is made from the few that its index
 * points to. An op says where those are, and the variants here walk the output. */
#ifndef WEFT_OPS_RESAMPLE_VARIANTS_H
#define WEFT_OPS_RESAMPLE_VARIANTS_H

#include "cl_kernels/resample/args.h"
#include "ops/core/problem.h"

struct weft_sources {
    /* Fills in the op's part of the plan, and adds the options that choose its part of
     * resample/taps.cl. The kernel's axes are the job's, with axes of size 1 in front up to `rank`.
     */
    void (*describe)(const weft_problem *problem, int rank, resample_args *args,
                     weft_text *options);
    /* Spells the job for the variants that run a nest, if it can. May be NULL. */
    bool (*nest)(const weft_problem *problem, weft_nest *nest);
};

extern const weft_variant weft_resample_variants[];
bool weft_gather_rows(const weft_problem *problem, weft_launch *launch);

/* For the ops that change the last two axes: refuses sides that divided() is not exact for. */
weft_status weft_gather_check_sides(const weft_call *call);
ratio_args weft_ratio_args(int64_t times, int64_t plus, int64_t over);

#endif
