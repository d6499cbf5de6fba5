/* The terms of a quantized product, four at a time by a dot product of their bytes. Zero points
 * come off at the end, since over n terms
 *
 *     sum (x - a)(w - b) = sum xw - a * sum w - b * sum x + nab.
 *
 * A term that does not exist has a for its x, and so adds nothing.
 *
 * HAS_WEIGHT_ZERO  b is not 0, once the weights are signed */
#include "cl_kernels/gemm/gpu_tile.cl"
#include "cl_kernels/gemm/quantized/gpu_dot_instruction.cl"

#define EACH_BYTE(byte) (0x01010101U * (byte))

typedef struct {
    int rows[ROWS];
    int4 columns[VEC4S];
} byte_totals;

/* Flipping the top bit adds 128 to a signed byte, and takes it from an unsigned one. */
INLINE int shift_of_x(void) {
    return 128 * ((types[OPERAND_X] == type_qi8) - X_IS_SIGNED);
}

INLINE int zero_of(const tile *here, int operand) {
    return here->args->product.operands[operand].zero_point;
}

INLINE uint load_bytes(global const void *x, const tile *here, pixel at, term one) {
    const product_args *product = &here->args->product;
    const operand_args *axes = &product->operands[OPERAND_X];
    uint zeros = EACH_BYTE(zero_of(here, OPERAND_X) & 255), bytes = 0;
    int2 reach = reach_of(here, one);
    int address = at.address + reach.y * axes->y.stride + reach.x * axes->x.stride;
    int first = here->own.group * product->channels + one.channel;
    int count = IS_RAGGED ? min(product->channels - one.channel, VEC4) : VEC4;
    if (!is_inside(here, at, one))
        return zeros;
    if (IS_RUN(OPERAND_X))
        bytes = load_run_from_buffer(OPERAND_X, x, address + along(axes->channel, first), VEC4).x;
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

INLINE void add_bytes(global const void *x, global const void *packed, const tile *here,
                      const pixel *pixels, uint number, sums *all, byte_totals *totals) {
    const terms_args *terms = &here->args->terms;
    term one = term_numbered(terms, &here->own, number);
    int first = (here->own.number * terms->vec4s + number) * terms->column_vec4s;
    uint4 weights[VEC4S];
    EACH_VEC4(across) {
        weights[across] =
            ((global const uint4 *)
                 packed)[first + (uint)column_of(here, ITEM_ACROSS + across * ITEMS_ACROSS) / VEC4];
        totals->columns[across] = add_dots(totals->columns[across], EACH_BYTE(1), weights[across]);
    }
    EACH_ROW(row) {
        uint bytes = load_bytes(x, here, pixels[row], one) ^ (shift_of_x() ? EACH_BYTE(128) : 0);
        if (HAS_WEIGHT_ZERO)
            totals->rows[row] = add_dot(totals->rows[row], bytes, EACH_BYTE(1));
        EACH_VEC4(across) {
            all->running[row][across] =
                as_uint4(add_dots(as_int4(all->running[row][across]), bytes, weights[across]));
        }
    }
}

INLINE void take_off_zero_points(const tile *here, const byte_totals *totals, sums *all) {
    uint a = zero_of(here, OPERAND_X) + shift_of_x();
    uint b = zero_of(here, OPERAND_WEIGHTS) - 128 * (types[OPERAND_WEIGHTS] == type_qu8);
    uint count = VEC4 * max(here->end_term - here->first_term, 0);
    EACH_SUM(row, across) {
        all->running[row][across] -= a * as_uint4(totals->columns[across]) +
                                     (HAS_WEIGHT_ZERO ? b * (totals->rows[row] - count * a) : 0);
    }
}
