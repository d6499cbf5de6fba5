/* From a quantized product's integer sum to its result, for scalars and vectors alike.
 *
 * IN_FIXED_POINT  it is rounded as in TensorFlow Lite: the sum times a factor of 31 bits is rounded
 *                 half up, and that over a power of two is rounded half away from zero. Otherwise
 *                 it becomes a float, and is finished as any result is. */
#include "cl_kernels/functions.cl"

#define CARRY(sum, term) ((sum) < (term) ? (word)1 : (word)0)

#if IN_FIXED_POINT
typedef struct {
    whole factor;      /* from 2^30 up to 2^31, or 0 */
    whole left, right; /* shifts: before the factor, and after it */
    whole limit;       /* of a sum: any larger one saturates, and must not overflow its shift */
} rescaler;

/* The plan's ratio times a channel's scale, as if that were rounded to a double first. */
INLINE rescaler rescaler_for(real scale, const numbers_plan *numbers) {
    const requantizing_plan *plan = &numbers->last.requantizing;
    word digits = AS(uint, scale) << 8 | 1U << 31;
    word lowest = mul_hi(digits, (word)plan->ratio[1]), low = digits * plan->ratio[0] + lowest;
    word high = mul_hi(digits, (word)plan->ratio[0]) + CARRY(low, lowest), lead = ~high >> 31;
    high = high << lead | (low >> 31 & lead);
    low <<= lead;
    word factor = (high >> 1) + (((high & 1) + 1 + CARRY(low + 1024, low)) >> 1);
    word overflow = factor >> 31;
    whole exponent = plan->exponent + (AS(int, scale) >> 23) - 126 + AS(int, overflow - lead);
    factor = scale >= FLT_MIN && scale <= FLT_MAX && exponent >= -31 ? factor >> overflow : 0;
    rescaler own = {AS(int, factor), clamp(exponent, 0, 20), clamp(-exponent, 0, 31),
                    exponent > 0 ? (whole)512 : (whole)INT_MAX};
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

INLINE whole within(whole value, whole lowest, whole highest) {
    value = value < lowest ? lowest : value;
    return value > highest ? highest : value;
}

INLINE result_bits requantize(word sum, rescaler own, const numbers_plan *numbers) {
    const requantizing_plan *plan = &numbers->last.requantizing;
    word shifted = AS(uint, within(AS(int, sum), ~own.limit, own.limit)) << AS(uint, own.left);
    whole scaled = times_fraction(AS(int, shifted), own.factor);
    word right = AS(uint, own.right), size = AS(uint, scaled < 0 ? -scaled : scaled);
    whole steps = AS(int, (size + ((word)1 << right >> 1)) >> right);
    steps = within(scaled < 0 ? -steps : steps, plan->lowest, plan->highest);
    return AS(uint, steps + (int)numbers->zero_point[0]) & 255;
}

#else
typedef real rescaler;

INLINE rescaler rescaler_for(real scale, const numbers_plan *numbers) {
    return scale >= FLT_MIN && scale <= FLT_MAX ? scale * numbers->last.requantizing.unit : 0;
}

INLINE result_bits requantize(word sum, rescaler own, const numbers_plan *numbers) {
    return finish(CONVERT(float, AS(int, sum)) * own, numbers);
}
#endif
