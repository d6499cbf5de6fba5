/* From a quantized product's integer sum to its result, for scalars and vectors alike.
 *
 * ROUNDINGS  2  as in TensorFlow Lite: the sum times a factor of 31 bits is rounded half up, and
 *               that over a power of two is rounded half away from zero
 *            1  as in ONNX: the sum times the multiplier, both as floats, is rounded half to even
 *            0  the sum becomes a float, and is finished as any result is
 *
 * A sum comes with its bias added, which may have wrapped it. Unless it is wide, the terms stay
 * within LARGEST_NARROW_SUM, so only a bias near an end of int32 can do that. Such a channel takes
 * 2^31 off its sums, which brings them back in range, and adds it again after the multiplication.
 */
#include "cl_kernels/common/functions.cl"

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

INLINE whole without_excess(word sum, whole excess) {
    return AS(int, sum ^ AS(uint, excess) << 31);
}

/* Only the last addition rounds. */
INLINE real sum_as_float(integer_sum sum, whole excess) {
#if HAS_WIDE_SUMS
    return wide_to_float(sum);
#else
    whole rest = without_excess(sum, excess);
    return CONVERT(float, rest & ~255) + CONVERT(float, excess) * 0x1p31f +
           CONVERT(float, rest & 255);
#endif
}

INLINE whole is_usable(real scale) {
    return scale >= FLT_MIN && scale <= FLT_MAX;
}

/* 64 bits of a fraction from 1/2 up to 1, and its power of two. */
typedef struct {
    word high, low;
    whole exponent;
} long_real;

INLINE long_real times_ratio(real scale, const requantizing_args *args) {
    word digits = AS(uint, scale) << 8 | 1U << 31;
    word lowest = mul_hi(digits, (word)args->ratio[1]), low = digits * args->ratio[0] + lowest;
    word high = mul_hi(digits, (word)args->ratio[0]) + CARRY(low, lowest), lead = ~high >> 31;
    long_real product = {high << lead | (low >> 31 & lead), low << lead,
                         args->exponent + (AS(int, scale) >> 23) - 126 - AS(int, lead)};
    return product;
}

INLINE whole within(whole value, whole lowest, whole highest) {
    value = value < lowest ? lowest : value;
    return value > highest ? highest : value;
}

INLINE result_bits to_byte(whole steps, const numbers_args *numbers) {
    const requantizing_args *args = &numbers->last.requantizing;
    return AS(uint, within(steps, args->lowest, args->highest) + (int)numbers->zero_point[0]) & 255;
}

#if ROUNDINGS == 2
typedef struct {
    whole factor;   /* from 2^30 up to 2^31, or 0 */
    whole exponent; /* the multiplier is factor * 2^(exponent - 31) */
    whole excess;
} rescaler;

