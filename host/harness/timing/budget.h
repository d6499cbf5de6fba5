/* Timing a case within the memory and the time that there are. */
#ifndef WEFT_HARNESS_TIMING_BUDGET_H
#define WEFT_HARNESS_TIMING_BUDGET_H

#include "harness/timing/bench.h"

/* Both are times of weft_now_ms(). */
typedef struct {
    double aim;   /* runs are cut down to end by then */
    double limit; /* a case that can't is not timed at all */
} weft_deadlines;

typedef struct {
    double call_ms; /* of one warm call */
    int runs;       /* 0 if there was no time, and then there is no timing */
    weft_timing timing;
} weft_paced;

/* Fills a bound case, and times it up to `most_runs` times. */
weft_status weft_bench_paced(weft_context *context, weft_case *trial, int most_runs,
                             weft_deadlines deadlines, weft_paced *paced);

#endif
