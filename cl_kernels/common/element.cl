/* Loads, stores and converts elements of every type, for scalars and vectors alike. Nearly every
 * kernel includes this file. An element passes through these stages:
 *
 *   load_one() -> bits -> decode() -> number -> the op -> encode() -> result_bits -> store_one()
 *
 * Functions name a tensor by its operand number: 0 is the output, and the inputs count from 1. That
 * number is always a constant, so each switch on an operand's type folds away.
 *
 * Options:
 *   TYPES            each operand's type, the output's first, as in type_f16,type_f32
 *   DOMAIN_FLOATING  the op computes in floats, or
 *   DOMAIN_INTEGRAL  it computes in integers, of 64 bits under WIDE_INPUT and else of 32, or
 *   DOMAIN_BITS      it only moves elements, and TYPES tells no more than their widths
 *   WIDE_INPUT       defined if the op's data is i64 or u64, or u32 that it computes on
 *   UNSIGNED_INPUT   defined if it computes on u64
 *   WIDE_RESULT      defined if the output is i64 or u64
 *   WRAPS            defined if an integer too large for the output keeps its low bits */
#include "cl_kernels/common/division.cl"
#include "cl_kernels/common/int64.cl"

/* The types from type_qi8 on are quantized: an element q stands for (q - zero_point) * scale. */
enum {
    type_f32,
    type_f16,
    type_i8,
    type_u8,
    type_i16,
    type_u16,
    type_i32,
    type_u32,
    type_i64,
    type_u64,
    type_bool,
    type_qi8,
    type_qu8,
    type_qi16,
    type_qu16
};
constant int types[MAX_OPERANDS] = {TYPES};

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

/* An element of an input, and one of the output, as stored in memory and extended with zeros to 32
 * bits. Under WIDE_INPUT, `bits` has 64, of which only the low word of a narrower input counts. */
typedef VECTOR(INPUT_BITS) bits;
typedef VECTOR(RESULT_BITS) result_bits;

/* `number` is the type that the op computes with. */
#if defined(DOMAIN_FLOATING)
#define NUMBER float
#elif defined(DOMAIN_INTEGRAL) && defined(WIDE_INPUT)
#define HAS_WIDE_NUMBERS
#define NUMBER WIDE
#elif defined(DOMAIN_INTEGRAL)
#define NUMBER int
#else
#define NUMBER INPUT_BITS
#endif
typedef VECTOR(NUMBER) number;

/* A comparison of ints, as a mask that can choose between numbers. */
#ifdef HAS_WIDE_NUMBERS
#define number_mask_of wide_mask_of
#else
#define number_mask_of(mask) (mask)
#endif

/* Mesa folds the table's entry only if the index comes through a parameter like this. */
INLINE int type_of(int operand) {
    return types[operand];
}

/* The size of one of the operand's elements. */
INLINE int bytes_of(int operand) {
    switch (types[operand]) {
    case type_f32:
    case type_i32:
    case type_u32: return 4;
    case type_f16:
    case type_i16:
    case type_u16:
    case type_qi16:
    case type_qu16: return 2;
    case type_i64:
    case type_u64: return 8;
    default: return 1;
    }
}

/* The ends of the range of an integer type that an int can hold. */
INLINE int lowest_of(int type) {
    switch (type) {
    case type_i8:
    case type_qi8: return CHAR_MIN;
    case type_i16:
    case type_qi16: return SHRT_MIN;
    case type_i32: return INT_MIN;
    default: return 0;
    }
}

INLINE int highest_of(int type) {
    switch (type) {
    case type_u8:
    case type_qu8: return UCHAR_MAX;
    case type_u16:
    case type_qu16: return USHRT_MAX;
    default: return ~lowest_of(type);
    }
}

/* Loads one element. Addresses count in elements, here and in all the kernels' helpers. */
INLINE INPUT_BITS load_one(int operand, global const void *data, int address) {
    switch (bytes_of(operand)) {
    case 1: return ((global const uchar *)data)[address];
    case 2: return ((global const ushort *)data)[address];
    case 4: return ((global const uint *)data)[address];
    default: return ((global const INPUT_BITS *)data)[address];
    }
}

/* Stores one element of the output. */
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

/* The bits of the first input's padding value. The host repeats a narrow value throughout the word,
 * so the shift also suits a kernel that moves several narrow elements as one. */
INLINE INPUT_BITS fill_of(const numbers_args *numbers) {
#if defined(WIDE_INPUT) && defined(IS_SCALAR)
    return (uint2)(numbers->fill[0], numbers->fill[1]);
#elif defined(WIDE_INPUT)
    return (ulong)numbers->fill[1] << 32 | numbers->fill[0];
#else
    return numbers->fill[0] >> 8 * (4 - bytes_of(1));
#endif
}

/* Reads the low bits of `stored` as an integer of the given type. (x ^ 128) - 128 extends a byte's
 * sign. */
INLINE whole decode_whole(int type, word stored) {
    switch (type) {
    case type_i8:
    case type_qi8: return AS(int, (stored & 255) ^ 128) - 128;
    case type_u8:
    case type_qu8: return AS(int, stored & 255);
    case type_i16:
    case type_qi16: return AS(int, (stored & 65535) ^ 32768) - 32768;
    case type_u16:
    case type_qu16: return AS(int, stored & 65535);
    case type_bool: return AS(int, min(stored, (word)1));
    default: return AS(int, stored);
    }
}

/* Conversions between floats and the bits of halves, rounding to nearest even. They need no
 * cl_khr_fp16. PoCL's own convert eight lanes at a time, where AVX-512 has an instruction for all
 * 16. */
