/* What every kernel is written in. The same text serves scalars and vectors: WIDTH is empty or 16.
 */
#include "cl_kernels/common/args.h"

#ifndef WIDTH
#define WIDTH
#define IS_SCALAR
#endif

/* The kernel is a quantized product. */
#ifndef REQUANTIZES
#define REQUANTIZES 0
#endif
/* It has so many terms that their sum needs 64 bits. */
#ifndef HAS_WIDE_SUMS
#define HAS_WIDE_SUMS 0
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define VECTOR(type) JOIN(type, WIDTH)
#define CONVERT(type, value) JOIN(convert_, VECTOR(type))(value)
#define SATURATE(type, value) JOIN(JOIN(convert_, VECTOR(type)), _sat)(value)
#define AS(type, value) JOIN(as_, VECTOR(type))(value)
#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

typedef VECTOR(uint) word;
typedef VECTOR(int) whole;
typedef VECTOR(float) real;

/* Given a plain `unroll`, clang unrolls partly before it has inlined and knows the count. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)") for
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)") for
#else
#define UNROLLED _Pragma("unroll") for
#define ROLLED _Pragma("unroll 1") for
#endif

#if defined(__clang__) && defined(__AVX512BW__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
#define HAS_AVX512
#elif defined(__clang__) && defined(__AVX2__)
#define HAS_AVX2
#endif

INLINE uint quotient_of(uint number, divisor_args divisor) {
    return (mul_hi(number, divisor.magic) + number) >> divisor.shift;
}

/* Takes the fastest digit off a number. */
INLINE uint take_index(uint *number, divisor_args divisor) {
    uint rest = quotient_of(*number, divisor), index = *number - rest * divisor.size;
    *number = rest;
    return index;
}
