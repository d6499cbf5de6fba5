/* One step of a tile on a matrix engine: how its 32 terms of x and the weights lie in local memory,
 * how the subgroups multiply them, and how the sums come out again. The kernel and the proof both
 * use it, and define TILE_ROWS and TILE_VEC4S before they include it.
 *
 * A subgroup sums SUBGROUP_VEC4S vec4s of columns, for several fragments of FRAGMENT_ROWS rows,
 * which interleave with those of the other subgroups. The engine computes the transposed product,
 * with the weights as its A and x as its B, because a lane's results are then neighbouring columns.
 *
 * An engine may truncate when it adds, and over a long sum those errors would all lean the same
 * way. So it sums each step from zero, and an ordinary addition takes the result from there.
 *
 * Options: those of gemm/matrix/gpu_instruction.cl. */
#include "cl_kernels/gemm/args.h"
#include "cl_kernels/gemm/matrix/gpu_instruction.cl"

/* Local memory is counted in uint4s. It holds a step, and after the last one a part of the sums. A
 * step is TILE_ROWS rows of x, each of four vectors of eight halves, and then 16 rows of weights.
 * The engine's file arranges both, so that the lanes that load or store together never share a
 * bank.
 *
 * An address adds a lane's part and a constant to the pointer one after the other, since a compiler
 * can then make the constant a part of the instruction. */
enum { TILE_PITCH = TILE_VEC4S + 1 }; /* of the rows of weights, and of sums */
#define X_ROWS(memory) ((memory) + EMULATION_MEMORY)
#define WEIGHT_ROWS(memory) (X_ROWS(memory) + TILE_ROWS * X_PITCH)

#include "cl_kernels/gemm/matrix/gpu_mad.cl"
#include "cl_kernels/gemm/matrix/gpu_mma.cl"

enum {
    SUBGROUPS_ACROSS = TILE_VEC4S / SUBGROUP_VEC4S,
    SUBGROUPS_DOWN = GROUP_SIZE / SUBGROUP_SIZE / SUBGROUPS_ACROSS,
    FRAGMENT_SPACING = SUBGROUPS_DOWN * FRAGMENT_ROWS,
    FRAGMENTS = TILE_ROWS / FRAGMENT_SPACING,
    /* The sums leave in passes of 32 rows where they can, so as to need no more memory than a step.
     */
    PASSES = TILE_ROWS / 32 < FRAGMENTS ? TILE_ROWS / 32 : FRAGMENTS,
    PASS_ROWS = TILE_ROWS / PASSES,
    STEP_END = EMULATION_MEMORY + TILE_ROWS * X_PITCH + 2 * MATRIX_STEP_VEC4S * TILE_PITCH,
    SUMS_END = PASS_ROWS * TILE_PITCH,
    LOCAL_MEMORY = STEP_END > SUMS_END ? STEP_END : SUMS_END,
};

#define SUBGROUP_ROW (SUBGROUP_NUMBER / SUBGROUPS_ACROSS * FRAGMENT_ROWS)
#define SUBGROUP_VEC4 (SUBGROUP_NUMBER % SUBGROUPS_ACROSS * SUBGROUP_VEC4S)

/* Writes the terms from 8 * place on of the row `first_row + row`. `first_row` is a constant
 * multiple of 8. */
INLINE void put_x(local uint4 *memory, uint first_row, uint row, uint place, uint4 halves) {
    (X_ROWS(memory) + offset_in_x(row, place))[first_row * X_PITCH] = halves;
}

/* Makes a word for each of four columns, from two terms' vec4s of halves. */
INLINE uint4 paired(uint2 first, uint2 second) {
    uint2 even = (first & 0xffff) | second << 16, odd = first >> 16 | (second & 0xffff0000);
    return (uint4)(even.x, odd.x, even.y, odd.y);
}

/* Writes a block of weights: a vec4 of columns, for each of the four terms of the step's `k4`. The
 * engines want two terms in a word, where memory has two columns. */
INLINE void put_weights(local uint4 *memory, uint k4, uint across, const uint2 *terms) {
    put_pairs(memory, k4, across, paired(terms[0], terms[1]), paired(terms[2], terms[3]));
}

/* A lane's sums, as the engine deals them out. */
typedef struct {
    float4 fragments[FRAGMENTS][FRAGMENT_SUMS];
} engine_sums;

INLINE void start_engine_sums(engine_sums *sums) {
    EACH_INDEX(fragment, FRAGMENTS) {
        EACH_INDEX(sum, FRAGMENT_SUMS) {
            sums->fragments[fragment][sum] = 0;
        }
    }
}

INLINE void multiply_step(local uint4 *memory, engine_sums *sums) {
    weight_fragments weights;
    load_weight_fragments(memory, SUBGROUP_VEC4, &weights);
    local const uint4 *rows = X_ROWS(memory) + SUBGROUP_ROW * X_PITCH;
    EACH_INDEX(fragment, FRAGMENTS) {
        multiply_fragment(memory, &weights, rows + fragment * FRAGMENT_SPACING * X_PITCH,
                          sums->fragments[fragment]);
    }
}

/* Writes the sums of the PASS_ROWS rows from pass * PASS_ROWS on. */
INLINE void put_sums(local uint4 *memory, const engine_sums *sums, int pass) {
    UNROLLED(int fragment = 0; fragment < FRAGMENTS / PASSES; fragment++) {
        UNROLLED(int sum = 0; sum < FRAGMENT_SUMS; sum++) {
            uint row = SUBGROUP_ROW + fragment * FRAGMENT_SPACING + ROW_OF_SUM(sum);
            memory[row * TILE_PITCH + SUBGROUP_VEC4 + VEC4_OF_SUM(sum)] =
                as_uint4(sums->fragments[pass * (FRAGMENTS / PASSES) + fragment][sum]);
        }
    }
}

/* Reads four of them. The row is counted within the pass. */
INLINE float4 take_sums(local const uint4 *memory, uint row, uint across) {
    return as_float4(READ_ONCE(uint4, memory[row * TILE_PITCH + across]));
}
