/* The inner loop of a quantized product in gpu_registers.cl. Four terms are added at once, by a dot
 * product of the stored bytes. With a as the zero point of x and b as that of the weights, the zero
 * points are taken off at the end, since over n terms
 *
 *     sum (x - a)(w - b) = sum xw - a * sum w - b * sum x + nab.
 *
 * A term in the padding is given x = a, and so adds nothing. The weights come from
 * gemm/quantized/gpu_pack_weights.cl, which for most products has added up each column too.
 *
 * Options, besides those of the two included files:
 * HAS_WEIGHT_ZERO    b is not 0, once the weights have been made signed
 * HAS_PACKED_TOTALS  the packed weights end with each column's sum of w, so the loop needn't find
 * it IS_RAGGED          the last vec4 of channels is partly filled */
#include "cl_kernels/gemm/gpu_cursor.cl"
#include "cl_kernels/gemm/quantized/gpu_dot_instruction.cl"

#define EACH_BYTE(byte) (0x01010101U * (byte))

/* The sum of x for each row, and the sum of w for each column, in the formula above. */
typedef struct {
    int rows[ROWS];
    int4 columns[VEC4S];
} byte_totals;

INLINE void start_totals(byte_totals *totals) {
    EACH_SUM(row, across) {
        totals->rows[row] = 0;
        totals->columns[across] = 0;
    }
}

/* What is added to x to give it the signedness that add_dot() takes. Flipping the top bit does
 * that: it adds 128 to a signed byte, and subtracts 128 from an unsigned one. */
INLINE int shift_of_x(void) {
    return 128 * ((type_of(OPERAND_X) == type_qi8) - X_IS_SIGNED);
}

INLINE int zero_point_of(const gpu_product_args *args, int operand) {
    return args->product.operands[operand].zero_point;
}

/* Loads a row's four channels as the bytes of a word. */
INLINE uint load_bytes(global const uchar *x, const k_cursor *cursor, int row) {
#if POINTS_AT_X
    return *(global const uint *)cursor->inputs[row];
#else
    int4 at = (int)safe_address(cursor->line, cursor->places[row]) + cursor->channels;
    return x[at.x] | x[at.y] << 8 | x[at.z] << 16 | (uint)x[at.w] << 24;
#endif
}

INLINE int4 add_dots(int4 sums, uint x, uint4 weights) {
    return (int4)(add_dot(sums.x, x, weights.x), add_dot(sums.y, x, weights.y),
                  add_dot(sums.z, x, weights.z), add_dot(sums.w, x, weights.w));
}

/* Adds one vec4 of K to all of this work-item's sums and totals. */
INLINE void add_terms(global const void *x, global const void *packed, const gpu_product_args *args,
                      const gpu_tile *tile, const k_cursor *cursor, accumulators *sums,
                      byte_totals *totals) {
    uint4 weights[VEC4S];
    EACH_VEC4(across) {
        weights[across] = ((global const uint4 *)cursor->factors)[across];
        if (!HAS_PACKED_TOTALS)
            totals->columns[across] =
                add_dots(totals->columns[across], EACH_BYTE(1), weights[across]);
    }
    /* The bytes past the last channel get the zero point, like those in the padding. */
    int count = IS_RAGGED ? min(cursor->end_channel - cursor->channel, VEC4) : VEC4;
    uint zeros = EACH_BYTE(zero_point_of(args, OPERAND_X) & 255);
    EACH_ROW(row) {
        uint loaded = load_bytes(x, cursor, row);
        uint kept =
            IS_PADDED && cursor->places[row] == OUTSIDE ? 0 : UINT_MAX >> 8 * (VEC4 - count);
        uint bytes = bitselect(zeros, loaded, kept) ^ (shift_of_x() ? EACH_BYTE(128) : 0);
        if (HAS_WEIGHT_ZERO)
            totals->rows[row] = add_dot(totals->rows[row], bytes, EACH_BYTE(1));
        EACH_VEC4(across) {
            sums->running[row][across] =
                as_uint4(add_dots(as_int4(sums->running[row][across]), bytes, weights[across]));
        }
    }
}

/* A packed total is over all of K, so only the work-item whose range starts K takes it. The ranges'
 * sums may then wrap, but they add up to the right one. */
INLINE void load_totals(global const void *packed, const gpu_product_args *args,
                        const gpu_tile *tile, const strip *own, bool starts_k,
                        byte_totals *totals) {
    if (!HAS_PACKED_TOTALS || !starts_k)
        return;
    k_cursor after_k;
    int k4 = args->terms.vec4s;
    find_weights(packed, args, tile, own, k4, k_position_of(&args->terms, k4), &after_k);
    EACH_VEC4(across) {
        totals->columns[across] = ((global const int4 *)after_k.factors)[across];
    }
}

/* Turns each sum of xw over that many vec4s into the sum of (x - a)(w - b), by the formula above.
 * The zero points are shifted as their bytes were. */
INLINE void take_off_zero_points(const gpu_product_args *args, const byte_totals *totals,
                                 uint vec4s, accumulators *sums) {
    uint a = zero_point_of(args, OPERAND_X) + shift_of_x();
    uint b = zero_point_of(args, OPERAND_WEIGHTS) - 128 * (type_of(OPERAND_WEIGHTS) == type_qu8);
    EACH_SUM(row, across) {
        sums->settled[row][across] -=
            a * as_uint4(totals->columns[across]) +
            (HAS_WEIGHT_ZERO ? b * (totals->rows[row] - vec4s * VEC4 * a) : 0);
    }
}
