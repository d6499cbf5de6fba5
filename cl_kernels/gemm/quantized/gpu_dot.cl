/* The inner loop of a quantized product in gpu_registers.cl. Four terms are added at once, by a dot
 * product of the stored bytes. With a as the zero point of x and b as that of the weights, the zero
 * points are taken off at the end, since over n terms
 *
 *     sum (x - a)(w - b) = sum xw - a * sum w - b * sum x + nab.
 *
 * A term in the padding is given x = a, and so adds nothing. The weights come from
 * gemm/quantized/gpu_pack_weights.cl.
 *
 * Options, besides those of the two included files:
 * HAS_WEIGHT_ZERO  b is not 0, once the weights have been made signed
 * IS_RAGGED        the last vec4 of channels is partly filled */
#include "cl_kernels/gemm/gpu_tile.cl"
#include "cl_kernels/gemm/quantized/gpu_dot_instruction.cl"

#define EACH_BYTE(byte) (0x01010101U * (byte))

/* The sum of x for each row, and the sum of w for each column, in the formula above. */
typedef struct {
    int rows[ROWS];
    int4 columns[VEC4S];
} byte_totals;

/* What is added to x to give it the signedness that add_dot() takes. Flipping the top bit does
 * that: it adds 128 to a signed byte, and subtracts 128 from an unsigned one. */
INLINE int shift_of_x(void) {
    return 128 * ((types[OPERAND_X] == type_qi8) - X_IS_SIGNED);
}

INLINE int zero_point_of(const gpu_tile *tile, int operand) {
    return tile->args->product.operands[operand].zero_point;
}

/* Loads four terms of a row as the bytes of a word. Those in the padding get x's zero point. */
INLINE uint load_bytes(global const void *x, const gpu_tile *tile, pixel at, k_position position) {
    const product_args *product = &tile->args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    uint zeros = EACH_BYTE(zero_point_of(tile, OPERAND_X) & 255), bytes = 0;
    int2 tap_offset = tap_offset_of(tile, position);
    int address = at.address + tap_offset.y * axes->y.stride + tap_offset.x * axes->x.stride;
    int first = tile->sub.group * product->channels + position.channel;
    int count = IS_RAGGED ? min(product->channels - position.channel, VEC4) : VEC4;
    if (!is_inside(tile, at, position))
        return zeros;
    if (IS_RUN(OPERAND_X))
        bytes = load_run_from_buffer(OPERAND_X, x, address + along(axes->channel, first), VEC4).x;
    /* Bytes that are not contiguous are loaded one by one. */
    EACH_LANE(lane, IS_RUN(OPERAND_X) ? 0 : VEC4) {
        int channel = first + min(lane, count - 1);
        bytes |= load_one(OPERAND_X, x, address + along(axes->channel, channel)) << 8 * lane;
    }
    uint kept = UINT_MAX >> 8 * (VEC4 - count);
    return (bytes & kept) | (zeros & ~kept);
}

INLINE int4 add_dots(int4 sums, uint x, uint4 weights) {
    return (int4)(add_dot(sums.x, x, weights.x), add_dot(sums.y, x, weights.y),
                  add_dot(sums.z, x, weights.z), add_dot(sums.w, x, weights.w));
}

/* Adds one vec4 of K to all of this work-item's sums and totals. */
INLINE void add_bytes(global const void *x, global const void *packed, const gpu_tile *tile,
                      const pixel *pixels, uint k4, accumulators *sums, byte_totals *totals) {
    const terms_args *terms = &tile->args->terms;
    k_position position = k_position_of(terms, &tile->sub, k4);
    int first = (tile->sub.number * terms->vec4s + k4) * terms->column_vec4s;
    uint4 weights[VEC4S];
    EACH_VEC4(across) {
        weights[across] =
            ((global const uint4 *)
                 packed)[first + (uint)column_of(tile, ITEM_ACROSS + across * ITEMS_ACROSS) / VEC4];
        totals->columns[across] = add_dots(totals->columns[across], EACH_BYTE(1), weights[across]);
    }
    EACH_ROW(row) {
        uint bytes =
            load_bytes(x, tile, pixels[row], position) ^ (shift_of_x() ? EACH_BYTE(128) : 0);
        if (HAS_WEIGHT_ZERO)
            totals->rows[row] = add_dot(totals->rows[row], bytes, EACH_BYTE(1));
        EACH_VEC4(across) {
            sums->running[row][across] =
                as_uint4(add_dots(as_int4(sums->running[row][across]), bytes, weights[across]));
        }
    }
}

/* Turns each sum of xw into the sum of (x - a)(w - b), by the formula above. `count` is n, and the
 * zero points are shifted as their bytes were. */
INLINE void take_off_zero_points(const gpu_tile *tile, const byte_totals *totals,
                                 accumulators *sums) {
    uint a = zero_point_of(tile, OPERAND_X) + shift_of_x();
    uint b = zero_point_of(tile, OPERAND_WEIGHTS) - 128 * (types[OPERAND_WEIGHTS] == type_qu8);
    uint count = VEC4 * max(tile->end_k4 - tile->first_k4, 0);
    EACH_SUM(row, across) {
        sums->running[row][across] -= a * as_uint4(totals->columns[across]) +
                                      (HAS_WEIGHT_ZERO ? b * (totals->rows[row] - count * a) : 0);
    }
}
