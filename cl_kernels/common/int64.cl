/* `wide`, a 64-bit integer, for i64 tensors and for sums of integers. Every kernel has it through
 * common/element.cl. A phone's GPU may have no `long`, and other GPUs are slow at it, so a scalar
 * `wide` is a uint2 with the low word first. The vector kernels, which run on CPUs, use ulong16.
 * WIDE is the type of one lane, and `wide_mask` that of a comparison. Arithmetic wraps around. */
#include "cl_kernels/common/language.cl"

#ifdef IS_SCALAR
#define WIDE uint2
typedef uint2 wide;
typedef int wide_mask;

#define wide_of_words(low, high) ((uint2)(low, high))
#define wide_mask_of(mask) (mask)
#define zero_extended(value) ((uint2)(value, 0))
#define low_word(value) ((value).x)
#define high_word(value) ((value).y)

/* Extends the sign of an int. */
INLINE wide sign_extended(int value) {
    return (uint2)(as_uint(value), value < 0 ? UINT_MAX : 0);
}

/* The carry comes from the top bits, and not from `low < a.x`. LLVM may make that a comparison of
 * vectors, and Oclgrind then counts it as 255. */
INLINE wide wide_sum(wide a, wide b) {
    uint low = a.x + b.x;
    return (uint2)(low, a.y + b.y + (((a.x & b.x) | ((a.x | b.x) & ~low)) >> 31));
}

INLINE wide wide_negative(wide value) {
    return wide_sum(~value, sign_extended(1));
}

/* The borrow comes from the top bits, as the carry does. */
INLINE wide wide_difference(wide a, wide b) {
    uint low = a.x - b.x;
    return (uint2)(low, a.y - b.y - (((~a.x & b.x) | ((~a.x | b.x) & low)) >> 31));
}

INLINE wide wide_product(wide a, wide b) {
    return (uint2)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x);
}

INLINE wide_mask wide_equal(wide a, wide b) {
    return ((a.x ^ b.x) | (a.y ^ b.y)) == 0;
}

/* a < b for unsigned numbers. */
INLINE wide_mask wide_below(wide a, wide b) {
    return a.y == b.y ? a.x < b.x : a.y < b.y;
}

INLINE wide_mask wide_less(wide a, wide b) {
    return a.y == b.y ? a.x < b.x : as_int(a.y) < as_int(b.y);
}

/* Shifts by 0 to 63 places, and fills with zeros. OpenCL takes a word's shift modulo 32, so the
 * bits that cross between the words move in two steps. */
INLINE wide wide_shifted_left(wide value, uint places) {
    uint low = value.x << places, high = value.y << places | value.x >> 1 >> (31 - places);
    return places < 32 ? (uint2)(low, high) : (uint2)(0, low);
}

INLINE wide wide_shifted_right(wide value, uint places) {
    uint high = value.y >> places, low = value.x >> places | value.y << 1 << (31 - places);
    return places < 32 ? (uint2)(low, high) : (uint2)(high, 0);
}

/* Converts to int, and saturates. */
INLINE int narrowed(wide value) {
    bool fits = sign_extended(as_int(value.x)).y == value.y;
    return fits ? as_int(value.x) : as_int(value.y) < 0 ? INT_MIN : INT_MAX;
}

/* Converts with a single rounding. `top` holds the magnitude's leading 32 bits, and its lowest bit
 * is also set if any bit below them is (a sticky bit). as_float() builds the scale 2^(32 -
 * lead). */
INLINE float wide_to_float(wide value) {
    bool is_negative = as_int(value.y) < 0;
    wide size = is_negative ? wide_negative(value) : value;
    int lead = clz(size.y | 1);
    uint top = size.y << lead | size.x >> 1 >> (31 - lead) | (size.x << lead != 0);
    float magnitude = size.y ? (float)top * as_float((127 + 32 - lead) << 23) : (float)size.x;
    return is_negative ? -magnitude : magnitude;
}

