/* A sum of products, and how far a kernel's may be from it. */
#ifndef WEFT_REFERENCE_DOT_H
#define WEFT_REFERENCE_DOT_H

#include "reference/evaluation.h"

typedef struct {
    double sum, magnitudes;
} weft_dot;

/* Starts from element `at` of the third input, if there is one. */
static inline weft_dot weft_dot_from_bias(const weft_evaluation *evaluation, int64_t at) {
    double bias = evaluation->call->input_count > 2 ? evaluation->numbers[2][at] : 0;
    return (weft_dot){bias, fabs(bias)};
}

static inline void weft_dot_add(weft_dot *dot, double x, double weight) {
    dot->sum += x * weight;
    dot->magnitudes += fabs(x * weight);
}

static inline weft_estimate weft_dot_estimate(weft_dot dot, int64_t terms) {
    return weft_within_ulps_of(dot.sum, weft_sum_ulps(terms), dot.magnitudes);
}

#endif
