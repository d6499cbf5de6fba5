/* Loads and stores of vectors on a GPU. A vector is up to 16 bytes of an operand's elements, packed
 * as they lie in memory, which a GPU moves with one instruction. The kernels still compute on
 * scalars, and take a vector apart with lane_of(). `lanes`, the number of elements, is always a
 * constant.
 *
 * gpu/lane_coordinates.cl and the GPU kernels of resample and gemm use this file.
 *
 * Options: those of common/functions.cl, of which this file tests
 *   WIDE_INPUT   defined if the data is held in 64 bits
 *   WIDE_RESULT  defined if the output has 64 bits
 *   HAS_IMAGES   defined if any operand is an image */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/gpu/nest_args.h"

typedef uint4 vector_bits;

#define EACH_LANE(lane, lanes) UNROLLED(int lane = 0; lane < (lanes); lane++)
/* A mask with a bit set for each of that many lanes. */
#define ALL_OF(lanes) ((1U << (lanes)) - 1)

/* The bits of one lane's element, extended with zeros. */
INLINE bits lane_of(int operand, vector_bits vector, int lane) {
#ifdef WIDE_INPUT
    if (bytes_of(operand) == 8)
        return lane == 0 ? vector.lo : vector.hi;
#endif
    int width = 8 * bytes_of(operand), at = lane * width;
    uint component = at < 32 ? vector.x : at < 64 ? vector.y : at < 96 ? vector.z : vector.w;
    return (bits)(component >> at % 32 & UINT_MAX >> (32 - width));
}

/* Returns the vector with `stored` put into a lane, which must be zero before. */
INLINE vector_bits with_lane(int operand, vector_bits vector, int lane, uint stored) {
    int at = lane * 8 * bytes_of(operand);
    uint moved = stored << at % 32;
    return vector | (vector_bits)(at / 32 == 0 ? moved : 0, at / 32 == 1 ? moved : 0,
                                  at / 32 == 2 ? moved : 0, at / 32 == 3 ? moved : 0);
}

/* with_lane() for an element of an input, which may be i64. */
INLINE vector_bits with_loaded_lane(int operand, vector_bits vector, int lane, bits stored) {
#ifdef WIDE_INPUT
    if (bytes_of(operand) < 8)
        return with_lane(operand, vector, lane, stored.x);
    return lane == 0 ? (vector_bits)(stored, vector.hi) : (vector_bits)(vector.lo, stored);
#else
    return with_lane(operand, vector, lane, stored);
#endif
}

/* LOAD_RUN and STORE_RUN move `lanes` consecutive elements of a buffer or an image. The address
 * must be a multiple of `lanes`. BY_KIND appends `buffer` or `image` to a name, as the operand
 * is. */
#define LOAD_RUN(operand, memory, address, lanes)                                                  \
    BY_KIND(load_run_from_, operand)(operand, memory, address, lanes)
#define STORE_RUN BY_KIND(store_run_in_, 0)

INLINE vector_bits load_run_from_buffer(int operand, global const void *data, int address,
                                        int lanes) {
    uint number = (uint)address / lanes;
    switch (lanes * bytes_of(operand)) {
    case 16: return ((global const uint4 *)data)[number];
    case 8: return (vector_bits)(((global const uint2 *)data)[number], 0, 0);
    case 4: return (vector_bits)(((global const uint *)data)[number], 0, 0, 0);
    case 2: return (vector_bits)(((global const ushort *)data)[number], 0, 0, 0);
    default: return (vector_bits)(((global const uchar *)data)[number], 0, 0, 0);
    }
}

#ifndef WIDE_RESULT
INLINE void store_run_in_buffer(global void *data, int address, int lanes, const uint *values) {
    uint number = (uint)address / lanes;
    vector_bits vector = 0;
    EACH_LANE(lane, lanes) {
        vector = with_lane(0, vector, lane, values[lane] & UINT_MAX >> (32 - 8 * bytes_of(0)));
    }
    switch (lanes * bytes_of(0)) {
    case 16: ((global uint4 *)data)[number] = vector; break;
    case 8: ((global uint2 *)data)[number] = vector.lo; break;
    case 4: ((global uint *)data)[number] = vector.x; break;
    case 2: ((global ushort *)data)[number] = vector.x; break;
    default: ((global uchar *)data)[number] = vector.x;
    }
}
#else
INLINE void store_run_in_buffer(global void *data, int address, int lanes, const wide *values) {
    if (lanes == 2) {
        ((global uint4 *)data)[(uint)address / 2] = (uint4)(values[0], values[1]);
        return;
    }
    EACH_LANE(lane, lanes) {
        store_one(data, address + lane, values[lane]);
    }
}
#endif

#ifdef HAS_IMAGES
/* In an image a run is always one texel. */
INLINE vector_bits load_run_from_image(int operand, read_only image2d_t image, int address,
                                       int lanes) {
    float4 texel = read_texel(image, address);
    vector_bits vector = with_lane(operand, 0, 0, bits_of_lane(operand, texel.x));
    vector = with_lane(operand, vector, 1, bits_of_lane(operand, texel.y));
    vector = with_lane(operand, vector, 2, bits_of_lane(operand, texel.z));
    return with_lane(operand, vector, 3, bits_of_lane(operand, texel.w));
}

INLINE void store_run_in_image(write_only image2d_t image, int address, int lanes,
                               const uint *values) {
    write_texel(image, address, (uint4)(values[0], values[1], values[2], values[3]));
}
#endif
