/* Where the sums of a group's tile go: to the output, with the bias and all that is fused, or as
 * they are to scratch memory. */
#include "cl_kernels/gemm/gpu_tile.cl"

INLINE int output_channel(const product_args *product, int channel) {
#ifdef SCATTERS
    return scattered(&product->scatter, channel);
#else
    return along(product->operands[OPERAND_OUTPUT].channel, channel);
#endif
}

INLINE void store_vec4(DECLARE_TARGET, const tile *here, int address, int column, summed4 sum,
                       const ending *endings, peaks *seen) {
    const product_args *product = &here->args->product;
    axis_args axis = product->operands[OPERAND_OUTPUT].channel;
    int first = here->own.group * product->columns + column;
    summed lanes[] = {sum.x, sum.y, sum.z, sum.w};
#if IN_TWO_STAGES
    target += here->part * here->args->part_stride;
    if (IS_RUN(OPERAND_OUTPUT))
        *(global summed4 *)(target + address + first) = sum;
    EACH_LANE(lane, VEC4) {
        if (!IS_RUN(OPERAND_OUTPUT) && column + lane < product->columns)
            target[address + along(axis, first + lane)] = lanes[lane];
    }
#else
    result_bits values[VEC4];
    EACH_LANE(lane, VEC4) {
        values[lane] =
            column + lane < product->columns
                ? finish_sum(lanes[lane], endings[lane], &product->numbers, ALL_LANES, seen)
                : 0;
    }
#if IS_RUN(OPERAND_OUTPUT)
    STORE_RUN(target, address + along(axis, first), VEC4, values);
#else
    EACH_LANE(lane, VEC4) {
        if (column + lane < here->stored_columns)
            store_one(target, address + output_channel(product, first + lane), values[lane]);
    }
#endif
#endif
}

/* Of an operand that has one value for each output channel. Columns past the last repeat it. */
INLINE int address_by_column(const tile *here, int operand, int column) {
    const product_args *product = &here->args->product;
    const operand_args *axes = &product->operands[operand];
    return axes->offset + along(axes->channel, here->own.group * product->columns +
                                                   min(column, product->columns - 1));
}

INLINE summed4 bias_of(EACH_INPUT(DECLARE_INPUT) const tile *here, int column) {
#if HAS_BIAS && !IN_TWO_STAGES
#define BIAS(lane)                                                                                 \
    decode_bias(                                                                                   \
        LOAD_ONE(OPERAND_BIAS, input3, address_by_column(here, OPERAND_BIAS, column + lane)),      \
        &here->args->product.numbers)
    return (summed4)(BIAS(0), BIAS(1), BIAS(2), BIAS(3));
#else
    return 0;
#endif
}

/* A phase of a transposed convolution may have fewer outputs than the largest. */
INLINE bool is_in_phase(const tile *here, pixel at) {
    const product_args *product = &here->args->product;
    return !TRANSPOSED || (at.y < product->y.output_size && at.x < product->x.output_size);
}

/* Rows and columns past the last repeat it. */
INLINE float4 fourth_of(EACH_INPUT(DECLARE_INPUT) const tile *here, int row, int column) {
#if HAS_EXTRA && !IN_TWO_STAGES
    const product_args *product = &here->args->product;
    axis_args axis = product->operands[OPERAND_EXTRA].channel;
    int first = here->own.group * product->columns, last = product->columns - 1;
    pixel at = pixel_of(here, OPERAND_EXTRA, row);
    if (!is_in_phase(here, at))
        return 0;
    if (IS_RUN(OPERAND_EXTRA))
        return BY_KIND(load_floats_from_, OPERAND_EXTRA)(
            OPERAND_EXTRA, input4, at.address + along(axis, first + min(column, last & -VEC4)));
#define EXTRA(lane)                                                                                \
    LOAD_NUMBER(OPERAND_EXTRA, input4, at.address + along(axis, first + min(column + lane, last)), \
                &product->numbers)
    return VEC4_OF(EXTRA);
#elif HAS_FOURTH && !IN_TWO_STAGES
#define SCALE(lane)                                                                                \
    ((global const float *)input4)[address_by_column(here, OPERAND_EXTRA, column + lane)]
    return VEC4_OF(SCALE);
#else
    return 1;
#endif
}

/* A column's extras are all asked for before its first store, which no load could pass. */
INLINE void store_sums(DECLARE_TARGET, EACH_INPUT(DECLARE_INPUT) const tile *here, const sums *all,
                       peaks *seen) {
    const gpu_product_args *args = here->args;
    EACH_VEC4(across) {
        int column = (here->first_vec4 + ITEM_ACROSS + across * ITEMS_ACROSS) * VEC4;
        summed4 bias = bias_of(EACH_INPUT(PASS_INPUT) here, column);
        summed biases[] = {bias.x, bias.y, bias.z, bias.w};
        ending endings[HAS_EXTRA ? ROWS : 1][VEC4];
        UNROLLED(int row = 0; row < (HAS_EXTRA ? ROWS : 1); row++) {
            float4 fourth =
                fourth_of(EACH_INPUT(PASS_INPUT) here, ITEM_DOWN + row * ITEMS_DOWN, column);
            float lanes[] = {fourth.x, fourth.y, fourth.z, fourth.w};
            EACH_LANE(lane, VEC4) {
                endings[row][lane] = ending_of(lanes[lane], biases[lane], &args->product.numbers);
            }
        }
        EACH_ROW(row) {
            int in_tile = ITEM_DOWN + row * ITEMS_DOWN;
            pixel at = pixel_of(here, OPERAND_OUTPUT, in_tile);
            summed4 sum = total_of(all, row, across);
            if (is_in_phase(here, at) && here->first_row + in_tile < args->rows &&
                column < here->stored_columns)
                store_vec4(target, here, at.address, column, sum + bias,
                           endings[HAS_EXTRA ? row : 0], seen);
        }
    }
}
