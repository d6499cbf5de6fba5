/* Arithmetic on sizes. */
#ifndef WEFT_BASE_INTEGERS_H
#define WEFT_BASE_INTEGERS_H

#include <stdint.h>

#define WEFT_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t weft_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t weft_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t weft_clamp(int64_t value, int64_t lowest, int64_t highest) {
    return weft_min(weft_max(value, lowest), highest);
}

static inline int64_t weft_divide_up(int64_t size, int64_t divisor) {
    return (size + divisor - 1) / divisor;
}

static inline int64_t weft_round_up(int64_t size, int64_t multiple) {
    return weft_divide_up(size, multiple) * multiple;
}

/* Multiplies two sizes. An overflow gives INT64_MAX, which a later check of a limit refuses. */
static inline int64_t weft_multiply(int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

/* The greatest common divisor. */
static inline int64_t weft_common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

#endif
