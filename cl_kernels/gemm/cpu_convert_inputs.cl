/* Converts inputs in f16 or 8 bits for cpu_tile.cl. Broadcasting and converting each input singly
 * would take longer than its multiplications, so a register tile's inputs are first turned into
 * floats or shorts, 16 terms at a time. Shorts are for a quantized product (the option
 * REQUANTIZES), and have the zero point subtracted. */
#include "cl_kernels/gemm/cpu_terms.cl"

/* A row has room for a chunk of terms, and for the last vector to overhang it. */
enum { CONVERTED_PITCH = CHUNK + LANES };

#if REQUANTIZES
#define CONVERTED_TYPE short
#define to_factors(stored, zero_point) convert_short16(steps_of(OPERAND_X, stored, zero_point))
#else
#define CONVERTED_TYPE float
#define to_factors(stored, zero_point) decode(OPERAND_X, stored, NULL)
#endif

/* The fewest contiguous terms that are worth a vector load. Only AVX-512 has masked loads of narrow
 * elements. */
#ifdef HAS_AVX512
enum { SHORTEST_LOAD = 3 };
#else
enum { SHORTEST_LOAD = LANES };
#endif

/* How many lanes are set before the first that is not. */
INLINE int leading_lanes(int16 chosen) {
    uint others = ~(bits_of(chosen.lo) | bits_of(chosen.hi) << 8);
    return 31 - clz(others & -others);
}

/* Sets converted[row * CONVERTED_PITCH + term] from rows[row][offsets[term]], for the ROWS rows and
 * the terms from `first` to `end`. Each turn loads a run of contiguous terms, or else gathers 16
 * one by one. */
OUT_OF_LINE void convert_inputs(global const uchar *const *rows, const int *offsets, int first,
                                int end, int zero_point, CONVERTED_TYPE *restrict converted) {
#define CONVERTED(row)                                                                             \
    UNALIGNED(private, VECTOR(CONVERTED_TYPE), converted + (row)*CONVERTED_PITCH + term)
    ROLLED(int term = first, run; term < end; term += run) {
        int16 term_offsets = UNALIGNED(private const, int16, offsets + term);
        int16 is_wanted = term + LANE_NUMBERS < end;
        run = leading_lanes(is_wanted & (term_offsets == term_offsets.s0 + LANE_NUMBERS));
        if (run >= min((int)SHORTEST_LOAD, end - term)) {
            UNROLLED(int row = 0; row < ROWS; row++) {
                CONVERTED(row) = to_factors(
                    load_masked_vector(OPERAND_X, rows[row], term_offsets.s0, LANE_NUMBERS < run),
                    zero_point);
            }
            continue;
        }
        term_offsets = is_wanted ? term_offsets : term_offsets.s0;
        run = LANES;
#define ONE(lane) load_one(OPERAND_X, rows[row], term_offsets.s##lane)
        ROLLED(int row = 0; row < ROWS; row++) {
            words stored = (words)(ONE(0), ONE(1), ONE(2), ONE(3), ONE(4), ONE(5), ONE(6), ONE(7),
                                   ONE(8), ONE(9), ONE(a), ONE(b), ONE(c), ONE(d), ONE(e), ONE(f));
            CONVERTED(row) = to_factors(stored, zero_point);
        }
    }
}
