/* Turns a quantized product's integer sum into its result, for scalars and vectors alike.
 * gemm/epilogue.cl includes it. rescaler_for() prepares an output channel's factors, and
 * requantize() applies them to a sum:
 *
 *     result = clamp(round(sum * multiplier)) + the output's zero point
 *     multiplier = x's scale * the weights' scale * the channel's scale / the output's scale
 *
 * The option ROUNDINGS says how it rounds:
 * 2  as in TensorFlow Lite: the sum times a 31-bit fraction is rounded half up, and then divided by
 *    a power of two and rounded half away from zero
 * 1  as in ONNX: the sum times the multiplier, both as floats, is rounded half to even
 * 0  the sum is scaled to a real value, and finished like the result of a float product
 *
 * A dynamic product (the option IS_DYNAMIC) scales its sum to a real value too, and then adds its
 * bias, which is a float. With a result of i32, it stores the sum itself.
 *
 * A sum arrives with its bias added, which may have wrapped it. Without the option HAS_WIDE_SUMS,
 * which makes sums 64 bits wide, the terms add up to at most LARGEST_NARROW_SUM, so only a bias
 * near a limit of int32 can wrap a sum. Such a channel has an "excess": 2^31 is taken off its sums,
 * or added for a negative bias, which brings them back in range, and that is made up for after the
 * multiplication. */
#include "cl_kernels/common/functions.cl"

/* The host has copied the struct into the place of the epilogue's numbers. */
INLINE requantizing_args requantizing_of(const numbers_args *numbers) {
    const number_arg *words = numbers->epilogue;
    requantizing_args args;
    args.unit = as_float(words[0]);
    args.ratio[0] = words[1];
    args.ratio[1] = words[2];
    args.exponent = words[3];
    args.lowest = words[4];
    args.highest = words[5];
    return args;
}

/* The carry out of an unsigned addition, given its sum and one of its terms. */
#define CARRY(sum, term) ((sum) < (term) ? (word)1 : (word)0)

#if HAS_WIDE_SUMS
typedef wide integer_sum;
#else
typedef word integer_sum;
#endif

/* How many times 2^31 is taken off a channel's sums: -1, 0 or 1. */
INLINE whole excess_of(word bias) {
    const int largest = HAS_WIDE_SUMS ? INT_MAX : INT_MAX - LARGEST_NARROW_SUM;
    return AS(int, bias) > largest ? (whole)1 : AS(int, bias) < ~largest ? (whole)-1 : (whole)0;
}

/* sum - excess * 2^31. Modulo 2^32, either sign of excess just flips the top bit. */
INLINE whole without_excess(word sum, whole excess) {
    return AS(int, sum ^ AS(uint, excess) << 31);
}

/* The true sum as a float. It is put together from exact pieces, so only the last addition
 * rounds. */
INLINE real sum_as_float(integer_sum sum, whole excess) {
#if HAS_WIDE_SUMS
    return wide_to_float(sum);
#else
#ifndef IS_SCALAR
    if (!bits_of((excess.lo | excess.hi) != 0))
        return CONVERT(float, AS(int, sum));
#endif
    whole rest = without_excess(sum, excess);
    return CONVERT(float, rest & ~255) + CONVERT(float, excess) * 0x1p31f +
           CONVERT(float, rest & 255);
#endif
}

/* A channel whose scale is not a positive normal float gets a multiplier of 0. */
INLINE whole is_usable(real scale) {
    return scale >= FLT_MIN && scale <= FLT_MAX;
}

/* A number with more precision than a double: a 64-bit fraction in [1/2, 1), times 2^exponent. */
typedef struct {
    word high, low;
    whole exponent;
} long_float;

/* A scale times the arguments' ratio, in integer arithmetic, since a device may lack doubles. */
INLINE long_float times_ratio(real scale, const numbers_args *numbers) {
    requantizing_args args = requantizing_of(numbers);
    /* The scale is significand / 2^32 * 2^(its exponent field - 126). `lead` is 1 if the product of
     * the two fractions is below 1/2, and must be shifted left. */
    word significand = AS(uint, scale) << 8 | 1U << 31;
    word lowest = mul_hi(significand, (word)args.ratio[1]),
         low = significand * args.ratio[0] + lowest;
    word high = mul_hi(significand, (word)args.ratio[0]) + CARRY(low, lowest), lead = ~high >> 31;
    long_float product = {high << lead | (low >> 31 & lead), low << lead,
                          args.exponent + (AS(int, scale) >> 23) - 126 - AS(int, lead)};
    return product;
}

INLINE whole within(whole value, whole lowest, whole highest) {
    value = value < lowest ? lowest : value;
    return value > highest ? highest : value;
}

