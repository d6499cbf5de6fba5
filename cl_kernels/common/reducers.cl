/* The ways to reduce many terms to one number, for reductions, pools and the other kernels that
 * sum. A kernel starts a `partial`, the result of the terms so far, with partial_of_nothing(),
 * takes terms in with add_term(), joins partial results with merge(), and gets the bits to store
 * from conclude().
 *
 * Options, besides those of common/functions.cl:
 *   REDUCE_mean, REDUCE_sum, REDUCE_prod, REDUCE_amax, REDUCE_amin, REDUCE_argmax
 *       exactly one is defined, and selects the reduction
 *   DOMAIN_FLOATING, DOMAIN_INTEGRAL  the terms are floats, or integers
 *   REQUANTIZES    the terms are a quantized GEMM's, and are summed as integers
 *   HAS_WIDE_SUMS  that sum needs 64 bits */
#include "cl_kernels/common/functions.cl"

#if defined(REDUCE_mean) || defined(REDUCE_sum)
#define IS_SUM
#endif

/* The reduction's identity element. */
INLINE number neutral(void) {
#if defined(IS_SUM)
    return 0;
#elif defined(HAS_WIDE_NUMBERS) && defined(REDUCE_prod)
    return WIDE_ONE;
#elif defined(HAS_WIDE_NUMBERS) && defined(REDUCE_amin)
    return LARGEST_WIDE;
#elif defined(HAS_WIDE_NUMBERS)
    return ~LARGEST_WIDE;
#elif defined(REDUCE_prod)
    return 1;
#elif defined(REDUCE_amin) && defined(DOMAIN_FLOATING)
    return INFINITY;
#elif defined(REDUCE_amin)
    return INT_MAX;
#elif defined(DOMAIN_FLOATING)
    return -INFINITY;
#else
    return lowest_of(types[1]);
#endif
}

/* Reduces two plain numbers. It suits a few terms, where a sum's rounding errors do not pile up. */
INLINE number combine(number a, number b) {
#if defined(IS_SUM) && defined(HAS_WIDE_NUMBERS)
    return wide_sum(a, b);
#elif defined(IS_SUM)
    return a + b;
#elif defined(REDUCE_prod)
    return product_of(a, b);
#elif defined(REDUCE_amin)
    return smaller(a, b);
#else
    return larger(a, b);
#endif
}

#ifdef HAS_WIDE_NUMBERS
typedef wide ranking;
#else
typedef VECTOR(int) ranking;
#endif

/* The result of reducing some of the terms, however many. `aside` is whatever the reduction must
 * keep beside its value, and `wide` is a 64-bit integer. */
typedef struct {
#if defined(REDUCE_argmax)
    ranking value;     /* rank_of() the largest term */
    VECTOR(int) aside; /* that term's position */
#if defined(HAS_WIDE_NUMBERS) && defined(IS_SCALAR)
    int unused; /* Mesa keeps a struct that has padding in private memory */
#endif
#elif HAS_WIDE_SUMS
    wide value;
#elif REQUANTIZES
    word value; /* a sum of integer terms */
#elif defined(HAS_WIDE_NUMBERS) || (defined(IS_SUM) && defined(DOMAIN_INTEGRAL))
    wide value;
#ifndef IS_SCALAR
    word aside; /* unused, but code that merges a vector's lanes names both members */
#endif
#else
    number value;
    real aside; /* what a sum or a product has lost to rounding */
#endif
} partial;

/* An integer that orders as the number does, with NaN above everything and the two zeros equal. */
INLINE ranking rank_of(number value) {
#ifdef DOMAIN_FLOATING
    VECTOR(int) magnitude = AS(int, value) & INT_MAX;
    return value != value ? INT_MAX : AS(int, value) < 0 ? -magnitude : magnitude;
#else
    return value;
#endif
}

/* The partial result of one term. Only argmax uses the term's `position`. */
INLINE partial partial_of(number value, VECTOR(int) position) {
#if defined(REDUCE_argmax)
    partial one = {rank_of(value), position};
#elif HAS_WIDE_SUMS
    partial one = {sign_extended(convert_int(value))};
#elif REQUANTIZES
    partial one = {AS(uint, CONVERT(int, value))};
#elif defined(HAS_WIDE_NUMBERS)
    partial one = {value};
#elif defined(IS_SUM) && defined(DOMAIN_INTEGRAL)
    partial one = {sign_extended(value)};
#else
    partial one = {value, (real)0};
#endif
    return one;
}

INLINE partial partial_of_nothing(void) {
    return partial_of(neutral(), INT_MAX);
}

/* Joins two partial results. Of equal terms, argmax keeps the one at the lower position. */
INLINE partial merge(partial a, partial b) {
#if defined(REDUCE_argmax) && defined(HAS_WIDE_NUMBERS)
    wide_mask b_wins = wide_equal(a.value, b.value) ? wide_mask_of(b.aside < a.aside)
                                                    : wide_less(a.value, b.value);
    a.value = b_wins ? b.value : a.value;
    a.aside = CONVERT(int, b_wins) ? b.aside : a.aside;
#elif defined(REDUCE_argmax)
    VECTOR(int) b_wins = b.value > a.value || (b.value == a.value && b.aside < a.aside);
    a.value = b_wins ? b.value : a.value;
    a.aside = b_wins ? b.aside : a.aside;
#elif HAS_WIDE_SUMS
    a.value = wide_sum(a.value, b.value);
#elif REQUANTIZES
    a.value += b.value;
#elif defined(IS_SUM) && defined(DOMAIN_FLOATING)
    /* Kahan's compensated sum, whose error does not grow with the number of terms. After an
     * infinity `lost` is not finite, so lost - lost is NaN and the compensation is dropped. */
    real term = b.value + b.aside + a.aside, sum = a.value + term, lost = term - (sum - a.value);
    a.value = sum;
    a.aside = lost - lost == 0 ? lost : 0;
#elif defined(IS_SUM)
    a.value = wide_sum(a.value, b.value);
#elif defined(REDUCE_prod) && defined(DOMAIN_FLOATING)
    /* The rounding errors of factors near 1 all have one sign, so a product is compensated too. */
    real product = a.value * b.value;
    real lost = rounded_off(product, a.value, b.value) + (a.value * b.aside + a.aside * b.value);
    VECTOR(int) has_lost = lost != 0 && fabs(lost) < fabs(product);
    a.value = has_lost ? product + lost : product;
    a.aside = has_lost ? lost - (a.value - product) : 0;
#else
    a.value = combine(a.value, b.value);
#endif
    return a;
}

/* Takes in one term. A sum of floats is not compensated here, which is cheaper than merge() and as
 * good for a few dozen terms. Longer sums should merge() such short ones. */
INLINE partial add_term(partial few, number value, VECTOR(int) position) {
#if defined(IS_SUM) && defined(DOMAIN_FLOATING) && !REQUANTIZES
    few.value += value;
    return few;
#else
    return merge(few, partial_of(value, position));
#endif
}

/* Turns the total into the bits to store. `terms` is what a mean divides by. */
INLINE result_bits conclude(partial total, real terms, const numbers_args *numbers) {
#if defined(REDUCE_argmax)
    return encode_whole(total.aside, numbers);
#elif defined(REDUCE_mean)
    return finish(divide(total.value, terms), numbers);
#elif HAS_WIDE_SUMS || (defined(IS_SUM) && defined(DOMAIN_INTEGRAL))
    return encode_wide(total.value, numbers);
#else
    return finish(total.value, numbers);
#endif
}
