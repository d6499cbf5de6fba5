/* exp() and the functions that activations are built from.
 *
 * A GPU has an instruction for exp(), so scalars use the built-in functions. On a processor those
 * are calls that take several times as long as the arithmetic here, and that make the caller spill
 * its vectors. Each function stays within the error that OpenCL allows its built-in namesake. */
#include "cl_kernels/common/language.cl"

/* The magnitude of `size`, which must not be negative, with the sign of x. */
INLINE real with_sign_of(real size, real x) {
    return AS(float, AS(uint, size) | AS(uint, x) & 0x80000000);
}

/* Like fmin(), except that a NaN in x is kept. */
INLINE real at_most(real x, float highest) {
    return x > highest ? highest : x;
}

/* The odds that a normally distributed number lies within `size` deviations of its mean, which are
 * erf / (1 - erf) of size / sqrt 2. They are (1 + u)^16 - 1, where u is a polynomial that is fitted
 * to give erf a relative error of 3e-8. The powers leave out the 1, so that a small u keeps its
 * digits. This has no branch, and so suits a GPU too. */
INLINE real odds_within(real size) {
    real u = 2.15881471e-7f * size - 1.76087678e-6f;
    u = ((u * size + 1.02105860e-5f) * size + 4.47758139e-5f) * size + 3.49754191e-5f;
    u = (((u * size + 3.28438566e-3f) * size + 2.11376976e-2f) * size + 4.98677865e-2f) * size;
    UNROLLED(int squaring = 0; squaring < 4; squaring++) {
        u *= u + 2;
    }
    return u;
}

/* From 4 on, the result rounds to 1. Near 0 it is a straight line, which is set apart since the
 * polynomial's terms would underflow before the result does. */
INLINE real error_function(real x) {
    real odds = odds_within(at_most(fabs(x), 4) * M_SQRT2_F);
    return fabs(x) < 0x1p-20f ? x * M_2_SQRTPI_F : with_sign_of(at_most(odds / (odds + 1), 1), x);
}

#ifdef IS_SCALAR
#define exponential exp
#define exp_nonpositive exp
#define exp_minus_one expm1
#define hyperbolic_tangent tanh
#define log_of_one_plus_fraction log1p
#define one_plus_exp(x) (1 + exp(x))

#else
/* Below this, exp() is a denormal, which takes a processor a hundred times as long to compute. */
#define LOWEST_EXPONENT (-87.4f)

INLINE real at_least(real x, float lowest) {
    return x < lowest ? lowest : x;
}

/* Splits x into n ln 2 + r, with a whole n and the smallest r, so that exp(x) is 2^n exp(r). It
 * sets n and returns exp(r) - 1, by the Taylor series. |x| must be below 200. */
INLINE real reduced_expm1(real x, real *n) {
    const float ln2_high = 0x1.62ep-1f, ln2_low = 0x1.0bfbe8p-15f; /* n * high is exact */
    const float rounder = 0x1.8p23f;                               /* its last bit is worth 1 */
    *n = x * M_LOG2E_F + rounder - rounder;
    real r = x - *n * ln2_high - *n * ln2_low;
    real tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
    return r + r * r * (0.5f + r * (1.0f / 6 + r * tail));
}

/* 2^n, for a whole n from -126 to 127. The addition puts the biased exponent in the low bits. */
INLINE real power_of_two(real n) {
    return AS(float, AS(uint, n + (0x1.8p23f + 127)) << 23);
}

/* x * 2^n, for a whole n from -252 to 254. */
INLINE real times_power_of_two(real x, real n) {
#ifdef HAS_AVX512
    enum { CURRENT_MODE = 4 };
    return __builtin_ia32_scalefps512_mask(x, n, x, -1, CURRENT_MODE);
#else
    real first = at_most(at_least(n, -126), 127);
    return x * power_of_two(n - first) * power_of_two(first);
#endif
}

/* exp(x) for x from -104 to 89. It is 0 at the one end and infinite at the other. */
INLINE real exp_in_range(real x) {
    real n, rest = reduced_expm1(x, &n);
    return times_power_of_two(1 + rest, n);
}

INLINE real exponential(real x) {
    whole is_zero = x < -104;
    return is_zero ? 0 : exp_in_range(is_zero ? 0 : at_most(x, 89));
}

/* exp() of numbers that are at most 0, as in a softmax. A result that would be a denormal is 0. */
INLINE real exp_nonpositive(real x) {
    return x < LOWEST_EXPONENT ? 0 : exp_in_range(at_least(x, LOWEST_EXPONENT));
}

INLINE real one_plus_exp(real x) {
    return 1 + exp_in_range(at_most(at_least(x, LOWEST_EXPONENT), 89));
}

/* The result is 2^n (exp(r) - 1) + (2^n - 1). Half of it is computed, since 2^n may overflow where
 * the result does not. A tiny x is its own result, which also keeps the sign of a zero. */
INLINE real exp_minus_one(real x) {
    real n, rest = reduced_expm1(at_most(at_least(x, -20), 89), &n);
    real half_power = power_of_two(n - 1);
    return fabs(x) < 0x1p-25f ? x : 2 * (half_power * rest + (half_power - 0.5f));
}

/* From 10 on, the result rounds to 1. */
INLINE real hyperbolic_tangent(real x) {
    real n, rest = reduced_expm1(2 * at_most(fabs(x), 10), &n), power = power_of_two(n);
    real grown = power * rest + (power - 1);
    return with_sign_of(grown / (grown + 2), x);
}

/* log1p() of a number from 0 to 1, as the series of 2 atanh(x / (2 + x)). */
INLINE real log_of_one_plus_fraction(real x) {
    real twice = x / (1 + 0.5f * x), q = at_least(twice, 0x1p-20f) * 0.5f;
    q *= q;
    real tail = 1.0f / 9 + q * (1.0f / 11 + q * (1.0f / 13));
    return twice + twice * (q * (1.0f / 3 + q * (1.0f / 5 + q * (1.0f / 7 + q * tail))));
}
#endif
