/* Quotients and square roots that are exact wherever a float can hold the answer.
 *
 * OpenCL lets a device's own be 2.5 and 3 ulps off, and those of phones are. Then floor(n / n) may
 * be 0. Unless the device rounds them correctly, one step of Newton's method follows, whose
 * residual a fused multiply-add gives exactly. */
#include "cl_kernels/common/language.cl"

#define DEVICE_QUOTIENT(a, b) ((a) / (b))
#define DEVICE_ROOT(x) sqrt(x)

/* The step is of no use at zeros, infinities and NaN, and would lose the sign of a zero. */
INLINE real refined(real estimate, real step) {
    return fabs(step) < fabs(estimate) ? estimate + step : estimate;
}

INLINE real divide(real a, real b) {
    real estimate = DEVICE_QUOTIENT(a, b);
#ifdef DIVIDES_EXACTLY
    return estimate;
#else
    return refined(estimate, DEVICE_QUOTIENT(fma(-estimate, b, a), b));
#endif
}

INLINE real square_root(real x) {
    real estimate = DEVICE_ROOT(x);
#ifdef DIVIDES_EXACTLY
    return estimate;
#else
    return refined(estimate, DEVICE_QUOTIENT(fma(-estimate, estimate, x), 2 * estimate));
#endif
}
