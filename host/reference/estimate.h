/* An estimate is a value worked out in double, with its bound: how far a kernel that works in float
 * may be from it. An ulp here is 2^-23 of a magnitude. */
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

/* For a value whose terms may cancel. Its error is `ulps` of `magnitude`, that of the terms,
 * however small the value itself is. */
static inline weft_estimate weft_within_ulps_of(double value, double ulps, double magnitude) {
    return (weft_estimate){value, ulps * FLT_EPSILON * fabs(magnitude)};
}

static inline weft_estimate weft_within_ulps(double value, double ulps) {
    return weft_within_ulps_of(value, ulps, value);
}

/* The bound of a sum: half an ulp for each addition in a row, and 4 for what is done to the terms
 * and the total. Roundings mostly cancel in a long sum, so the bound stops at 800 ulps, which is
 * under 1e-4 of the terms' magnitude. */
static inline double weft_sum_ulps(int64_t additions) {
    return fmin(4 + (double)additions / 2, 800);
}

/* |a - b|, except that two NaNs or two equal infinities are 0 apart, and a NaN is infinitely far
 * from any number. */
static inline double weft_distance(double a, double b) {
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isnan(a) || isnan(b) ? INFINITY : fabs(a - b);
}

#endif
