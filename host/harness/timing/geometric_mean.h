/* Accumulates the geometric mean of some speeds, and the lowest of them. */
#ifndef WEFT_HARNESS_TIMING_GEOMETRIC_MEAN_H
#define WEFT_HARNESS_TIMING_GEOMETRIC_MEAN_H

#include <math.h>

/* Starts as {0}. */
typedef struct {
    int count;
    double sum_of_logarithms, lowest;
} weft_geometric_mean;

static inline void weft_geometric_mean_add(weft_geometric_mean *mean, double speed) {
    mean->lowest = mean->count++ ? fmin(mean->lowest, speed) : speed;
    mean->sum_of_logarithms += log(speed);
}

static inline double weft_geometric_mean_of(const weft_geometric_mean *mean) {
    return exp(mean->sum_of_logarithms / mean->count);
}

#endif
