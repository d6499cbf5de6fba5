/* A pack is up to 16 bytes of an operand's elements, as they lie in memory: what a GPU moves with
 * one instruction. `lanes` is their number, a constant. */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/gpu/nest_args.h"

typedef uint4 vector_bits;

#define EACH_LANE(lane, lanes) UNROLLED(int lane = 0; lane < (lanes); lane++)
#define ALL_OF(lanes) ((1U << (lanes)) - 1)

INLINE uint lane_of(int operand, vector_bits all, int lane) {
    int width = 8 * bytes_of(operand), at = lane * width;
    uint own = at < 32 ? all.x : at < 64 ? all.y : at < 96 ? all.z : all.w;
    return own >> at % 32 & UINT_MAX >> (32 - width);
}

/* The lane must be zero so far. */
INLINE vector_bits with_lane(int operand, vector_bits all, int lane, uint stored) {
    int at = lane * 8 * bytes_of(operand);
    uint moved = stored << at % 32;
    return all | (vector_bits)(at / 32 == 0 ? moved : 0, at / 32 == 1 ? moved : 0,
                               at / 32 == 2 ? moved : 0, at / 32 == 3 ? moved : 0);
}

/* The address is a multiple of the lanes. */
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
    vector_bits all = 0;
    EACH_LANE(lane, lanes) {
        all = with_lane(0, all, lane, values[lane] & UINT_MAX >> (32 - 8 * bytes_of(0)));
    }
    switch (lanes * bytes_of(0)) {
    case 16: ((global uint4 *)data)[number] = all; break;
    case 8: ((global uint2 *)data)[number] = all.lo; break;
    case 4: ((global uint *)data)[number] = all.x; break;
    case 2: ((global ushort *)data)[number] = all.x; break;
    default: ((global uchar *)data)[number] = all.x;
    }
}
#else
INLINE void store_run_in_buffer(global void *data, int address, int lanes, const wide *values) {
    EACH_LANE(lane, lanes) {
        store_one(data, address + lane, values[lane]);
    }
}
#endif

#ifdef HAS_IMAGES
/* A run of an image is a texel. */
INLINE vector_bits load_run_from_image(int operand, read_only image2d_t image, int address,
                                       int lanes) {
    float4 texel = read_texel(image, address);
    vector_bits all = with_lane(operand, 0, 0, bits_of_lane(operand, texel.x));
    all = with_lane(operand, all, 1, bits_of_lane(operand, texel.y));
    all = with_lane(operand, all, 2, bits_of_lane(operand, texel.z));
    return with_lane(operand, all, 3, bits_of_lane(operand, texel.w));
}

INLINE void store_run_in_image(write_only image2d_t image, int address, int lanes,
                               const uint *values) {
    write_texel(image, address, (uint4)(values[0], values[1], values[2], values[3]));
}
#endif
