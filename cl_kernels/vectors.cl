/* Vectors of 16 elements, to and from memory, for the variants that suit processors. */
#define WIDTH 16
#include "cl_kernels/element.cl"

#define LANE_NUMBERS ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
enum { LANES = 16 };

#if defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define STORE_PAST_CACHE(value, place) __builtin_nontemporal_store(value, place)
#endif
#endif
#ifndef STORE_PAST_CACHE
#define STORE_PAST_CACHE(value, place) (*(place) = (value))
#endif

/* A vector at any address, as one instruction. vloadN is a call for each element on some drivers.
 */
#define UNALIGNED(space, type, place)                                                              \
    (((space struct __attribute__((packed)) { type vector; } *)(place))->vector)

#define LOAD_AS(type, count)                                                                       \
    convert_uint##count(UNALIGNED(global const, type##count, (global const type *)data + address))

#define STORE_AS(type, count)                                                                      \
    if (streams)                                                                                   \
        STORE_PAST_CACHE(convert_##type##count(value),                                             \
                         (global type##count *)((global type *)data + address));                   \
    else                                                                                           \
        UNALIGNED(global, type##count, (global type *)data + address) = convert_##type##count(value)

INLINE uint load_spans1(int operand, global const void *data, int address, int span, int step) {
    return load_one(operand, data, address);
}

INLINE void store_spans1(global void *data, int address, int span, int step, bool streams,
                         uint value) {
    store_one(data, address, value);
}

/* load_spansN and store_spansN move N elements, as runs of `span` that lie `step` apart. */
#define DEFINE_SPANS(count, half_count)                                                            \
    INLINE uint##count load_spans##count(int operand, global const void *data, int address,        \
                                         int span, int step) {                                     \
        if (span < count)                                                                          \
            return (uint##count)(load_spans##half_count(operand, data, address, span, step),       \
                                 load_spans##half_count(operand, data,                             \
                                                        address + half_count / span * step, span,  \
                                                        step));                                    \
        switch (bytes_of(operand)) {                                                               \
        case 1: return LOAD_AS(uchar, count);                                                      \
        case 2: return LOAD_AS(ushort, count);                                                     \
        default: return LOAD_AS(uint, count);                                                      \
        }                                                                                          \
    }                                                                                              \
    INLINE void store_spans##count(global void *data, int address, int span, int step,             \
                                   bool streams, uint##count value) {                              \
        if (span < count) {                                                                        \
            store_spans##half_count(data, address, span, step, streams, value.lo);                 \
            store_spans##half_count(data, address + half_count / span * step, span, step, streams, \
                                    value.hi);                                                     \
        } else if (bytes_of(0) == 1) {                                                             \
            STORE_AS(uchar, count);                                                                \
        } else if (bytes_of(0) == 2) {                                                             \
            STORE_AS(ushort, count);                                                               \
        } else {                                                                                   \
            STORE_AS(uint, count);                                                                 \
        }                                                                                          \
    }

DEFINE_SPANS(2, 1)
DEFINE_SPANS(4, 2)
DEFINE_SPANS(8, 4)
DEFINE_SPANS(16, 8)

INLINE uint16 load_vector(int operand, global const void *data, int address) {
    return load_spans16(operand, data, address, LANES, 0);
}

INLINE void store_vector(global void *data, int address, bool streams, uint16 value) {
    store_spans16(data, address, LANES, 0, streams, value);
}

/* A vector whose lanes can be reached by a variable. */
typedef union {
    uint16 vector;
    uint lanes[LANES];
} loaded_lanes;

typedef union {
    result_bits vector;
    RESULT_BITS lanes[LANES];
} result_lanes;
