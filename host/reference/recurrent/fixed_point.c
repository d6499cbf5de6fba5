/* The functions of fixed_point.h. Their constants are worked out here from what they stand for. */
#include "reference/recurrent/fixed_point.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "reference/encoding.h"

/* a * b / 2^point, with ties rounded up. */
static int64_t times(int64_t a, int64_t b, int point) {
    return (a * b + (INT64_C(1) << (point - 1))) >> point;
}

static int64_t fixed(double number, int point) {
    return llround(ldexp(number, point));
}

int64_t weft_fixed_shift_down(int64_t value, int shift) {
    return llround(ldexp((double)value, -shift));
}

weft_multiplier weft_multiplier_of(float number) {
    int exponent;
    double fraction = frexpf(number, &exponent);
    return exponent < -31 ? (weft_multiplier){0} : (weft_multiplier){fixed(fraction, 31), exponent};
}

int64_t weft_fixed_rescale(int64_t value, weft_multiplier by) {
    int64_t raised = weft_wrap(WEFT_I32, value) * (INT64_C(1) << weft_max(by.exponent, 0));
    return weft_fixed_shift_down(times(weft_wrap(WEFT_I32, raised), by.fraction, 31),
                                 (int)weft_max(-by.exponent, 0));
}

static int64_t saturated(int64_t value) {
    return weft_clamp(value, INT32_MIN, INT32_MAX);
}

/* Newton's method in Q3.28, from the guess 1, on a value that is scaled by a power of four. */
weft_multiplier weft_fixed_inverse_root(int64_t value) {
    if (value <= 1)
        return (weft_multiplier){INT32_MAX, 0};
    int halvings = 11;
    for (; value >= 1 << 29; halvings++)
        value /= 4;
    for (; value < 1 << 27; halvings--)
        value *= 4;
    int64_t half = weft_fixed_shift_down(value / 2, 1), root = fixed(1, 28);
    for (int step = 0; step < 5; step++) {
        int64_t cube = saturated(64 * times(times(root, root, 31), root, 31));
        root = saturated(8 * (times(fixed(1.5, 28), root, 31) - times(half, cube, 31)));
    }
    root = times(root, fixed(sqrt(0.5), 31), 31);
    return halvings < 0 ? (weft_multiplier){root << -halvings, 0}
                        : (weft_multiplier){root, -halvings};
}

/* exp(-size), for a positive size with `point` bits after its binary point. The whole quarters in
 * the size are factors, and the rest is a Taylor series around -1/8. */
static int64_t decay(int64_t size, int point) {
    int64_t quarter = fixed(0.25, point), quarters = (size - 1) / quarter;
    int64_t x = fixed(0.125, 15) - ((size - quarters * quarter) << (15 - point));
    int64_t square = times(x, x, 15), centre = fixed(exp(-0.125), 15);
    int64_t higher = weft_fixed_shift_down(times(square, square, 15), 2) + times(square, x, 15);
    int64_t series = x + weft_fixed_shift_down(times(higher, fixed(1.0 / 3, 15), 15) + square, 1);
    int64_t result = weft_min(centre + times(centre, series, 15), INT16_MAX);
    for (int bit = 0; quarters >> bit; bit++)
        if (quarters >> bit & 1)
            result = times(result, fixed(exp(-ldexp(0.25, bit)), 15), 15);
    return result;
}

/* 2 / (1 + x) in Q2.13, for x in Q0.15, by Newton's method. */
static int64_t two_over_one_plus(int64_t x) {
    int64_t half_divisor = weft_fixed_shift_down(x + INT16_MAX, 1);
    int64_t quotient = fixed(48.0 / 17, 13) + times(half_divisor, fixed(-32.0 / 17, 13), 15);
    for (int step = 0; step < 3; step++)
        quotient += 4 * times(quotient, fixed(1, 13) - times(half_divisor, quotient, 15), 15);
    return quotient;
}

int64_t weft_fixed_sigmoid(int64_t x) {
    if (x == 0)
        return fixed(0.5, 15);
    int64_t above_half = weft_min(2 * two_over_one_plus(decay(llabs(x), 12)), INT16_MAX);
    return x > 0 ? above_half : INT16_MAX - above_half;
}

int64_t weft_fixed_tanh(int64_t x, int bits) {
    if (x == 0)
        return 0;
    int64_t size = two_over_one_plus(decay(llabs(x), 14 - bits)) - fixed(1, 13);
    return (x > 0 ? 1 : -1) * weft_min(4 * size, INT16_MAX);
}
