/* `wide`, a 64-bit integer, for i64 tensors and for sums of integers. Every kernel has it through
 * common/element.cl. A phone's GPU may have no `long`, and other GPUs are slow at it, so a scalar
 * `wide` is a uint2 with the low word first. The vector kernels, which run on CPUs, use ulong16.
 * WIDE is the type of one lane. */
#include "cl_kernels/common/language.cl"

#ifdef IS_SCALAR
#define WIDE uint2
typedef uint2 wide;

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

#define sign_extended(value) AS(ulong, CONVERT(long, value))
#define wide_sum(a, b) ((a) + (b))
#define narrowed(value) SATURATE(int, AS(long, value))
#define wide_to_float(value) CONVERT(float, AS(long, value))
#define wide_from_float(value) AS(ulong, SATURATE(long, value))
#endif
