/* Stores a work-item's sums, for gpu_shared.cl, gpu_registers.cl and gpu_depthwise.cl. They go to
 * the output with the bias and the epilogue applied or, with STORES_PARTIAL_SUMS, unchanged to
 * scratch memory. An `ending` is what finishing a sum needs besides the sum (gemm/epilogue.cl).
 *
 * Options, besides those of gemm/gpu_tile.cl:
 * STORES_PARTIAL_SUMS  a final kernel adds up the sums, and applies the bias and the epilogue
 * SCATTERS             if defined, a fused shuffle says where each output channel lies
 * TRANSPOSED           the op is conv_transpose2d */
#include "cl_kernels/gemm/gpu_tile.cl"

/* What a channel adds to an address in the output. */
INLINE int output_channel(const product_args *product, int channel) {
#ifdef SCATTERS
    return scattered(&product->scatter, channel);
#else
    return along(product->operands[OPERAND_OUTPUT].channel, channel);
#endif
}

/* Finishes and stores four columns of the row at `address`. The output's padding lanes get
 * zeros. */
INLINE void store_vec4(DECLARE_TARGET, const gpu_tile *tile, int address, int column, summed4 sum,
                       const ending *endings, peaks *seen) {
    const product_args *product = &tile->args->product;
    axis_args axis = product->operands[OPERAND_OUTPUT].channel;
    int first = tile->sub.group * product->columns + column;
    summed lanes[] = {sum.x, sum.y, sum.z, sum.w};
#if STORES_PARTIAL_SUMS
    target += tile->split * tile->args->split_stride;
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
        if (column + lane < tile->stored_columns)
            store_one(target, address + output_channel(product, first + lane), values[lane]);
    }
#endif
#endif
}

/* A column's address in an operand that has one value for each output channel. Columns past the end
 * of N repeat the last one. */
INLINE int address_by_column(const gpu_tile *tile, int operand, int column) {
    const product_args *product = &tile->args->product;
    const operand_args *axes = &product->operands[operand];
    return axes->offset + along(axes->channel, tile->sub.group * product->columns +
                                                   min(column, product->columns - 1));
}

/* The bias of four columns, or 0 if there is none or the final kernel adds it. */
INLINE summed4 bias_of(EACH_INPUT(DECLARE_INPUT) const gpu_tile *tile, int column) {
#if HAS_BIAS && !STORES_PARTIAL_SUMS
#define BIAS(lane)                                                                                 \
    decode_bias(                                                                                   \
        LOAD_ONE(OPERAND_BIAS, input3, address_by_column(tile, OPERAND_BIAS, column + lane)),      \
        &tile->args->product.numbers)
    return (summed4)(BIAS(0), BIAS(1), BIAS(2), BIAS(3));
#else
    return 0;
#endif
}

/* Whether a row is an output of its subproblem. M is that of the largest phase of a transposed
 * convolution, and another phase may have fewer outputs. */
INLINE bool is_in_phase(const gpu_tile *tile, pixel at) {
    const product_args *product = &tile->args->product;
    return !TRANSPOSED || (at.y < product->y.output_size && at.x < product->x.output_size);
}

/* The fourth input for four columns of a row: the epilogue's extra input, the weights' scales, or
 * else 1. Rows and columns past the end read valid memory, and their values are not used. */
INLINE float4 fourth_of(EACH_INPUT(DECLARE_INPUT) const gpu_tile *tile, int row, int column) {
#if HAS_EXTRA && !STORES_PARTIAL_SUMS
    const product_args *product = &tile->args->product;
    axis_args axis = product->operands[OPERAND_EXTRA].channel;
    int first = tile->sub.group * product->columns, last = product->columns - 1;
    pixel at = pixel_of(tile, OPERAND_EXTRA, row);
    if (!is_in_phase(tile, at))
        return 0;
    if (IS_RUN(OPERAND_EXTRA))
        return BY_KIND(load_floats_from_, OPERAND_EXTRA)(
            OPERAND_EXTRA, input4, at.address + along(axis, first + min(column, last & -VEC4)));
#define EXTRA(lane)                                                                                \
    LOAD_NUMBER(OPERAND_EXTRA, input4, at.address + along(axis, first + min(column + lane, last)), \
                &product->numbers)
    return VEC4_OF(EXTRA);
#elif HAS_FOURTH && !STORES_PARTIAL_SUMS
#define SCALE(lane)                                                                                \
    ((global const float *)input4)[address_by_column(tile, OPERAND_EXTRA, column + lane)]
    return VEC4_OF(SCALE);
#else
    return 1;
#endif
}

/* Finishes and stores all of this work-item's sums that lie inside the output. For each vec4 of
 * columns, the extra inputs of all rows are loaded before the first store, since the compiler can't
 * move a load ahead of a store that may alias it. */
INLINE void store_sums(DECLARE_TARGET, EACH_INPUT(DECLARE_INPUT) const gpu_tile *tile,
                       const accumulators *sums, peaks *seen) {
    const gpu_product_args *args = tile->args;
    EACH_VEC4(across) {
        int column = (tile->first_vec4 + ITEM_ACROSS + across * ITEMS_ACROSS) * VEC4;
        summed4 bias = bias_of(EACH_INPUT(PASS_INPUT) tile, column);
        summed biases[] = {bias.x, bias.y, bias.z, bias.w};
        ending endings[HAS_EXTRA ? ROWS : 1][VEC4];
        UNROLLED(int row = 0; row < (HAS_EXTRA ? ROWS : 1); row++) {
            float4 fourth =
                fourth_of(EACH_INPUT(PASS_INPUT) tile, ITEM_DOWN + row * ITEMS_DOWN, column);
            float lanes[] = {fourth.x, fourth.y, fourth.z, fourth.w};
            EACH_LANE(lane, VEC4) {
                endings[row][lane] = ending_of(lanes[lane], biases[lane], &args->product.numbers);
            }
        }
        EACH_ROW(row) {
            int in_tile = ITEM_DOWN + row * ITEMS_DOWN;
            pixel at = pixel_of(tile, OPERAND_OUTPUT, in_tile);
            summed4 sum = total_of(sums, row, across);
            if (is_in_phase(tile, at) && tile->first_row + in_tile < args->rows &&
                column < tile->stored_columns)
                store_vec4(target, tile, at.address, column, sum + bias,
                           endings[HAS_EXTRA ? row : 0], seen);
        }
    }
}