/* Truncates toward zero, and saturates. The value must not be NaN. */
INLINE wide wide_from_float(float value) {
    float magnitude = fabs(value);
    if (magnitude >= 0x1p63f)
        return value < 0 ? (uint2)(0, 1U << 31) : (uint2)(UINT_MAX, INT_MAX);
    uint high = magnitude * 0x1p-32f;
    wide size = (uint2)((uint)(magnitude - high * 0x1p32f), high);
    return value < 0 ? wide_negative(size) : size;
}

#else
#define WIDE ulong
typedef VECTOR(ulong) wide;
typedef VECTOR(long) wide_mask;

#define wide_of_words(low, high) ((wide)((ulong)(uint)(high) << 32 | (uint)(low)))
#define wide_mask_of(mask) CONVERT(long, mask)
#define low_word(value) CONVERT(uint, value)
#define high_word(value) CONVERT(uint, (value) >> 32)
#define sign_extended(value) AS(ulong, CONVERT(long, value))
#define zero_extended(value) CONVERT(ulong, value)
#define wide_sum(a, b) ((a) + (b))
#define wide_negative(value) (-(value))
#define wide_difference(a, b) ((a) - (b))
#define wide_product(a, b) ((a) * (b))
#define wide_equal(a, b) ((a) == (b))
#define wide_below(a, b) ((a) < (b))
#define wide_less(a, b) (AS(long, a) < AS(long, b))
#define wide_shifted_left(value, places) ((value) << CONVERT(ulong, (word)(places)))
#define wide_shifted_right(value, places) ((value) >> CONVERT(ulong, (word)(places)))
#define narrowed(value) SATURATE(int, AS(long, value))
#define wide_to_float(value) CONVERT(float, AS(long, value))
#define wide_from_float(value) AS(ulong, SATURATE(long, value))
#endif

#define LARGEST_WIDE wide_of_words(UINT_MAX, INT_MAX)

/* Whether a signed number is negative, or an unsigned one is 2^63 or more. */
INLINE wide_mask has_top_bit(wide value) {
    return wide_less(value, (wide)0);
}

/* A number with its top bit set is halved first. Its lowest bit stays, so it rounds the same. */
INLINE real unsigned_to_float(wide value) {
    wide halved = wide_shifted_right(value, 1) | (value & wide_of_words(1, 0));
    return CONVERT(int, has_top_bit(value)) ? 2 * wide_to_float(halved) : wide_to_float(value);
}

/* Truncates and saturates a float that is not NaN. */
INLINE wide unsigned_from_float(real value) {
    whole is_large = value >= 0x1p63f;
    wide low = wide_from_float(is_large ? value - 0x1p63f : value > 0 ? value : 0);
    return wide_mask_of(is_large) ? low | ~LARGEST_WIDE : low;
}

#ifdef IS_SCALAR
/* Within 2 ulps of an unsigned number. */
INLINE float roughly(wide value) {
    return (float)value.y * 0x1p32f + (float)value.x;
}

/* Divides unsigned numbers, of which b is not 0. Nearly always both fit one word. Otherwise each
 * round estimates in floats how often b goes into what is left of a. The margin of 2^-19 exceeds
 * all the roundings, so an estimate is never too large, and is short by under 2^-18 of itself plus
 * 1. After four rounds, less than 2 * b is left. */
INLINE wide wide_quotient(wide a, wide b) {
    if ((a.y | b.y) == 0)
        return zero_extended(a.x / b.x);
    float inverse = (1 - 0x1p-19f) / roughly(b);
    wide quotient = 0;
    UNROLLED(int turn = 0; turn < 4; turn++) {
        float estimate = roughly(a) * inverse;
        uint high = (uint)(estimate * 0x1p-32f);
        wide times = (uint2)((uint)(estimate - (float)high * 0x1p32f), high);
        quotient = wide_sum(quotient, times);
        a = wide_difference(a, wide_product(times, b));
    }
    return wide_sum(quotient, zero_extended(wide_below(a, b) ? 0U : 1U));
}
#else
#define wide_quotient(a, b) ((a) / (b))
#endif
