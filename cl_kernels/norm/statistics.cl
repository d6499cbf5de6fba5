/* The arithmetic of the norm family, which all its kernels include, for scalars and vectors alike.
 *
 * A normalization group, the elements that share a mean or a softmax's denominator, is read three
 * times. The first pass finds a centre: the largest element for a softmax, and the mean for a norm.
 * The second sums over the distances d = x - centre, which neither overflow nor cancel: the drift
 * is the sum of d, and the spread is the sum of exp(d) for a softmax, or of d * d for a norm. The
 * third pass writes the results. An RMS norm's centre is 0, so it has no first pass.
 *
 * Options: REDUCE_sum, for common/reducers.cl, and one of
 * NORMALIZE_softmax      y = exp(d) / spread
 * NORMALIZE_log_softmax  y = d - log(spread)
 * NORMALIZE_moments      y = (x - mean) / sqrt(variance + eps) * weight + bias, for layer_norm and
 *                        group_norm; INPUT_COUNT says whether the weight and the bias are given
 * NORMALIZE_squares      y = x / sqrt(mean(x * x) + eps) * weight, for rms_norm
 * and ADDS_RESIDUAL, which is defined if x stands for the sum of the first two inputs. */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/norm/args.h"

/* EACH_ADDEND(F) is EACH_INPUT(F) for only the inputs whose sum is normalized. */
#ifdef ADDS_RESIDUAL
#define ADDENDS 2
#else
#define ADDENDS 1
#endif
#define EACH_ADDEND(apply) JOIN(EACH_OF_, ADDENDS)(apply)

/* The inputs' operand numbers. */
enum { X = 1, RESIDUAL, WEIGHT = X + ADDENDS, BIAS, MOST_INPUTS = BIAS };

#if defined(NORMALIZE_moments)
enum { HAS_MOMENTS = 1, HAS_CENTRE = 1 };
#elif defined(NORMALIZE_squares)
enum { HAS_MOMENTS = 1, HAS_CENTRE = 0 };
#else
enum { HAS_MOMENTS = 0, HAS_CENTRE = 1 };
#endif
enum { HAS_MEAN = HAS_MOMENTS && HAS_CENTRE };

/* The element that is normalized. `x` holds the inputs' elements at its index. */
INLINE real element_of(const real *x) {
    return ADDENDS > 1 ? x[X - 1] + x[ADDENDS - 1] : x[X - 1];
}

/* What the third pass needs. Before any weight and bias, a result is (x - centre - shift) * factor,
 * or for a softmax exp(x - centre) * factor. */
typedef struct {
    real centre, shift, factor;
} statistics;

/* The group's mean. `total` is the sum of x - pivot, where the pivot is the group's first element.
 * The mean's error then follows how far the elements lie apart, and not how large they are. */
INLINE real mean_from(real pivot, real total, const numbers_args *numbers) {
    return pivot + total / numbers->terms;
}

/* What one element adds to the spread. */
INLINE real spread_term(real distance) {
    return HAS_MOMENTS ? distance * distance : exp_nonpositive(distance);
}

/* Turns the first two passes' sums into what the third needs. The drift would be 0 about the exact
 * mean, so drift / n is what rounding the mean to a float has lost. That becomes the shift, and
 * corrects the variance. */
INLINE statistics statistics_of(real centre, real drift, real spread, const numbers_args *numbers) {
#if defined(NORMALIZE_moments) || defined(NORMALIZE_squares)
    real shift = HAS_MEAN ? drift / numbers->terms : 0;
    real variance = spread / numbers->terms - shift * shift;
    float epsilon = as_float(numbers->parameters[0]);
    statistics stats = {centre, shift, 1 / sqrt((variance < 0 ? 0 : variance) + epsilon)};
#elif defined(NORMALIZE_log_softmax)
    statistics stats = {centre, log(spread), (real)1};
#else
    statistics stats = {centre, (real)0, 1 / spread};
#endif
    return stats;
}

/* The condition number, which tells whether a half is precise enough for the input. Rounding moves
 * an input by a fraction of the centre's magnitude, or of the least normal half, 2^-14. A norm
 * multiplies that error by its factor, and in a softmax it becomes the result's relative error. */
INLINE real condition_of(statistics stats) {
    return HAS_MOMENTS ? fmax(fabs(stats.centre), 0x1p-14f) * stats.factor : stats.centre;
}

/* One result, ready to store. `x` holds the elements of all the inputs at its index.
 * The lanes in `is_result` count towards the peaks in `seen` (see common/faults.cl). */
INLINE result_bits normalized(const real *x, statistics stats, const numbers_args *numbers,
                              whole is_result, peaks *seen) {
    if (types[X] == type_f16 || types[ADDENDS] == type_f16)
        raise_peak(&seen->condition, condition_of(stats), is_result);
#ifdef NORMALIZE_softmax
    real value = exp_nonpositive(x[0] - stats.centre) * stats.factor;
#else
    real value = (element_of(x) - stats.centre - stats.shift) * stats.factor;
#endif
    value = INPUT_COUNT >= WEIGHT ? value * x[WEIGHT - 1] : value;
    return finish_with(INPUT_COUNT >= BIAS ? value + x[BIAS - 1] : value, 0, numbers, is_result,
                       seen);
}
