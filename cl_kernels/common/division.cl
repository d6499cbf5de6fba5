/* divide() and square_root(), which are exact wherever a float can hold the answer. Every kernel
 * has them through common/element.cl.
 *
 * OpenCL allows a device's division an error of 2.5 ulps and its square root 3, and phones' GPUs do
 * err. floor(n / n) could then be 0. So one step of Newton's method follows the device's estimate,
 * with a residual that a fused multiply-add computes exactly.
 *
 * Options:
 *   DIVIDES_EXACTLY  defined if the device rounds both correctly, so that the step is left out */
#include "cl_kernels/common/language.cl"

/* The device's own estimates. They are macros so that a test can make them inexact. */
#define DEVICE_QUOTIENT(a, b) ((a) / (b))
#define DEVICE_ROOT(x) sqrt(x)

/* Adds Newton's step to an estimate. At zeros, infinities and NaN the step is useless, and would
 * lose the sign of a zero, so the estimate is kept. */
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
