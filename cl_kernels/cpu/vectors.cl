/* Loads and stores of vectors of 16 elements, which all the CPU variants build on. This file makes
 * the shared types 16 lanes wide, so a kernel must include it before anything from common/. Each
 * x86 builtin here has a portable fallback: common/language.cl defines HAS_AVX512 or HAS_AVX2 where
 * the compiler has the builtins. Operand 0 is the output, the inputs count from 1, and addresses
 * count elements.
 *
 * Options, besides those of common/element.cl:
 *   WORD  uchar, ushort, uint or ulong: the type that holds the widest operand's elements while
 *         they are moved and shuffled */
#define WIDTH 16
#include "cl_kernels/common/element.cl"

#define LANE_NUMBERS ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
enum { LANES = 16, CACHE_LINE_BYTES = 64 };

/* The bits of 16 elements. */
typedef VECTOR(WORD) words;

/* OpenCL C cannot index a vector by a variable, so these unions overlay it with an array. */
typedef union {
    words vector;
    WORD lanes[LANES];
} word_lanes;

typedef union {
    result_bits vector;
    RESULT_BITS lanes[LANES];
} result_lanes;

/* PREFETCH asks for a line in the L2 cache, which can have many more misses outstanding than L1.
 * STORE_PAST_CACHE is a non-temporal store to `address` in `data`. OPAQUE is an empty asm that
 * keeps LLVM from folding a narrowing conversion into that store, which would make it an ordinary
 * one. A cache line that gets both kinds of store is a hundred times slower. */
#if defined(__clang__) && defined(__AVX__)
#define PREFETCH(place) __builtin_prefetch((const void *)(size_t)(place), 0, 2)
#define OPAQUE(value) __asm__("" : "+v"(value))
#define STORE_PAST_CACHE(type, value)                                                              \
    __builtin_nontemporal_store(value, (global VECTOR(type) *)((global type *)data + address))
#else
#define PREFETCH(place)
#define OPAQUE(value)
#define STORE_PAST_CACHE(type, value) STORE_AS(type, 16, value)
#endif

/* Keeps the addition that has made a register tile's sum in its place among the others. LLVM would
 * otherwise load the inputs of all the tile's rows before it multiplies any, run out of registers,
 * and keep some sums on the stack, which costs a quarter of the speed. */
INLINE real kept_in_order(real sum) {
#if defined(HAS_AVX512)
    __asm__ volatile("" : "+v"(sum));
#elif defined(HAS_AVX2)
    float8 low = sum.lo, high = sum.hi;
    __asm__ volatile("" : "+x"(low), "+x"(high));
    sum = (real)(low, high);
#endif
    return sum;
}

INLINE real multiply_add_in_order(float x, real weights, real sum) {
    return kept_in_order(sum + x * weights);
}

/* A vector at any address, which moves with one instruction. On some drivers vloadN moves each
 * element separately. */
#define UNALIGNED(space, type, place)                                                              \
    (((space struct __attribute__((packed)) { type vector; } *)(place))->vector)

/* LOAD_AS and STORE_AS move `count` elements of `type`. They use the caller's `data` and
 * `address`. */
