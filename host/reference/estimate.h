/* A value worked out in double, and how far a kernel that works in float may be from it. */
#ifndef WEFT_REFERENCE_ESTIMATE_H
#define WEFT_REFERENCE_ESTIMATE_H

#include <float.h>
#include <math.h>
#include <stdint.h>

typedef struct {
    double value;
    double error; /* infinite where the value is not determined at all */
} weft_estimate;

static inline weft_estimate weft_exactly(double value) {
    return (weft_estimate){value, 0};
}

/* For a value whose terms may cancel: it is off by ulps of those, however small it is itself. */
static inline weft_estimate weft_within_ulps_of(double value, double ulps, double terms) {
    return (weft_estimate){value, ulps * FLT_EPSILON * fabs(terms)};
}

static inline weft_estimate weft_within_ulps(double value, double ulps) {
    return weft_within_ulps_of(value, ulps, value);
}

/* Half an ulp for each addition in a row, and a few for what is done to the terms and the total.
 * Roundings mostly cancel in a long sum, so it is still held to 1e-4 of its terms. */
static inline double weft_sum_ulps(int64_t additions) {
    return fmin(4 + (double)additions / 2, 800);
}

/* Two NaNs, or two equal infinities, are no distance apart; a NaN is endlessly far from a number.
 */
static inline double weft_distance(double a, double b) {
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isnan(a) || isnan(b) ? INFINITY : fabs(a - b);
}

#endif
