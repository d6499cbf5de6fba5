/* Elements: from memory to bits, from bits to numbers, and back. The same text serves scalars and
 * vectors: WIDTH is empty or 16.
 *
 * The host sets TYPES (one per operand, the output first) and one of DOMAIN_BITS, DOMAIN_INTEGRAL
 * and DOMAIN_FLOATING. Operands are always named by constants, so each switch folds away. */
#include "cl_kernels/plans.h"

#ifndef WIDTH
#define WIDTH
#define IS_SCALAR
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define VECTOR(type) JOIN(type, WIDTH)
#define CONVERT(type, value) JOIN(convert_, VECTOR(type))(value)
#define SATURATE(type, value) JOIN(JOIN(convert_, VECTOR(type)), _sat)(value)
#define AS(type, value) JOIN(as_, VECTOR(type))(value)
#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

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

enum { type_f32, type_f16, type_i8, type_u8, type_i32, type_i64, type_bool, type_qi8, type_qu8 };
constant int types[PLAN_OPERANDS] = {TYPES};

/* 64-bit integers appear only in the programs that need them. */
#ifdef WIDE_INPUT
#define INPUT_BITS ulong
#define INPUT_WHOLE long
#else
#define INPUT_BITS uint
#define INPUT_WHOLE int
#endif
#ifdef WIDE_RESULT
#define RESULT_BITS ulong
#define RESULT_WHOLE long
#else
#define RESULT_BITS uint
#define RESULT_WHOLE int
#endif

/* An element as it is stored, extended with zeros. */
typedef VECTOR(INPUT_BITS) bits;
typedef VECTOR(RESULT_BITS) result_bits;
typedef VECTOR(RESULT_WHOLE) whole;
typedef VECTOR(float) real;

#if defined(DOMAIN_FLOATING)
#define NUMBER float
#elif defined(DOMAIN_INTEGRAL)
#define NUMBER INPUT_WHOLE
#else
#define NUMBER INPUT_BITS
#endif
typedef VECTOR(NUMBER) number;

INLINE int bytes_of(int operand) {
    switch (types[operand]) {
    case type_f32:
    case type_i32: return 4;
    case type_f16: return 2;
    case type_i64: return 8;
    default: return 1;
    }
}

INLINE INPUT_BITS load_one(int operand, global const void *data, int address) {
    switch (bytes_of(operand)) {
    case 1: return ((global const uchar *)data)[address];
    case 2: return ((global const ushort *)data)[address];
    case 4: return ((global const uint *)data)[address];
    default: return ((global const INPUT_BITS *)data)[address];
    }
}

INLINE void store_one(global void *data, int address, RESULT_BITS value) {
    switch (bytes_of(0)) {
    case 1: ((global uchar *)data)[address] = value; break;
    case 2: ((global ushort *)data)[address] = value; break;
    case 4: ((global uint *)data)[address] = value; break;
    default: ((global RESULT_BITS *)data)[address] = value;
    }
}

INLINE INPUT_BITS fill_of(const numbers_plan *numbers) {
#ifdef WIDE_INPUT
    return upsample(numbers->fill[1], numbers->fill[0]);
#else
    return numbers->fill[0];
#endif
}

/* The low bits of `stored`, as a number of an integer type. */
INLINE VECTOR(INPUT_WHOLE) decode_whole(int type, bits stored) {
    switch (type) {
    case type_i8:
    case type_qi8: return AS(INPUT_WHOLE, (stored & 255) ^ 128) - 128;
    case type_u8:
    case type_qu8: return AS(INPUT_WHOLE, stored & 255);
    case type_bool: return AS(INPUT_WHOLE, min(stored, (bits)1));
    case type_i32: return CONVERT(INPUT_WHOLE, AS(int, CONVERT(uint, stored)));
    default: return AS(INPUT_WHOLE, stored);
    }
}

