/* Timing things in turns, so that what disturbs one disturbs the others alike. */
#ifndef WEFT_TUNING_PAIRED_TIMING_H
#define WEFT_TUNING_PAIRED_TIMING_H

#include <weft/context.h>

enum { WEFT_MOST_CONTENDERS = 5 };

typedef struct {
    void *entrant;
    double ms;      /* of one run */
    double ratio;   /* the median, over the rounds, of its time over the first contender's */
    bool is_faster; /* than the first, beyond the noise */
} weft_contender;

/* The contenders have all run before. The first is the one to beat. */
typedef struct {
    weft_context *context;
    weft_status (*queue)(void *arena, void *entrant);
    void *arena;
    int count;
    weft_contender contenders[WEFT_MOST_CONTENDERS];
} weft_paired_timing;

/* A few rounds of two contenders, and fewer if the second is far from that ratio. */
weft_status weft_paired_timing_screen(weft_paired_timing *paired_timing, double best_ratio);
/* Enough rounds to tell a gain from noise. The winner is 0 unless another is clearly faster. */
weft_status weft_paired_timing_decide(weft_paired_timing *paired_timing, int *winner);

#endif
