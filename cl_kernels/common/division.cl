/* divide() and square_root(), which are exact wherever a float can hold the answer. Every kernel
 * has them through common/element.cl.
 *
 * OpenCL allows a device's division an error of 2.5 ulps and its square root 3, and phones' GPUs do
 * err. floor(n / n) could then be 0. So one step of Newton's method follows the device's estimate,
 * with an exact residual.
 *
 * Options:
 *   DIVIDES_EXACTLY  defined if the device rounds both correctly, so that the step is left out */
#include "cl_kernels/common/language.cl"

/* The device's own estimates. They are macros so that a test can make them inexact. */
#define DEVICE_QUOTIENT(a, b) ((a) / (b))
#define DEVICE_ROOT(x) sqrt(x)

/* A float's magnitude is its significand times 2^(exponent - 150). */
#define EXPONENT_OF(x) max(AS(int, x) >> 23 & 255, (whole)1)
#define SIGNIFICAND_OF(x) ((AS(uint, x) & INT_MAX) - AS(uint, (EXPONENT_OF(x) - 1) << 23))

/* The relative residual (target - a * b) / (a * b), where a * b is within a few ulps of `target`.
 * The leading bits cancel, so the low 32 bits of the significands' product give the difference
 * exactly. fma() would too, but Adreno has no such instruction, and takes hundreds of others for
 * it. */
INLINE real residual_of(real target, real a, real b) {
    whole shift = EXPONENT_OF(target) - EXPONENT_OF(a) - EXPONENT_OF(b) + 150;
    word aligned = shift < 32 ? SIGNIFICAND_OF(target) << AS(uint, shift) : 0;
    whole difference = shift < 0 ? 0 : AS(int, aligned - SIGNIFICAND_OF(a) * SIGNIFICAND_OF(b));
    return DEVICE_QUOTIENT(CONVERT(float, difference),
                           CONVERT(float, SIGNIFICAND_OF(a)) * CONVERT(float, SIGNIFICAND_OF(b)));
}

/* What rounding took from a * b to give `product`. A device that divides exactly has a fast fma().
 */
INLINE real rounded_off(real product, real a, real b) {
#ifdef DIVIDES_EXACTLY
    return fma(a, b, -product);
#else
    return -product * residual_of(product, a, b);
#endif
}

/* Adds Newton's step, a fraction of the estimate. At zeros, infinities and NaN the step is useless,
 * and would lose the sign of a zero, so the estimate is kept. */
INLINE real refined(real estimate, real fraction) {
    real step = estimate * fraction;
    return fabs(step) < fabs(estimate) ? estimate + step : estimate;
}

INLINE real divide(real a, real b) {
    real estimate = DEVICE_QUOTIENT(a, b);
#ifdef DIVIDES_EXACTLY
    return estimate;
#else
    return refined(estimate, residual_of(a, estimate, b));
#endif
}

INLINE real square_root(real x) {
    real estimate = DEVICE_ROOT(x);
#ifdef DIVIDES_EXACTLY
    return estimate;
#else
    return refined(estimate, 0.5f * residual_of(x, estimate, estimate));
#endif
}
