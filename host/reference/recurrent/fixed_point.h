/* The fixed-point functions of TensorFlow Lite's integer kernels, bit for bit. Qm.n is a number
 * with m bits before the binary point and n after it. */
#ifndef WEFT_REFERENCE_RECURRENT_FIXED_POINT_H
#define WEFT_REFERENCE_RECURRENT_FIXED_POINT_H

#include <stdint.h>

/* The number fraction * 2^(exponent - 31). */
typedef struct {
    int64_t fraction;
    int exponent;
} weft_multiplier;

weft_multiplier weft_multiplier_of(float number);
/* 1 / sqrt(value), for a value from 1 to INT32_MAX. */
weft_multiplier weft_fixed_inverse_root(int64_t value);
/* value * by, rounded twice. The value, times any power of two in `by`, wraps to 32 bits. */
int64_t weft_fixed_rescale(int64_t value, weft_multiplier by);
/* value / 2^shift, with ties rounded away from zero. */
int64_t weft_fixed_shift_down(int64_t value, int shift);

/* Both give Q0.15. The sigmoid takes Q3.12, and tanh has `bits` bits before the point. */
int64_t weft_fixed_sigmoid(int64_t x);
int64_t weft_fixed_tanh(int64_t x, int bits);

#endif
