/* Times a case within the device's memory and a budget of time, for `weft report`. */
#ifndef WEFT_HARNESS_TIMING_BUDGET_H
#define WEFT_HARNESS_TIMING_BUDGET_H

#include "harness/timing/bench.h"

/* Both are times of weft_now_ms(). */
typedef struct {
    double aim;   /* the number of runs is reduced so as to end by then */
    double limit; /* a case that can't end by then is not timed at all */
} weft_deadlines;

typedef struct {
    double call_ms; /* of one warm call */
    int runs;       /* 0 if there was no time, and then there is no timing */
    weft_timing timing;
} weft_budgeted_timing;

/* Fills a bound case, and times it up to `most_runs` times. A case that is too large for the device
 * fails with WEFT_OUT_OF_MEMORY. */
weft_status weft_bench_in_budget(weft_context *context, weft_case *test_case, int most_runs,
                                 weft_deadlines deadlines, weft_budgeted_timing *measured);

#endif