#define LOAD_AS(type, count)                                                                       \
    JOIN(convert_, JOIN(WORD, count))                                                              \
    (UNALIGNED(global const, type##count, (global const type *)data + address))

#define STORE_AS(type, count, value)                                                               \
    UNALIGNED(global, type##count, (global type *)data + address) = convert_##type##count(value)

/* Defines load_consecutiveN and store_consecutiveN for N = `count`, which move N consecutive
 * elements. */
#define DEFINE_CONSECUTIVE(count, vector)                                                          \
    INLINE vector load_consecutive##count(int operand, global const void *data, int address) {     \
        switch (bytes_of(operand)) {                                                               \
        case 1: return LOAD_AS(uchar, count);                                                      \
        case 2: return LOAD_AS(ushort, count);                                                     \
        case 4: return LOAD_AS(uint, count);                                                       \
        default: return LOAD_AS(ulong, count);                                                     \
        }                                                                                          \
    }                                                                                              \
    INLINE void store_consecutive##count(global void *data, int address, vector value) {           \
        if (bytes_of(0) == 1)                                                                      \
            STORE_AS(uchar, count, value);                                                         \
        else if (bytes_of(0) == 2)                                                                 \
            STORE_AS(ushort, count, value);                                                        \
        else if (bytes_of(0) == 4)                                                                 \
            STORE_AS(uint, count, value);                                                          \
        else                                                                                       \
            STORE_AS(ulong, count, value);                                                         \
    }

/* Single elements, which end the halving in DEFINE_SPANS below, and so take its parameters. */
INLINE WORD load_spans1(int operand, global const void *data, int address, int span, int step) {
    return load_one(operand, data, address);
}

INLINE void store_spans1(global void *data, int address, int span, int step, WORD value) {
    store_one(data, address, value);
}

/* Defines load_spansN and store_spansN for N = `count`. They move N elements that lie in runs of
 * `span`, a power of two, whose starts are `step` elements apart. More than one run is moved as two
 * halves of `part` elements. The compiler optimises all those halves before it learns the span, so
 * a caller that has one run calls load_consecutiveN or store_consecutiveN. */
#define DEFINE_SPANS(count, part, vector)                                                          \
    DEFINE_CONSECUTIVE(count, vector)                                                              \
    INLINE vector load_spans##count(int operand, global const void *data, int address, int span,   \
                                    int step) {                                                    \
        if (span >= count)                                                                         \
            return load_consecutive##count(operand, data, address);                                \
        return (                                                                                   \
            vector)(load_spans##part(operand, data, address, span, step),                          \
                    load_spans##part(operand, data, address + part / span * step, span, step));    \
    }                                                                                              \
    INLINE void store_spans##count(global void *data, int address, int span, int step,             \
                                   vector value) {                                                 \
        if (span >= count) {                                                                       \
            store_consecutive##count(data, address, value);                                        \
        } else {                                                                                   \
            store_spans##part(data, address, span, step, value.lo);                                \
            store_spans##part(data, address + part / span * step, span, step, value.hi);           \
        }                                                                                          \
    }

DEFINE_SPANS(2, 1, JOIN(WORD, 2))
DEFINE_SPANS(4, 2, JOIN(WORD, 4))
DEFINE_SPANS(8, 4, JOIN(WORD, 8))
DEFINE_SPANS(16, 8, words)

/* Loads 16 consecutive elements. */
INLINE words load_vector(int operand, global const void *data, int address) {
    return load_consecutive16(operand, data, address);
}

/* Stores 16 consecutive elements of the output. If `streams`, the store bypasses the cache, and the
 * address must be a multiple of 16. Elements of 64 bits always go through the cache. */
INLINE void store_vector(global void *data, int address, bool streams, words value) {
    if (!streams || bytes_of(0) == 8) {
        store_consecutive16(data, address, value);
    } else if (bytes_of(0) == 1) {
        uchar16 narrow = convert_uchar16(value);
        OPAQUE(narrow);
        STORE_PAST_CACHE(uchar, narrow);
    } else if (bytes_of(0) == 2) {
        ushort16 narrow = convert_ushort16(value);
        OPAQUE(narrow);
        STORE_PAST_CACHE(ushort, narrow);
    } else {
        STORE_PAST_CACHE(uint, convert_uint16(value));
    }
}

/* Packs a mask of eight lanes into an integer, with bit i for lane i. This replaces all() and
 * any(), which on PoCL test one lane at a time. */
INLINE int bits_of(int8 wanted) {
#if defined(HAS_AVX2) || defined(HAS_AVX512)
    return __builtin_ia32_movmskps256(as_float8(wanted));
#else
    int8 flags = wanted & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    int4 folded = flags.lo | flags.hi;
    return folded.x | folded.y | folded.z | folded.w;
#endif
}

/* The masked moves for a processor that has no instruction for them. */
INLINE words load_lane_by_lane(int operand, global const void *data, int address, int16 wanted) {
    word_lanes mask = {CONVERT(WORD, wanted)}, loaded = {(words)0};
    ROLLED(int lane = 0; lane < LANES; lane++) {
        if (mask.lanes[lane])
            loaded.lanes[lane] = load_one(operand, data, address + lane);
    }
    return loaded.vector;
}

