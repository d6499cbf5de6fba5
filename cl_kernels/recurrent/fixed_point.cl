/* Arithmetic on fixed-point numbers, with the roundings of TensorFlow Lite's integer kernels. Qm.n
 * is a number with m bits before the binary point and n after it. A 16-bit number is held in an
 * int. */
#include "cl_kernels/recurrent/state.cl"

#define SHORT_ONE 32767 /* the nearest that Q0.15 has to 1 */

INLINE whole within(whole value, int lowest, int highest) {
    return clamp(value, (whole)lowest, (whole)highest);
}

INLINE whole as_saturated_short(whole value) {
    return within(value, -SHORT_ONE - 1, SHORT_ONE);
}

/* Signed overflow is undefined, and the operands of these may be any integers. */
#define WRAPPED(a, operation, b) AS(int, AS(uint, a) operation AS(uint, b))

/* value / 2^shift, with ties rounded away from zero. The shift is from 0 to 31. */
INLINE whole shifted_down(whole value, int shift) {
    whole size = AS(int, (abs(value) + (1U << shift >> 1)) >> shift);
    return value < 0 ? WRAPPED((whole)0, -, size) : size;
}

/* a * b / 2^15 and a * b / 2^31, with ties rounded up. The second serves scalars in any kernel. */
INLINE whole times_short(whole a, whole b) {
    return (a * b + (1 << 14)) >> 15;
}

#define TIMES_INT(as_signed, as_unsigned, a, b)                                                    \
    as_signed(2 * as_unsigned(mul_hi(a, b)) + (((as_unsigned(a) * as_unsigned(b) >> 30) + 1) >> 1))

INLINE int times_int(int a, int b) {
    return TIMES_INT(as_int, as_uint, a, b);
}

INLINE whole rescaled(whole value, multiplier_args by) {
    whole raised = AS(int, AS(uint, value) << max(by.exponent, 0)), fraction = by.fraction;
    return shifted_down(TIMES_INT(VECTOR(as_int), VECTOR(as_uint), raised, fraction),
                        max(-by.exponent, 0));
}

/* exp(x) in Q0.15, for an x below 0 that has `point` bits after its binary point. x is split into a
 * part from -1/4 up to 0, for a Taylor series around -1/8, and powers of two. */
INLINE whole exp_of_negative(whole x, int point) {
    int quarter = 1 << (point - 2);
    whole part = (x & (quarter - 1)) - quarter, powers = (part - x) >> (point - 2);
    whole near = part * (1 << (15 - point)) + (1 << 12), square = times_short(near, near);
    whole higher = shifted_down(times_short(square, square), 2) + times_short(square, near);
    whole series = near + shifted_down(times_short(higher, 10923) + square, 1); /* 1/3 */
    whole result = min(28918 + times_short(28918, series), (whole)SHORT_ONE);   /* exp(-1/8) */
    /* The factors are exp(-1/4), exp(-1/2) and so on, and exp(-16) rounds to 0. */
    result = (powers & 1) != 0 ? times_short(result, 25520) : result;
    result = (powers & 2) != 0 ? times_short(result, 19875) : result;
    result = (powers & 4) != 0 ? times_short(result, 12055) : result;
    result = (powers & 8) != 0 ? times_short(result, 4435) : result;
    result = (powers & 16) != 0 ? times_short(result, 600) : result;
    result = (powers & 32) != 0 ? times_short(result, 11) : result;
    return powers >= 64 ? 0 : result;
}

/* 2 / (1 + x) in Q2.13, for x in Q0.15, by three steps of Newton's method. */
INLINE whole twice_reciprocal_of_successor(whole x) {
    whole half_divisor = (x + SHORT_ONE + 1) >> 1;
    whole estimate = 23130 + times_short(half_divisor, -15420); /* 48/17 and -32/17 */
    UNROLLED(int step = 0; step < 3; step++) {
        estimate += 4 * times_short(estimate, (1 << 13) - times_short(half_divisor, estimate));
    }
    return estimate;
}

/* From Q3.12 to Q0.15. */
INLINE whole fixed_sigmoid(whole x) {
    whole decay = exp_of_negative(x < 0 ? x : -x, 12);
    whole above = min(2 * twice_reciprocal_of_successor(decay), (whole)SHORT_ONE);
    return x == 0 ? 1 << 14 : x > 0 ? above : SHORT_ONE - above;
}

/* From a number with `bits` bits before its binary point, at most 6, to Q0.15. */
INLINE whole fixed_tanh(whole x, int bits) {
    whole decay = exp_of_negative(x < 0 ? x : -x, 14 - bits);
    whole size = min(4 * (twice_reciprocal_of_successor(decay) - (1 << 13)), (whole)SHORT_ONE);
    return x == 0 ? 0 : x > 0 ? size : -size;
}

INLINE int saturated_up(int value, int shift) {
    int most = INT_MAX >> shift;
    return value > most ? INT_MAX : value < -most ? INT_MIN : value * (1 << shift);
}

/* 1 / sqrt(value), for a value of 1 or more, by five steps of Newton's method in Q3.28. */
INLINE multiplier_args inverse_root(int value) {
    if (value <= 1)
        return (multiplier_args){INT_MAX, 0};
    /* Powers of four bring the value to at least 2^27, and below 2^29. */
    int pairs = (clz(value) - 1) / 2 - 1;
    int scaled = pairs < 0 ? value >> 2 : value << 2 * pairs;
    int half_value = ((scaled >> 1) + 1) >> 1, estimate = 1 << 28;
    ROLLED(int step = 0; step < 5; step++) {
        int cube = saturated_up(times_int(times_int(estimate, estimate), estimate), 6);
        estimate = saturated_up(times_int(3 << 27, estimate) - times_int(half_value, cube), 3);
    }
    int fraction = times_int(estimate, 1518500250); /* the root of 1/2 */
    return (multiplier_args){fraction << max(pairs - 11, 0), min(pairs - 11, 0)};
}
