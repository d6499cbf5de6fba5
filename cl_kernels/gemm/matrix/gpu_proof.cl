/* The proof (gpu/proof.cl) of a matrix engine. The work-group multiplies one step of a tile by the
 * functions of gemm/matrix/gpu_step.cl, once for each trial below. Each work-item then checks its
 * share of the sums against plain arithmetic. A wrong idea of the fragments, or of which work-items
 * make a subgroup, puts a sum in the wrong place or gives it the wrong terms.
 *
 * Options: those of gemm/matrix/gpu_instruction.cl. */
enum { TILE_ROWS = GROUP_SIZE / 2, TILE_VEC4S = 16 };

#include "cl_kernels/gemm/matrix/gpu_step.cl"
#include "cl_kernels/gpu/proof.cl"

enum { TERMS = MATRIX_STEP_VEC4S * VEC4 };
enum {
    SMALL_INTEGERS, /* whose sums are exact in any order */
    DENORMALS,      /* the same, with denormal halves in x, which must not become zeros */
    NOT_FINITE,     /* the same, with a few infinities and NaNs, which must stay in their sums */
    TRUNCATION,     /* a product of 1, and others just below its last bit, which may get lost */
    TRIALS
};

/* The bits of a half of x or of the weights. `line` is its row of x, or its column. */
INLINE uint half_for(uint seed, int trial, bool is_x, uint line, uint term) {
    const uint one = 0x3c00, infinity = 0x7c00, two_to_minus_11 = 0x1000, two_to_minus_12 = 0x0c00;
    if (trial == TRUNCATION)
        return term == seed % 2 ? one : is_x ? two_to_minus_11 : two_to_minus_12 - 1;
    uint random = random_bits(seed, ((line * TERMS + term) * 2 + is_x) * TRIALS + trial);
    uint sign = random & 0x8000;
    if (trial == DENORMALS && is_x)
        return sign | (random & 31);
    if (trial == NOT_FINITE && random >> 24 < 2)
        return sign | infinity | (random & 1) << 9;
    /* An integer from 16 to 31. */
    return sign | 0x4c00 | (random & 0x3c0);
}

/* Eight terms of a row of x, or two terms of four columns of the weights. Each half is shifted in
 * at the top, since a rolled loop is much quicker to compile. */
INLINE uint4 eight_halves(uint seed, int trial, bool is_x, uint line, uint term) {
    uint4 halves = 0;
    uint lines = is_x ? 1 : VEC4;
    ROLLED(uint index = 0; index < 8; index++) {
        uint next = half_for(seed, trial, is_x, line + index % lines, term + index / lines);
        halves = (uint4)(halves.yzw, next) << 16 | halves >> 16;
    }
    return halves;
}

INLINE void put_step(local uint4 *memory, uint seed, int trial) {
    ROLLED(uint number = get_local_id(0); number < TILE_ROWS * STEP_VEC4S; number += GROUP_SIZE) {
        uint row = number / STEP_VEC4S, place = number % STEP_VEC4S;
        put_x(memory, 0, row, place, eight_halves(seed, trial, true, row, 8 * place));
    }
    ROLLED(uint block = get_local_id(0); block < MATRIX_STEP_VEC4S * TILE_VEC4S;
           block += GROUP_SIZE) {
        uint k4 = block / TILE_VEC4S, across = block % TILE_VEC4S;
        uint4 first = eight_halves(seed, trial, false, across * VEC4, k4 * VEC4);
        uint4 second = eight_halves(seed, trial, false, across * VEC4, k4 * VEC4 + 2);
        uint2 terms[VEC4] = {first.lo, first.hi, second.lo, second.hi};
        put_weights(memory, k4, across, terms);
    }
}

INLINE float value_of(ushort bits) {
    return vload_half(0, (const half *)&bits);
}

/* An inexact sum must be within the bound for products, 4 + n / 2 ulps. */
INLINE bool is_right_sum(float sum, uint seed, int trial, uint row, uint column) {
    float expected = 0;
    ROLLED(uint term = 0; term < TERMS; term++) {
        expected += value_of(half_for(seed, trial, true, row, term)) *
                    value_of(half_for(seed, trial, false, column, term));
    }
    if (trial == TRUNCATION)
        return fabs(sum - expected) <= (4 + TERMS / 2) * FLT_EPSILON;
    return sum == expected || (isnan(sum) && isnan(expected));
}

INLINE bool is_right_pass(local const uint4 *memory, uint seed, int trial, int pass) {
    bool is_right = true;
    ROLLED(uint number = get_local_id(0); number < PASS_ROWS * TILE_VEC4S * VEC4;
           number += GROUP_SIZE) {
        uint row = number / (TILE_VEC4S * VEC4), column = number % (TILE_VEC4S * VEC4);
        float4 sums = take_sums(memory, row, column / VEC4);
        float2 pair = column & 2 ? sums.hi : sums.lo;
        is_right &= is_right_sum(column & 1 ? pair.hi : pair.lo, seed, trial,
                                 pass * PASS_ROWS + row, column);
    }
    return is_right;
}

ENGINE_KERNEL gemm_matrix_gpu_proof(PROOF_PARAMETERS) {
    local uint4 memory[LOCAL_MEMORY];
    bool is_right = true;
    ROLLED(int trial = 0; trial < TRIALS; trial++) {
        put_step(memory, seed, trial);
        barrier(CLK_LOCAL_MEM_FENCE);
        engine_sums sums;
        start_engine_sums(&sums);
        multiply_step(memory, &sums);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED(int pass = 0; pass < PASSES; pass++) {
            put_sums(memory, &sums, pass);
            barrier(CLK_LOCAL_MEM_FENCE);
            is_right &= is_right_pass(memory, seed, trial, pass);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    marks[get_local_id(0)] = is_right;
}