#if defined(HAS_AVX512) && !defined(IS_SCALAR)
INLINE real from_halves(ushort16 halves) {
    /* 0xffff selects all lanes, and 4 is the current rounding mode. Below, 0 is nearest even. */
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

/* The value of a stored element as a float. A quantized one is scaled. */
INLINE real decode_real(int operand, word stored, const numbers_args *numbers) {
    real plain = CONVERT(float, decode_whole(types[operand], stored));
    switch (types[operand]) {
    case type_f32: return AS(float, stored);
    case type_f16: return from_halves(CONVERT(ushort, stored));
    case type_qi8:
    case type_qu8:
    case type_qi16:
    case type_qu16: return (plain - numbers->zero_point[operand]) * numbers->scale[operand];
    default: return plain;
    }
}

/* Truncates to the output's integers of 8 or 16 bits, and saturates. NaN becomes 0. */
INLINE word encode_narrow(real value) {
    int lowest = lowest_of(type_of(0)), highest = highest_of(type_of(0));
    value = value == value ? value : 0;
    value = value < (float)lowest ? (float)lowest : value > (float)highest ? (float)highest : value;
    return AS(uint, CONVERT(int, value) & (highest - lowest));
}

/* Converts a float to the output's type. Integer types saturate, and a bool is whether it is not
 * 0. */
INLINE result_bits encode_real(real value, const numbers_args *numbers) {
    /* OpenCL's saturating conversions need not turn NaN into 0, so that is done first. */
    real ordinary = value == value ? value : 0;
#ifdef WIDE_RESULT
    return type_of(0) == type_u64 ? unsigned_from_float(ordinary) : wide_from_float(ordinary);
#else
    real steps = round_to_even(divide(value, numbers->scale[0])) + numbers->zero_point[0];
    switch (types[0]) {
    case type_f32: return AS(uint, value);
    case type_f16: return CONVERT(uint, to_halves(value));
    case type_i8:
    case type_u8:
    case type_i16:
    case type_u16: return encode_narrow(value);
    case type_qi8:
    case type_qu8:
    case type_qi16:
    case type_qu16: return encode_narrow(steps);
    case type_u32:
        return ordinary >= 0x1p32f ? (word)UINT_MAX : CONVERT(uint, ordinary > 0 ? ordinary : 0);
    /* The shift drops the sign, so that -0 is false. */
    case type_bool: return min(AS(uint, value) << 1, (word)1);
    default: return AS(uint, SATURATE(int, ordinary));
    }
#endif
}

/* Converts an integer to the output's type. */
INLINE result_bits encode_whole(whole value, const numbers_args *numbers) {
#ifndef WRAPS
    if (type_of(0) == type_u32 || type_of(0) == type_u64)
        value = max(value, (whole)0);
#endif
#ifdef WIDE_RESULT
    return sign_extended(value);
#elif defined(WRAPS)
    return AS(uint, decode_whole(types[0], AS(uint, value)));
#else
    switch (types[0]) {
    case type_i32:
    case type_u32: return AS(uint, value);
    case type_i8:
    case type_u8:
    case type_i16:
    case type_u16:
        return AS(uint, clamp(value, (whole)lowest_of(types[0]), (whole)highest_of(types[0])));
    default: return encode_real(CONVERT(float, value), numbers);
    }
#endif
}

#ifdef UNSIGNED_INPUT
#define real_of_wide unsigned_to_float
#else
#define real_of_wide wide_to_float
#endif

/* Saturates a 64-bit integer whose top bit would mean something else in the output's type. */
INLINE wide within_outputs_sign(wide value) {
#ifdef UNSIGNED_INPUT
    return type_of(0) == type_u64 ? value : has_top_bit(value) ? LARGEST_WIDE : value;
#else
    bool is_unsigned = type_of(0) == type_u32 || type_of(0) == type_u64;
    return !is_unsigned ? value : has_top_bit(value) ? (wide)0 : value;
#endif
}

/* Converts a 64-bit integer, such as a sum, to the output's type. */
INLINE result_bits encode_wide(wide value, const numbers_args *numbers) {
#if defined(WIDE_RESULT) && defined(WRAPS)
    return value;
#elif defined(WIDE_RESULT)
    return within_outputs_sign(value);
#elif defined(WRAPS)
    return encode_whole(AS(int, low_word(value)), numbers);
#else
    wide held = within_outputs_sign(value);
    switch (types[0]) {
    case type_i32: return AS(uint, narrowed(held));
    case type_u32: return high_word(held) != 0 ? (word)UINT_MAX : low_word(held);
    default: return encode_real(real_of_wide(value), numbers);
    }
#endif
}

/* Keeps the low word of a u32 operand's element, or of a result that is computed from one. */
INLINE wide cut_to_type(int operand, wide value) {
    return type_of(operand) == type_u32 ? zero_extended(low_word(value)) : value;
}

/* Turns an input's stored element into the number that the op computes with. */
INLINE number decode(int operand, bits stored, const numbers_args *numbers) {
#if defined(DOMAIN_BITS)
    return stored;
#elif defined(HAS_WIDE_NUMBERS)
    return cut_to_type(operand, stored);
#elif defined(WIDE_INPUT)
    return real_of_wide(cut_to_type(operand, stored));
#elif defined(DOMAIN_FLOATING)
    return decode_real(operand, stored, numbers);
#else
    return decode_whole(types[operand], stored);
#endif
}

/* Turns the op's number into an element of the output. */
INLINE result_bits encode(number value, const numbers_args *numbers) {
#if defined(DOMAIN_FLOATING)
    return encode_real(value, numbers);
#elif defined(HAS_WIDE_NUMBERS)
    return encode_wide(cut_to_type(1, value), numbers);
#elif defined(DOMAIN_INTEGRAL)
    return encode_whole(value, numbers);
#else
    return value;
#endif
}
