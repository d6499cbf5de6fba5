/* Elements: from memory to bits, from bits to numbers, and back, for scalars and vectors alike.
 *
 * The host sets TYPES (one per operand, the output first) and one of DOMAIN_BITS, DOMAIN_INTEGRAL
 * and DOMAIN_FLOATING. Operands are always named by constants, so each switch folds away. */
#include "cl_kernels/common/division.cl"
#include "cl_kernels/common/int64.cl"

enum { type_f32, type_f16, type_i8, type_u8, type_i32, type_i64, type_bool, type_qi8, type_qu8 };
constant int types[MAX_OPERANDS] = {TYPES};

/* Only scalar kernels read i64, and they only move and convert it. */
#ifdef WIDE_INPUT
#define INPUT_BITS WIDE
#else
#define INPUT_BITS uint
#endif
#ifdef WIDE_RESULT
#define RESULT_BITS WIDE
#else
#define RESULT_BITS uint
#endif

/* An element as it is stored, extended with zeros. */
typedef VECTOR(INPUT_BITS) bits;
typedef VECTOR(RESULT_BITS) result_bits;

#if defined(DOMAIN_FLOATING)
#define NUMBER float
#elif defined(DOMAIN_INTEGRAL)
#define NUMBER int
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
#ifdef WIDE_INPUT
    return ((global const WIDE *)data)[address];
#else
    switch (bytes_of(operand)) {
    case 1: return ((global const uchar *)data)[address];
    case 2: return ((global const ushort *)data)[address];
    default: return ((global const uint *)data)[address];
    }
#endif
}

INLINE void store_one(global void *data, int address, RESULT_BITS value) {
#ifdef WIDE_RESULT
    ((global WIDE *)data)[address] = value;
#else
    switch (bytes_of(0)) {
    case 1: ((global uchar *)data)[address] = value; break;
    case 2: ((global ushort *)data)[address] = value; break;
    default: ((global uint *)data)[address] = value;
    }
#endif
}

/* The first input's padding value. The plan repeats a narrow one, for kernels that move several. */
INLINE INPUT_BITS fill_of(const numbers_args *numbers) {
#ifdef WIDE_INPUT
    return (uint2)(numbers->fill[0], numbers->fill[1]);
#else
    return numbers->fill[0] >> 8 * (4 - bytes_of(1));
#endif
}

/* The low bits of `stored`, as a number of an integer type. */
INLINE whole decode_whole(int type, word stored) {
    switch (type) {
    case type_i8:
    case type_qi8: return AS(int, (stored & 255) ^ 128) - 128;
    case type_u8:
    case type_qu8: return AS(int, stored & 255);
    case type_bool: return AS(int, min(stored, (word)1));
    default: return AS(int, stored);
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

INLINE real decode_real(int operand, word stored, const numbers_args *numbers) {
    real plain = CONVERT(float, decode_whole(types[operand], stored));
    switch (types[operand]) {
    case type_f32: return AS(float, stored);
    case type_f16: return from_halves(CONVERT(ushort, stored));
    case type_qi8:
    case type_qu8: return (plain - numbers->zero_point[operand]) * numbers->scale[operand];
    default: return plain;
    }
}

INLINE word encode_byte(real value, float lowest) {
    value = value == value ? value : 0;
    value = value < lowest ? lowest : value > lowest + 255 ? lowest + 255 : value;
    return AS(uint, CONVERT(int, value) & 255);
}

INLINE result_bits encode_real(real value, const numbers_args *numbers) {
    /* The saturating conversions need not turn NaN into 0. */
    real ordinary = value == value ? value : 0;
#ifdef WIDE_RESULT
    return wide_from_float(ordinary);
#else
    real steps = rint(divide(value, numbers->scale[0])) + numbers->zero_point[0];
    switch (types[0]) {
    case type_f32: return AS(uint, value);
    case type_f16: return CONVERT(uint, to_halves(value));
    case type_i8: return encode_byte(value, -128);
    case type_u8: return encode_byte(value, 0);
    case type_qi8: return encode_byte(steps, -128);
    case type_qu8: return encode_byte(steps, 0);
    case type_bool: return min(AS(uint, value) << 1, (word)1);
    default: return AS(uint, SATURATE(int, ordinary));
    }
#endif
}

INLINE result_bits encode_whole(whole value, const numbers_args *numbers) {
#ifdef WIDE_RESULT
    return widened(value);
#elif defined(WRAPS)
    return AS(uint, decode_whole(types[0], AS(uint, value)));
#else
    switch (types[0]) {
    case type_i32: return AS(uint, value);
    case type_i8: return AS(uint, clamp(value, (whole)-128, (whole)127));
    case type_u8: return AS(uint, clamp(value, (whole)0, (whole)255));
    default: return encode_real(CONVERT(float, value), numbers);
    }
#endif
}

INLINE result_bits encode_wide(wide value, const numbers_args *numbers) {
#ifdef WIDE_RESULT
    return value;
#else
    return types[0] == type_i32 ? encode_whole(narrowed(value), numbers)
                                : encode_real(wide_to_float(value), numbers);
#endif
}

INLINE number decode(int operand, bits stored, const numbers_args *numbers) {
#if defined(DOMAIN_BITS)
    return stored;
#elif defined(WIDE_INPUT) && defined(DOMAIN_FLOATING)
    return wide_to_float(stored);
#elif defined(WIDE_INPUT) && defined(WRAPS)
    return as_int(stored.x);
#elif defined(WIDE_INPUT)
    return narrowed(stored);
#elif defined(DOMAIN_FLOATING)
    return decode_real(operand, stored, numbers);
#else
    return decode_whole(types[operand], stored);
#endif
}

INLINE result_bits encode(number value, const numbers_args *numbers) {
#if defined(DOMAIN_FLOATING)
    return encode_real(value, numbers);
#elif defined(DOMAIN_INTEGRAL)
    return encode_whole(value, numbers);
#else
    return value;
#endif
}
