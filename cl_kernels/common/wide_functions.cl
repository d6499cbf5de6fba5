/* The elementwise ops on 64-bit integers. They mean what those for narrower integers in
 * common/functions.cl mean, which includes this file. A scalar `wide` is a pair of words, on which
 * C's operators would work word by word, so these call the functions of common/int64.cl. */
#include "cl_kernels/common/int64.cl"

#define WIDE_ZERO ((wide)0)
#define WIDE_ONE sign_extended((whole)1)
#define TRUTH(holds) ((holds) ? WIDE_ONE : WIDE_ZERO)
/* A parameter takes two words, the low one first. */
#define PARAMETER(index) wide_of_words(parameter[2 * (index)], parameter[2 * (index) + 1])

INLINE wide_mask is_zero(wide value) {
    return wide_equal(value, WIDE_ZERO);
}

/* A u32 is extended with zeros, so it is in order either way. */
#ifdef UNSIGNED_INPUT
#define is_below wide_below
#else
#define is_below wide_less
#endif

INLINE wide_mask is_negative(wide value) {
    return is_below(value, WIDE_ZERO);
}

INLINE wide magnitude_of(wide value) {
    return is_negative(value) ? wide_negative(value) : value;
}

INLINE wide larger(wide a, wide b) {
    return is_below(a, b) ? b : a;
}

INLINE wide smaller(wide a, wide b) {
    return is_below(a, b) ? a : b;
}

INLINE wide product_of(wide a, wide b) {
    return wide_product(a, b);
}

// clang-format off
OP(add)     { return wide_sum(x[0], x[1]); }
OP(sub)     { return wide_difference(x[0], x[1]); }
OP(mul)     { return product_of(x[0], x[1]); }
OP(neg)     { return wide_negative(x[0]); }
OP(abs)     { return magnitude_of(x[0]); }
OP(maximum) { return larger(x[0], x[1]); }
OP(minimum) { return smaller(x[0], x[1]); }
OP(prelu)   { return is_negative(x[0]) ? product_of(x[0], x[1]) : x[0]; }
OP(relu)    { return larger(x[0], WIDE_ZERO); }
OP(clip)    { return smaller(larger(x[0], PARAMETER(0)), PARAMETER(1)); }
OP(sign)    { return is_negative(x[0]) ? ~WIDE_ZERO : TRUTH(!is_zero(x[0])); }

OP(equal)       { return TRUTH(wide_equal(x[0], x[1])); }
OP(not_equal)   { return TRUTH(!wide_equal(x[0], x[1])); }
OP(less)        { return TRUTH(is_below(x[0], x[1])); }
OP(less_equal)  { return TRUTH(!is_below(x[1], x[0])); }
OP(logical_and) { return TRUTH(!is_zero(x[0]) && !is_zero(x[1])); }
OP(logical_or)  { return TRUTH(!is_zero(x[0] | x[1])); }
OP(logical_not) { return TRUTH(is_zero(x[0])); }
OP(where)       { return is_zero(x[0]) ? x[2] : x[1]; }

OP(bitwise_and) { return x[0] & x[1]; }
OP(bitwise_or)  { return x[0] | x[1]; }
OP(bitwise_xor) { return x[0] ^ x[1]; }
OP(bitwise_not) { return ~x[0]; }
// clang-format on

INLINE wide_mask keeps_some_bits(wide places) {
    return wide_below(places, wide_of_words(64, 0));
}

OP(bitwise_left_shift) {
    return keeps_some_bits(x[1]) ? wide_shifted_left(x[0], low_word(x[1])) : WIDE_ZERO;
}

/* A negative number is flipped before and after the shift, which fills it with ones. */
OP(bitwise_right_shift) {
    wide sign = is_negative(x[0]) ? ~WIDE_ZERO : WIDE_ZERO;
    return keeps_some_bits(x[1]) ? wide_shifted_right(x[0] ^ sign, low_word(x[1])) ^ sign : sign;
}

OP(div) {
    wide divisor = is_zero(x[1]) ? WIDE_ONE : magnitude_of(x[1]);
    wide size = is_zero(x[1]) ? WIDE_ZERO : wide_quotient(magnitude_of(x[0]), divisor);
    return is_negative(x[0] ^ x[1]) ? wide_negative(size) : size;
}

OP(fmod) {
    wide rest = wide_difference(x[0], product_of(op_div(x, parameter), x[1]));
    return is_zero(x[1]) ? WIDE_ZERO : rest;
}

OP(remainder) {
    wide rest = op_fmod(x, parameter);
    return !is_zero(rest) && is_negative(rest ^ x[1]) ? wide_sum(rest, x[1]) : rest;
}

/* Exponentiation by squaring, until no lane has a bit of its exponent left. */
OP(pow) {
    wide power = WIDE_ONE, square = x[0];
    ROLLED(wide exponent = magnitude_of(x[1]);
           largest_lane(low_word(exponent) | high_word(exponent));
           exponent = wide_shifted_right(exponent, 1)) {
        power = is_zero(exponent & WIDE_ONE) ? power : product_of(power, square);
        square = product_of(square, square);
    }
    return is_negative(x[1]) && !wide_equal(magnitude_of(x[0]), WIDE_ONE) ? WIDE_ZERO : power;
}
