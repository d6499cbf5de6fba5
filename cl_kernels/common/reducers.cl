/* The ways to fold numbers into one, for reductions and pools. The host sets one of REDUCE_mean,
 * REDUCE_sum, REDUCE_prod, REDUCE_amax, REDUCE_amin and REDUCE_argmax. */
#include "cl_kernels/common/functions.cl"

#if defined(REDUCE_mean) || defined(REDUCE_sum)
#define IS_SUM
#endif

/* The number that changes nothing. */
INLINE number neutral(void) {
#if defined(IS_SUM)
    return 0;
#elif defined(REDUCE_prod)
    return 1;
#elif defined(REDUCE_amin) && defined(DOMAIN_FLOATING)
    return INFINITY;
#elif defined(REDUCE_amin)
    return INT_MAX;
#elif defined(DOMAIN_FLOATING)
    return -INFINITY;
#else
    return types[1] == type_i32 ? INT_MIN : types[1] == type_i8 ? CHAR_MIN : 0;
#endif
}

/* For short runs, where a sum's rounding does not pile up. */
INLINE number combine(number a, number b) {
#if defined(IS_SUM)
    return a + b;
#elif defined(REDUCE_prod)
    return ARITHMETIC(a, *, b);
#elif defined(REDUCE_amin)
    return smaller(a, b);
#else
    return larger(a, b);
#endif
}

/* A fold of any length that is under way. */
typedef struct {
#if defined(REDUCE_argmax)
    VECTOR(int) value, aside; /* the number's rank, and where it was */
#elif HAS_WIDE_SUMS
    wide value;
#elif REQUANTIZES
    word value; /* of terms that are whole */
#elif defined(IS_SUM) && defined(DOMAIN_INTEGRAL)
    wide value;
#ifndef IS_SCALAR
    word aside; /* nothing, but lanes are merged member by member */
#endif
#else
    number value;
    real aside; /* what a sum or a product has lost to rounding */
#endif
} partial;

/* An integer that orders as the number does, with NaN above all and the two zeros equal. */
INLINE VECTOR(int) rank_of(number value) {
#ifdef DOMAIN_FLOATING
    VECTOR(int) magnitude = AS(int, value) & INT_MAX;
    return value != value ? INT_MAX : AS(int, value) < 0 ? -magnitude : magnitude;
#else
    return value;
#endif
}

INLINE partial partial_of(number value, VECTOR(int) position) {
#if defined(REDUCE_argmax)
    partial one = {rank_of(value), position};
#elif HAS_WIDE_SUMS
    partial one = {widened(convert_int(value))};
#elif REQUANTIZES
    partial one = {AS(uint, CONVERT(int, value))};
#elif defined(IS_SUM) && defined(DOMAIN_INTEGRAL)
    partial one = {widened(value)};
#else
    partial one = {value, (real)0};
#endif
    return one;
}

INLINE partial partial_of_nothing(void) {
    return partial_of(neutral(), INT_MAX);
}

INLINE partial merge(partial a, partial b) {
#if defined(REDUCE_argmax)
    VECTOR(int) b_wins = b.value > a.value || (b.value == a.value && b.aside < a.aside);
    a.value = b_wins ? b.value : a.value;
    a.aside = b_wins ? b.aside : a.aside;
#elif HAS_WIDE_SUMS
    a.value = wide_sum(a.value, b.value);
#elif REQUANTIZES
    a.value += b.value;
#elif defined(IS_SUM) && defined(DOMAIN_FLOATING)
    /* Kahan's sum, whose error does not grow with its length. An infinity loses nothing. */
    real term = b.value + b.aside + a.aside, sum = a.value + term, lost = term - (sum - a.value);
    a.value = sum;
    a.aside = lost - lost == 0 ? lost : 0;
#elif defined(IS_SUM)
    a.value = wide_sum(a.value, b.value);
#elif defined(REDUCE_prod) && defined(DOMAIN_FLOATING)
    /* The roundings of factors near 1 all go one way, so what each loses is kept as a sum's is. */
    real product = a.value * b.value;
    real lost = fma(a.value, b.value, -product) + (a.value * b.aside + a.aside * b.value);
    VECTOR(int) has_lost = lost != 0 && fabs(lost) < fabs(product);
    a.value = has_lost ? product + lost : product;
    a.aside = has_lost ? lost - (a.value - product) : 0;
#else
    a.value = combine(a.value, b.value);
#endif
    return a;
}

/* Cheaper than a merge, and as good for a few dozen terms. */
INLINE partial add_term(partial few, number value, VECTOR(int) position) {
#if defined(IS_SUM) && defined(DOMAIN_FLOATING) && !REQUANTIZES
    few.value += value;
    return few;
#else
    return merge(few, partial_of(value, position));
#endif
}

/* `terms` is what a mean divides by. */
INLINE result_bits conclude(partial all, real terms, const numbers_args *numbers) {
#if defined(REDUCE_argmax)
    return encode_whole(all.aside, numbers);
#elif defined(REDUCE_mean)
    return finish(divide(all.value, terms), numbers);
#elif HAS_WIDE_SUMS || (defined(IS_SUM) && defined(DOMAIN_INTEGRAL))
    return encode_wide(all.value, numbers);
#else
    return finish(all.value, numbers);
#endif
}