INLINE void store_lane_by_lane(global void *data, int address, int16 wanted, words value) {
    word_lanes mask = {CONVERT(WORD, wanted)}, stored = {value};
    ROLLED(int lane = 0; lane < LANES; lane++) {
        if (mask.lanes[lane])
            store_one(data, address + lane, stored.lanes[lane]);
    }
}

/* load_masked_vector() and store_masked_vector() are masked versions of load_vector() and
 * store_vector(). They touch memory only in the lanes where `wanted` is -1. Its other lanes must be
 * 0, and load as 0. */
#ifdef HAS_AVX512
#define MASKED(move, type, ...)                                                                    \
    __builtin_ia32_##move##_mask((void *)(size_t)((global const type *)data + address),            \
                                 __VA_ARGS__, __builtin_ia32_cvtd2mask512(wanted))

INLINE words load_masked_vector(int operand, global const void *data, int address, int16 wanted) {
#ifdef WIDE_INPUT
    if (bytes_of(operand) == 8)
        return load_lane_by_lane(operand, data, address, wanted);
#endif
    switch (bytes_of(operand)) {
    case 1: return CONVERT(WORD, as_uchar16(MASKED(loaddquqi128, char, (char16)0)));
    case 2: return CONVERT(WORD, as_ushort16(MASKED(loaddquhi256, short, (short16)0)));
    default: return CONVERT(WORD, as_uint16(MASKED(loaddqusi512, int, (int16)0)));
    }
}

INLINE void store_masked_vector(global void *data, int address, int16 wanted, words value) {
#ifdef WIDE_RESULT
    store_lane_by_lane(data, address, wanted, value);
#else
    switch (bytes_of(0)) {
    case 1: MASKED(storedquqi128, char, convert_char16(value)); break;
    case 2: MASKED(storedquhi256, short, convert_short16(value)); break;
    default: MASKED(storedqusi512, int, convert_int16(value));
    }
#endif
}
#else
/* Whether a mask is true in every lane. */
INLINE bool all_of(int16 wanted) {
    return bits_of(wanted.lo & wanted.hi) == 0xff;
}

#ifdef HAS_AVX2
#define EIGHT_AT(offset) ((void *)(size_t)((global const int *)data + address + (offset)))

/* A masked store is slow on some processors even where it stores everything or nothing. */
INLINE void store_eight(global void *data, int address, int8 wanted, int8 value) {
    int mask = bits_of(wanted);
    if (mask == 0xff)
        STORE_AS(int, 8, value);
    else if (mask != 0)
        __builtin_ia32_maskstored256(EIGHT_AT(0), wanted, value);
}
#endif

INLINE words load_masked_vector(int operand, global const void *data, int address, int16 wanted) {
#ifdef HAS_AVX2
    if (bytes_of(operand) == 4)
        return CONVERT(WORD, (int16)(__builtin_ia32_maskloadd256(EIGHT_AT(0), wanted.lo),
                                     __builtin_ia32_maskloadd256(EIGHT_AT(8), wanted.hi)));
#endif
    if (all_of(wanted))
        return load_vector(operand, data, address);
    return load_lane_by_lane(operand, data, address, wanted);
}

INLINE void store_masked_vector(global void *data, int address, int16 wanted, words value) {
#ifdef HAS_AVX2
    if (bytes_of(0) == 4) {
        store_eight(data, address, wanted.lo, convert_int8(value.lo));
        store_eight(data, address + 8, wanted.hi, convert_int8(value.hi));
        return;
    }
#endif
    if (all_of(wanted))
        store_vector(data, address, false, value);
    else
        store_lane_by_lane(data, address, wanted, value);
}
#endif

/* The mask of the lanes k for which 0 <= first + k < limit. */
INLINE int16 lanes_below(int first, int limit) {
    return as_uint16(first + LANE_NUMBERS) < (uint)limit;
}
