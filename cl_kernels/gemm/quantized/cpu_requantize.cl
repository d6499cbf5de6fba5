/* Requantizes a vector of channels on a CPU. Where a layer has few terms, that takes longer than
 * summing them. The multipliers and biases of ordinary layers allow shorter methods than that of
 * gemm/quantized/requantize.cl, and those give the same bits. The options are that file's. */
#include "cl_kernels/gemm/cpu_channels.cl"

#if IS_DYNAMIC || HAS_WIDE_SUMS
#define SHORT_ROUNDINGS 0
#else
#define SHORT_ROUNDINGS ROUNDINGS
#endif

/* CLAMPED_METHOD is the short one for results that are clamped at their zero point or above, as
 * after a ReLU, so that it does not matter how a negative one is rounded. */
enum { FULL_METHOD, SHORT_METHOD, CLAMPED_METHOD, REQUANTIZING_METHODS = 1 + SHORT_ROUNDINGS };

typedef struct {
    rescaler full;
#if SHORT_ROUNDINGS == 2
    int16 odd_factors; /* in the even lanes */
    long8 even_halves, odd_halves;
    int16 shift;
#endif
    int method; /* the shortest that suits all 16 channels */
} vector_rescaler;

INLINE bool has_any(int16 mask) {
    return bits_of(mask.lo | mask.hi) != 0;
}

#if SHORT_ROUNDINGS == 2
/* Where the second rounding divides by 2^r, and r is at least 1, the two roundings are one shift:
 *
 *     steps = (sum * factor + 2^30 + 2^(30 + r) - (sum < 0 ? 2^31 : 0)) >> (31 + r)
 *
 * The two powers that are added are the `halves` of the two roundings. */
INLINE vector_rescaler vector_rescaler_for(real scale, word bias, const numbers_args *numbers) {
    vector_rescaler rescaling = {rescaler_for(scale, bias, numbers)};
    rescaler full = rescaling.full;
    int16 right = within(-full.exponent, 1, 31);
    rescaling.odd_factors = full.factor.s1133557799bbddff;
    rescaling.even_halves = ((long8)(1 << 30) << convert_long8(right.even)) + (1 << 30);
    rescaling.odd_halves = ((long8)(1 << 30) << convert_long8(right.odd)) + (1 << 30);
    rescaling.shift = right - 1;
    bool is_unusual = has_any(full.factor != 0 && (full.excess != 0 || right != -full.exponent));
    rescaling.method = is_unusual                            ? FULL_METHOD
                       : requantizing_of(numbers).lowest < 0 ? SHORT_METHOD
                                                             : CLAMPED_METHOD;
    return rescaling;
}

/* The 64-bit products of the even lanes, plus `halves`, and less 2^31 where `rounds_away` and the
 * product is negative. */
INLINE int16 scale_even_lanes(int16 sums, int16 factors, long8 halves, bool rounds_away) {
#ifdef HAS_AVX512
    typedef long long longs __attribute__((vector_size(64)));
    long8 products = __builtin_astype((longs)__builtin_ia32_pmuldq512(sums, factors), long8);
#else
    long8 products = EVEN(sums) * EVEN(factors);
#endif
    long8 raised = products + halves;
    return as_int16(rounds_away ? (products < 0 ? raised - (1L << 31) : raised) : raised);
}

INLINE whole short_steps(int method, whole sums, const vector_rescaler *rescaling,
                         requantizing_args limits) {
    bool rounds_away = method != CLAMPED_METHOD;
    int16 even =
        scale_even_lanes(sums, rescaling->full.factor, rescaling->even_halves, rounds_away);
    int16 odd = scale_even_lanes(sums.s1133557799bbddff, rescaling->odd_factors,
                                 rescaling->odd_halves, rounds_away);
    int16 high_words = odd;
    high_words.even = even.odd;
    return within(high_words >> rescaling->shift, limits.lowest, limits.highest);
}

#else
INLINE vector_rescaler vector_rescaler_for(real scale, word bias, const numbers_args *numbers) {
    vector_rescaler rescaling = {rescaler_for(scale, bias, numbers), FULL_METHOD};
#if SHORT_ROUNDINGS == 1
    rescaling.method = has_any(rescaling.full.excess != 0) ? FULL_METHOD : SHORT_METHOD;
#endif
    return rescaling;
}
#endif

#if SHORT_ROUNDINGS == 1
/* The limits are whole, so clamping may come before rounding. Adding 1.5 * 2^23 then rounds half to
 * even, and leaves the whole number in the low bits. */
INLINE whole short_steps(int method, whole sums, const vector_rescaler *rescaling,
                         requantizing_args limits) {
    const float rounder = 0x1.8p23f;
    real lowest = limits.lowest, highest = limits.highest;
    real steps = convert_float16(sums) * rescaling->full.multiplier;
    steps = steps > lowest ? steps : lowest;
    steps = steps < highest ? steps : highest;
    return as_int16(steps + rounder) - as_int(rounder);
}
#endif

/* As requantize(). `method` must be a constant that equals the rescaler's. */
INLINE result_bits requantize_by(int method, integer_sum sums, const vector_rescaler *rescaling,
                                 const numbers_args *numbers) {
#if SHORT_ROUNDINGS
    if (method != FULL_METHOD) {
        whole steps = short_steps(method, as_int16(sums), rescaling, requantizing_of(numbers));
        return as_uint16(steps + (int)numbers->zero_point[0]) & 255;
    }
#endif
    return requantize(sums, rescaling->full, numbers);
}