/* PoCL converts halves eight at a time, where AVX-512 has an instruction for all 16. */
#if defined(HAS_AVX512) && !defined(IS_SCALAR)
INLINE real from_halves(ushort16 halves) {
    return __builtin_ia32_vcvtph2ps512_mask(as_short16(halves), (real)0, 0xffff, 4);
}

INLINE ushort16 to_halves(real value) {
    return as_ushort16(__builtin_ia32_vcvtps2ph512_mask(value, 0, (short16)0, 0xffff));
}
#else
INLINE real from_halves(VECTOR(ushort) halves) {
    return VECTOR(vload_half)(0, (const half *)&halves);
}

INLINE VECTOR(ushort) to_halves(real value) {
    VECTOR(ushort) halves;
    JOIN(VECTOR(vstore_half), _rte)(value, 0, (half *)&halves);
    return halves;
}
#endif

INLINE real decode_real(int operand, bits stored, const numbers_plan *numbers) {
    real plain = CONVERT(float, decode_whole(types[operand], stored));
    switch (types[operand]) {
    case type_f32: return AS(float, CONVERT(uint, stored));
    case type_f16: return from_halves(CONVERT(ushort, stored));
    case type_qi8:
    case type_qu8: return (plain - numbers->zero_point[operand]) * numbers->scale[operand];
    default: return plain;
    }
}

INLINE result_bits encode_byte(real value, float lowest) {
    value = value == value ? value : 0;
    value = value < lowest ? lowest : value > lowest + 255 ? lowest + 255 : value;
    return CONVERT(RESULT_BITS, CONVERT(int, value) & 255);
}

INLINE result_bits encode_real(real value, const numbers_plan *numbers) {
    real steps = rint(value / numbers->scale[0]) + numbers->zero_point[0];
    /* The saturating conversions need not turn NaN into 0. */
    real ordinary = value == value ? value : 0;
    switch (types[0]) {
    case type_f32: return CONVERT(RESULT_BITS, AS(uint, value));
    case type_f16: return CONVERT(RESULT_BITS, to_halves(value));
    case type_i8: return encode_byte(value, -128);
    case type_u8: return encode_byte(value, 0);
    case type_qi8: return encode_byte(steps, -128);
    case type_qu8: return encode_byte(steps, 0);
    case type_bool: return CONVERT(RESULT_BITS, min(AS(uint, value) << 1, (VECTOR(uint))1));
    case type_i32: return CONVERT(RESULT_BITS, SATURATE(int, ordinary));
    default: return CONVERT(RESULT_BITS, SATURATE(RESULT_WHOLE, ordinary));
    }
}

INLINE result_bits encode_whole(whole value, const numbers_plan *numbers) {
    switch (types[0]) {
    case type_i32: return CONVERT(RESULT_BITS, SATURATE(int, value));
    case type_i64: return AS(RESULT_BITS, value);
    case type_i8: return AS(RESULT_BITS, clamp(value, (whole)-128, (whole)127));
    case type_u8: return AS(RESULT_BITS, clamp(value, (whole)0, (whole)255));
    default: return encode_real(CONVERT(float, value), numbers);
    }
}

INLINE number decode(int operand, bits stored, const numbers_plan *numbers) {
#if defined(DOMAIN_FLOATING)
    return decode_real(operand, stored, numbers);
#elif defined(DOMAIN_INTEGRAL)
    return decode_whole(types[operand], stored);
#else
    return stored;
#endif
}

INLINE result_bits encode(number value, const numbers_plan *numbers) {
#if defined(DOMAIN_FLOATING)
    return encode_real(value, numbers);
#elif defined(DOMAIN_INTEGRAL)
    return encode_whole(CONVERT(RESULT_WHOLE, value), numbers);
#else
    return value;
#endif
}

#ifdef IS_SCALAR
INLINE number load_number(int operand, global const void *data, int address,
                          const numbers_plan *numbers) {
    return decode(operand, load_one(operand, data, address), numbers);
}
#endif
