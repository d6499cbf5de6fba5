/* Inputs in f16 or 8 bits. Broadcasting and converting each on its own would take longer than its
 * multiplications, so a tile's inputs are first turned into floats, 16 terms at a time. */
#include "cl_kernels/product_terms.cl"

enum { WIDENED_PITCH = CHUNK + LANES };

INLINE uint8 load_eight(global const void *row, int8 offsets, bool is_run) {
#define ONE(lane) load_one(OPERAND_X, row, offsets.s##lane)
    return is_run ? load_spans8(OPERAND_X, row, offsets.s0, 8, 0)
                  : (uint8)(ONE(0), ONE(1), ONE(2), ONE(3), ONE(4), ONE(5), ONE(6), ONE(7));
}

/* Of the terms from `first` to `end`. `floats` has WIDENED_PITCH for each row. */
OUT_OF_LINE void widen_inputs(global const uchar *const *rows, const int *offsets, int first,
                              int end, int zero_point, float *restrict floats) {
    ROLLED(int term = first; term < end; term += LANES) {
        int16 some = UNALIGNED(private const, int16, offsets + term);
        some = term + LANE_NUMBERS < end ? some : some.s0;
        bool is_low_run = !bits_of(some.lo != some.s0 + LANE_NUMBERS.lo);
        bool is_high_run = !bits_of(some.hi != some.s8 + LANE_NUMBERS.lo);
        ROLLED(int row = 0; row < ROWS; row++) {
            words stored = (words)(load_eight(rows[row], some.lo, is_low_run),
                                   load_eight(rows[row], some.hi, is_high_run));
            UNALIGNED(private, real, floats + row * WIDENED_PITCH + term) =
                decode_term(OPERAND_X, stored, zero_point);
        }
    }
}
