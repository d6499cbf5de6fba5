/* Which calls can report the faults that only a kernel sees (runtime/faults/sites.h), and how a
 * launch is told to report them. */
#ifndef WEFT_OPS_CORE_REPORTS_H
#define WEFT_OPS_CORE_REPORTS_H

#include "ops/core/problem.h"

/* Whether every variant of the call can measure the peaks of cl_kernels/common/faults.cl. */
bool weft_call_can_measure(const weft_call *call);
/* Makes a planned launch report into the call's site. It must be the launch that stores the
 * results. */
void weft_launch_add_report(const weft_problem *problem, weft_launch *launch);
/* Gives the site a copy of `name` and, if the call looks up indices, the axis that they index and
 * its size. */
weft_status weft_site_describe(weft_site *site, const weft_call *call, const char *name);

#endif