/* Clamps a result to the range of its type and fused activation, and adds the zero point. `steps`
 * is the result in units of the output's scale. With a table, this gives the index into that. */
INLINE result_bits to_byte(whole steps, const numbers_args *numbers) {
    requantizing_args args = requantizing_of(numbers);
    return AS(uint, within(steps, args.lowest, args.highest) + (int)numbers->zero_point[0]) & 255;
}

#if IS_DYNAMIC
typedef struct {
    real multiplier, bias;
} rescaler;

/* The fourth input's place in the arguments has the weights' scale, and the fifth's has x's. */
INLINE rescaler rescaler_for(real scale, word bias, const numbers_args *numbers) {
    rescaler rescaling = {scale * numbers->scale[OPERAND_EXTRA] * numbers->scale[OPERAND_FIFTH],
                          AS(float, bias)};
    return rescaling;
}

INLINE result_bits requantize(integer_sum sum, rescaler rescaling, const numbers_args *numbers) {
#if HAS_WIDE_SUMS
    whole exact = narrowed(sum);
    real rounded = wide_to_float(sum);
#else
    whole exact = AS(int, sum);
    real rounded = CONVERT(float, exact);
#endif
    if (type_of(OPERAND_OUTPUT) == type_i32)
        return encode_whole(exact, numbers);
    /* Two statements keep the product's rounding, which ONNX Runtime has too. */
    real scaled = rounded * rescaling.multiplier;
    return finish(scaled + rescaling.bias, numbers);
}

#elif ROUNDINGS == 2
typedef struct {
    whole factor;   /* from 2^30 up to 2^31, or 0 */
    whole exponent; /* the multiplier is factor * 2^(exponent - 31) */
    whole excess;
} rescaler;

/* The multiplier is the arguments' ratio times the channel's scale. As in TensorFlow Lite, it is
 * rounded to a double's 53 bits (the 1024 is half of the last of them), and then to 31. */
INLINE rescaler rescaler_for(real scale, word bias, const numbers_args *numbers) {
    long_float exact = times_ratio(scale, numbers);
    word half_up = ((exact.high & 1) + 1 + CARRY(exact.low + 1024, exact.low)) >> 1;
    word factor = (exact.high >> 1) + half_up, overflow = factor >> 31;
    rescaler rescaling = {AS(int, factor >> overflow), exact.exponent + AS(int, overflow),
                          excess_of(bias)};
    /* A sum that has an excess is over 2^27, and any larger multiplier saturates it too. */
    rescaling.exponent =
        rescaling.excess != 0 ? min(rescaling.exponent, (whole)-2) : rescaling.exponent;
    /* Below this exponent every sum rounds to 0. */
    whole least = HAS_WIDE_SUMS ? (whole)-48 : -31 - (rescaling.excess & 1);
    rescaling.factor = is_usable(scale) && rescaling.exponent >= least ? rescaling.factor : 0;
    rescaling.exponent = clamp(rescaling.exponent, least, (whole)20);
    return rescaling;
}

/* a * factor / 2^31, rounded half up. */
INLINE whole times_fraction(whole a, whole factor) {
#ifdef IS_SCALAR
    return 2 * mul_hi(a, factor) + (((as_uint(a) * factor >> 30) + 1) >> 1);
#else
    /* A processor multiplies the even lanes, or the odd ones, without moving any. */
#define EVEN(lanes) (as_long8(as_ulong8(lanes) << 32) >> 32)
#define ODD(lanes) (as_long8(lanes) >> 32)
    ulong8 even = as_ulong8(EVEN(a) * EVEN(factor) + (1 << 30)) >> 31;
    ulong8 odd = as_ulong8(ODD(a) * ODD(factor) + (1 << 30)) << 1;
    return as_int16((even & UINT_MAX) | (odd & ~(ulong)UINT_MAX));
#endif
}

/* size / 2^right, rounded half up, with the sign of `sign`. */
INLINE whole signed_steps(word size, word right, whole sign) {
    whole steps = AS(int, (size + ((word)1 << right >> 1)) >> right);
    return sign < 0 ? -steps : steps;
}

/* sum * multiplier, with both roundings. With an excess, the scaled sum needs 33 bits, so its sign
 * is taken from the excess. Its magnitude is then halved, which changes no rounding and keeps the
 * remaining shift under 32. */
