/* Which calls can report the faults of runtime/faults/sites.h, and how their launches are told to.
 */
#ifndef WEFT_OPS_CORE_REPORTS_H
#define WEFT_OPS_CORE_REPORTS_H

#include "ops/core/problem.h"

/* Whether every variant of it can measure the peaks of cl_kernels/common/faults.cl. */
bool weft_call_can_measure(const weft_call *call);
/* For the launch that stores the results of a job that reports. */
void weft_launch_add_report(const weft_problem *problem, weft_launch *launch);
/* Names the site, and if the call is a lookup, describes its axis. */
weft_status weft_site_describe(weft_site *site, const weft_call *call, const char *name);

#endif
