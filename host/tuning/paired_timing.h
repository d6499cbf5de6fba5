/* Paired timing: several contenders run in turns, round after round, so that whatever disturbs one
 * disturbs the others alike. Each is rated against the first, the baseline. */
#ifndef WEFT_TUNING_PAIRED_TIMING_H
#define WEFT_TUNING_PAIRED_TIMING_H

#include <weft/context.h>

enum { WEFT_MOST_CONTENDERS = 5 };

typedef struct {
    void *runnable; /* what `queue` runs: a kernel sequence or an executable */
    double ms;      /* the time of one run */
    double ratio;   /* the median, over the rounds, of its time over the baseline's */
    bool is_faster; /* it beats the baseline by more than the noise */
} weft_contender;

/* Every contender must have run before, so that no compilation is timed. */
typedef struct {
    weft_context *context;
    weft_status (*queue)(void *data, void *runnable); /* queues one run */
    void *data;
    int count;
    weft_contender contenders[WEFT_MOST_CONTENDERS];
} weft_paired_timing;

/* A quick timing of two contenders. It ends early if the second is far behind `best_ratio`, the
 * ratio of the best candidate so far. */
weft_status weft_paired_timing_screen(weft_paired_timing *paired_timing, double best_ratio);
/* Times enough rounds to tell a gain from noise. The winner is 0 unless another contender is
 * clearly faster. */
weft_status weft_paired_timing_decide(weft_paired_timing *paired_timing, int *winner);

#endif