INLINE whole rescale(word sum, rescaler rescaling) {
    /* With a multiplier of 1 or more, a sum of 512 already saturates a byte, and a larger one could
     * overflow the shift. */
    whole limit = rescaling.exponent > 0 ? (whole)512 : (whole)INT_MAX;
    whole rest = within(without_excess(sum, rescaling.excess), ~limit, limit),
          has_excess = rescaling.excess & 1;
    whole shifted = AS(int, AS(uint, rest) << AS(uint, max(rescaling.exponent, (whole)0)));
    word scaled = AS(uint, times_fraction(shifted, rescaling.factor)) +
                  AS(uint, rescaling.excess * rescaling.factor);
    whole sign = bitselect(AS(int, scaled), rescaling.excess, -has_excess);
    word size = (sign < 0 ? -scaled : scaled) >> AS(uint, has_excess);
    return signed_steps(size, AS(uint, max(-rescaling.exponent - has_excess, (whole)0)), sign);
}

#if HAS_WIDE_SUMS && !defined(IS_SCALAR)
/* Wide sums on a CPU, which has 64-bit integers. */
INLINE result_bits requantize(wide sum, rescaler rescaling, const numbers_args *numbers) {
    long16 terms = as_long16(sum), factor = convert_long16(rescaling.factor);
    long16 exponent = convert_long16(rescaling.exponent), right = max(-exponent, 0L);
    terms = exponent > 0 ? clamp(terms, -513L, 512L) << exponent : terms;
    long16 scaled = (terms >> 31) * factor + (((terms & INT_MAX) * factor + (1 << 30)) >> 31);
    long16 size = (as_long16(abs(scaled)) + ((long16)1 << right >> 1)) >> right;
    return to_byte(convert_int16_sat(scaled < 0 ? -size : size), numbers);
}
#elif HAS_WIDE_SUMS
/* Wide sums as two words, for scalar kernels. A sum beyond int32 is under 2^47. It saturates unless
 * it is shifted right by over 20 bits, and dropping the lowest 17 first changes no rounding. */
INLINE result_bits requantize(wide sum, rescaler rescaling, const numbers_args *numbers) {
    if (sign_extended(as_int(sum.x)).y == sum.y)
        return to_byte(rescaling.exponent < -31 ? 0 : rescale(sum.x, rescaling), numbers);
    int high = as_int(sum.y << 1 | sum.x >> 31);
    wide scaled =
        wide_sum((uint2)(as_uint(high) * rescaling.factor, as_uint(mul_hi(high, rescaling.factor))),
                 sign_extended(times_fraction(sum.x & INT_MAX, rescaling.factor)));
    wide size = as_int(scaled.y) < 0 ? wide_negative(scaled) : scaled;
    return to_byte(signed_steps(size.y << 15 | size.x >> 17, max(-rescaling.exponent, 20) - 17,
                                as_int(scaled.y)),
                   numbers);
}
#else
INLINE result_bits requantize(word sum, rescaler rescaling, const numbers_args *numbers) {
    return to_byte(rescale(sum, rescaling), numbers);
}
#endif

#else
typedef struct {
    real multiplier;
    whole excess;
} rescaler;

#if ROUNDINGS == 1
/* The multiplier is unit * scale / the output's scale, rounded to a float after each step, where
 * the unit is x's scale times the weights'. A device's division may be inexact, so the arguments'
 * ratio holds the divisor's reciprocal. The ratio also carries the unit's power of two, so that no
 * step leaves a float's range. */
INLINE rescaler rescaler_for(real scale, word bias, const numbers_args *numbers) {
    /* The scale without its power of two, in [1, 2). */
    real fraction = AS(float, (AS(int, scale) & 0x7fffff) | 127 << 23);
    long_float exact = times_ratio(requantizing_of(numbers).unit * fraction, numbers);
    whole exponent = clamp(exact.exponent + (AS(int, scale) >> 23) - 127, -64, 16);
    /* This rounds to 24 bits. Their leading 1 adds one to the exponent field, hence 125 below. */
    whole significand = AS(int, (exact.high >> 8) + (exact.high >> 7 & 1));
    rescaler rescaling = {is_usable(scale) ? AS(float, ((exponent + 125) << 23) + significand) : 0,
                          excess_of(bias)};
    return rescaling;
}

INLINE result_bits requantize(integer_sum sum, rescaler rescaling, const numbers_args *numbers) {
    real steps = sum_as_float(sum, rescaling.excess) * rescaling.multiplier;
    /* 512 steps saturate any byte, and the clamp keeps the conversion within an int. */
    steps = steps < -512 ? -512 : steps;
    return to_byte(CONVERT(int, round_to_even(steps > 512 ? 512 : steps)), numbers);
}

#else
INLINE rescaler rescaler_for(real scale, word bias, const numbers_args *numbers) {
    rescaler rescaling = {is_usable(scale) ? scale * requantizing_of(numbers).unit : 0,
                          excess_of(bias)};
    return rescaling;
}

INLINE result_bits requantize(integer_sum sum, rescaler rescaling, const numbers_args *numbers) {
    return finish(sum_as_float(sum, rescaling.excess) * rescaling.multiplier, numbers);
}
#endif
#endif
