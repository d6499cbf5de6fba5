/* The arithmetic of the normalize family, for scalars and vectors alike. The host sets one of
 * NORMALIZE_softmax, NORMALIZE_log_softmax and NORMALIZE_moments.
 *
 * A set is read three times. The first finds a centre: the largest element, or the mean. The second
 * sums over the distances from it, which neither overflow nor cancel. The third writes. */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/norm/args.h"

enum { X = 1, WEIGHT, BIAS };

#ifdef NORMALIZE_moments
enum { HAS_MOMENTS = 1 };
#else
enum { HAS_MOMENTS = 0 };
#endif

/* An element's result starts as (x - centre - shift) * factor. */
typedef struct {
    real centre, shift, factor;
} statistics;

/* A mean is summed about the set's first element, its `pivot`, so that its error follows the
 * spread of the elements and not their size. */
INLINE real mean_from(real pivot, real total, const numbers_args *numbers) {
    return pivot + total / numbers->terms;
}

#ifdef IS_SCALAR
#define decay exp
#else
/* exp() of numbers that are at most 0, to 2 ulps, in a third of the time of PoCL's own. What would
 * be a denormal is 0. With x = n ln 2 + r, it is 2^n times the series of exp(r). */
INLINE real decay(real x) {
    const float lowest = -87.4f, rounder = 0x1.8p23f; /* whose low bits are those of n */
    const float ln2_high = 0x1.62ep-1f, ln2_low = 0x1.0bfbe8p-15f; /* n * high is exact */
    real within = x < lowest ? 0 : x, shifted = within * M_LOG2E_F + rounder, n = shifted - rounder;
    real r = within - n * ln2_high - n * ln2_low;
    real tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
    real series = 1 + r * (1 + r * (0.5f + r * (1.0f / 6 + r * tail)));
    return x < lowest ? 0 : series * AS(float, (AS(uint, shifted) + 127) << 23);
}
#endif

INLINE real spread_term(real distance) {
    return HAS_MOMENTS ? distance * distance : decay(distance);
}

/* `drift` is the sum of the distances, which is what rounding the mean to a float has lost. */
INLINE statistics statistics_of(real centre, real drift, real spread, const numbers_args *numbers) {
#if defined(NORMALIZE_moments)
    real shift = drift / numbers->terms;
    real variance = spread / numbers->terms - shift * shift;
    float epsilon = numbers->parameters[0].real;
    statistics all = {centre, shift, 1 / sqrt((variance < 0 ? 0 : variance) + epsilon)};
#elif defined(NORMALIZE_log_softmax)
    statistics all = {centre, log(spread), (real)1};
#else
    statistics all = {centre, (real)0, 1 / spread};
#endif
    return all;
}

/* Rounding an input moves it by a share of the centre's size, or of the least normal half's. A norm
 * magnifies that by its factor, and a softmax makes it a share of the result. */
INLINE real condition_of(statistics all) {
    return HAS_MOMENTS ? fmax(fabs(all.centre), 0x1p-14f) * all.factor : all.centre;
}

/* `x` holds the inputs. */
INLINE result_bits normalized(const real *x, statistics all, const numbers_args *numbers,
                              whole is_result, peaks *seen) {
    if (types[X] == type_f16)
        raise_peak(&seen->condition, condition_of(all), is_result);
#ifdef NORMALIZE_softmax
    real value = decay(x[0] - all.centre) * all.factor;
#else
    real value = (x[0] - all.centre - all.shift) * all.factor;
#endif
    value = INPUT_COUNT >= WEIGHT ? value * x[WEIGHT - 1] : value;
    return finish_with(INPUT_COUNT >= BIAS ? value + x[BIAS - 1] : value, 0, numbers, is_result,
                       seen);
}
