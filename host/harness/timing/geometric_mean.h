/* The geometric mean and the lowest of a list's speeds. */
#ifndef WEFT_HARNESS_TIMING_GEOMETRIC_MEAN_H
#define WEFT_HARNESS_TIMING_GEOMETRIC_MEAN_H

#include <math.h>

/* Starts as {0}. */
typedef struct {
    int count;
    double logarithms, lowest;
} weft_tally;

static inline void weft_tally_add(weft_tally *tally, double speed) {
    tally->lowest = tally->count++ ? fmin(tally->lowest, speed) : speed;
    tally->logarithms += log(speed);
}

static inline double weft_tally_mean(const weft_tally *tally) {
    return exp(tally->logarithms / tally->count);
}

#endif