/* The plan's ratio times a channel's scale, as if that were rounded to a double first. */
INLINE rescaler rescaler_for(real scale, word bias, const numbers_args *numbers) {
    long_real exact = times_ratio(scale, &numbers->last.requantizing);
    word half_up = ((exact.high & 1) + 1 + CARRY(exact.low + 1024, exact.low)) >> 1;
    word factor = (exact.high >> 1) + half_up, overflow = factor >> 31;
    rescaler own = {AS(int, factor >> overflow), exact.exponent + AS(int, overflow),
                    excess_of(bias)};
    /* A sum that has an excess is over 2^27, and any larger multiplier saturates it too. */
    own.exponent = own.excess != 0 ? min(own.exponent, (whole)-2) : own.exponent;
    whole least = HAS_WIDE_SUMS ? (whole)-48 : -31 - (own.excess & 1);
    own.factor = is_usable(scale) && own.exponent >= least ? own.factor : 0;
    own.exponent = clamp(own.exponent, least, (whole)20);
    return own;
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

/* What has an excess needs 33 bits, so its sign is the excess's. Halving its size changes no
 * rounding, and leaves a shift that fits a word. */
INLINE whole rescale(word sum, rescaler own) {
    whole limit = own.exponent > 0 ? (whole)512 : (whole)INT_MAX; /* more would saturate anyway */
    whole rest = within(without_excess(sum, own.excess), ~limit, limit), halves = own.excess & 1;
    whole shifted = AS(int, AS(uint, rest) << AS(uint, max(own.exponent, (whole)0)));
    word scaled = AS(uint, times_fraction(shifted, own.factor)) + AS(uint, own.excess * own.factor);
    whole sign = bitselect(AS(int, scaled), own.excess, -halves);
    word size = (sign < 0 ? -scaled : scaled) >> AS(uint, halves);
    return signed_steps(size, AS(uint, max(-own.exponent - halves, (whole)0)), sign);
}

#if HAS_WIDE_SUMS && !defined(IS_SCALAR)
INLINE result_bits requantize(wide sum, rescaler own, const numbers_args *numbers) {
    long16 terms = as_long16(sum), factor = convert_long16(own.factor);
    long16 exponent = convert_long16(own.exponent), right = max(-exponent, 0L);
    terms = exponent > 0 ? clamp(terms, -513L, 512L) << exponent : terms;
    long16 scaled = (terms >> 31) * factor + (((terms & INT_MAX) * factor + (1 << 30)) >> 31);
    long16 size = (as_long16(abs(scaled)) + ((long16)1 << right >> 1)) >> right;
    return to_byte(convert_int16_sat(scaled < 0 ? -size : size), numbers);
}
#elif HAS_WIDE_SUMS
/* A sum past int32 is under 2^47. It saturates unless it is shifted by over 20 bits, of which the
 * first 17 change no rounding. */
INLINE result_bits requantize(wide sum, rescaler own, const numbers_args *numbers) {
    if (widened(as_int(sum.x)).y == sum.y)
        return to_byte(own.exponent < -31 ? 0 : rescale(sum.x, own), numbers);
    int high = as_int(sum.y << 1 | sum.x >> 31);
    wide scaled = wide_sum((uint2)(as_uint(high) * own.factor, as_uint(mul_hi(high, own.factor))),
                           widened(times_fraction(sum.x & INT_MAX, own.factor)));
    wide size = as_int(scaled.y) < 0 ? wide_negative(scaled) : scaled;
    return to_byte(
        signed_steps(size.y << 15 | size.x >> 17, max(-own.exponent, 20) - 17, as_int(scaled.y)),
        numbers);
}
#else
INLINE result_bits requantize(word sum, rescaler own, const numbers_args *numbers) {
    return to_byte(rescale(sum, own), numbers);
}
#endif

#else
typedef struct {
    real multiplier;
    whole excess;
} rescaler;

#if ROUNDINGS == 1
/* unit * scale / the result's scale, rounded to a float after each step. A device's division may be
 * inexact, so the plan's ratio is the divisor's reciprocal. It also has the unit's power of two, so
 * that no step leaves a float's range. */
INLINE rescaler rescaler_for(real scale, word bias, const numbers_args *numbers) {
    const requantizing_args *args = &numbers->last.requantizing;
    real fraction = AS(float, (AS(int, scale) & 0x7fffff) | 127 << 23);
    long_real exact = times_ratio(args->unit * fraction, args);
    whole exponent = clamp(exact.exponent + (AS(int, scale) >> 23) - 127, -64, 16);
    whole digits = AS(int, (exact.high >> 8) + (exact.high >> 7 & 1));
    rescaler own = {is_usable(scale) ? AS(float, ((exponent + 125) << 23) + digits) : 0,
                    excess_of(bias)};
    return own;
}

INLINE result_bits requantize(integer_sum sum, rescaler own, const numbers_args *numbers) {
    real steps = sum_as_float(sum, own.excess) * own.multiplier;
    steps = steps < -512 ? -512 : steps;
    return to_byte(CONVERT(int, rint(steps > 512 ? 512 : steps)), numbers);
}

#else
INLINE rescaler rescaler_for(real scale, word bias, const numbers_args *numbers) {
    rescaler own = {is_usable(scale) ? scale * numbers->last.requantizing.unit : 0,
                    excess_of(bias)};
    return own;
}

INLINE result_bits requantize(integer_sum sum, rescaler own, const numbers_args *numbers) {
    return finish(sum_as_float(sum, own.excess) * own.multiplier, numbers);
}
#endif
#endif
