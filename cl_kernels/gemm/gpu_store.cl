/* Stores a work-item's sums, for all the GPU kernels. They go to the output with the bias and the
 * epilogue applied or, with STORES_PARTIAL_SUMS, unchanged to scratch memory. An `ending` is what
 * finishing a sum needs besides the sum (gemm/epilogue.cl).
 *
 * Options, besides those of gemm/gpu_tile.cl:
 * STORES_PARTIAL_SUMS  a final kernel adds up the sums, and applies the bias and the epilogue
 * SCATTERS             if defined, a fused shuffle says where each output channel lies
 * TRANSPOSED           the op is a transposed convolution */
#include "cl_kernels/gemm/gpu_tile.cl"

INLINE int address_of_pixel(const gpu_product_args *args, const gpu_tile *tile, int operand,
                            int image, int z, int y, int x) {
    const operand_args *axes = &args->product.operands[operand];
    return tile->sub.offsets[operand] + along(axes->image, image) + offset_of_plane(axes, z) +
           along(axes->y, y) + along(axes->x, x);
}

/* What a column adds to an address in an operand. Columns past the end of N repeat the last one. */
INLINE int offset_of_column(const gpu_product_args *args, const gpu_tile *tile, int operand,
                            int column) {
    const product_args *product = &args->product;
    int last = IS_RUN(operand) ? (product->columns - 1) & -VEC4 : product->columns - 1;
    return along(product->operands[operand].channel,
                 tile->sub.group * product->columns + min(column, last));
}

/* Both branches define the same names:
 * by_column         what the rows share for a vec4 of columns
 * find_by_column()  loads that
 * extra_of()        loads a row's vec4 of the epilogue's extra input, if there is one
 * store_sum()       finishes and stores a row's vec4, which must start before `stored_columns` */
#if STORES_PARTIAL_SUMS
typedef int by_column;

INLINE void find_by_column(EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args,
                           const gpu_tile *tile, int column, by_column *common) {}

INLINE float4 extra_of(EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args, const gpu_tile *tile,
                       int address, int column) {
    return 0;
}

INLINE void store_sum(DECLARE_TARGET, const gpu_product_args *args, const gpu_tile *tile,
                      int address, int column, summed4 sum, const by_column *common, float4 extra,
                      peaks *seen) {
    target += tile->split * args->split_stride + address;
#if IS_RUN(OPERAND_OUTPUT)
    *(global summed4 *)(target + offset_of_column(args, tile, OPERAND_OUTPUT, column)) = sum;
#else
    EACH_LANE(lane, VEC4) {
        if (column + lane < args->product.columns)
            target[offset_of_column(args, tile, OPERAND_OUTPUT, column + lane)] = LANE(sum, lane);
    }
#endif
}

#else
/* Defines load_columns_N(), which loads four columns of the float operand N from a row's
 * address. */
#define DEFINE_LOAD_COLUMNS(operand)                                                               \
    INLINE float4 JOIN(load_columns_, operand)(INPUT(operand) memory,                              \
                                               const gpu_product_args *args, const gpu_tile *tile, \
                                               int address, int column) {                          \
        float lanes[VEC4];                                                                         \
        if (IS_RUN(operand))                                                                       \
            return BY_KIND(load_floats_from_, operand)(                                            \
                operand, memory, address + offset_of_column(args, tile, operand, column));         \
        EACH_LANE(lane, VEC4) {                                                                    \
            lanes[lane] = LOAD_NUMBER(                                                             \
                operand, memory, address + offset_of_column(args, tile, operand, column + lane),   \
                &args->product.numbers);                                                           \
        }                                                                                          \
        return (float4)(lanes[0], lanes[1], lanes[2], lanes[3]);                                   \
    }
#if HAS_BIAS && !REQUANTIZES
DEFINE_LOAD_COLUMNS(OPERAND_BIAS)
#endif
#if HAS_EXTRA
DEFINE_LOAD_COLUMNS(OPERAND_EXTRA)
#endif

/* The 32 bits that an operand of a quantized product has for each of four columns. */
INLINE uint4 load_words(global const uint *words, const gpu_product_args *args,
                        const gpu_tile *tile, int operand, int column) {
    words += args->product.operands[operand].offset;
#define WORD_AT(lane) words[offset_of_column(args, tile, operand, column + lane)]
    return (uint4)(WORD_AT(0), WORD_AT(1), WORD_AT(2), WORD_AT(3));
}

/* The bias of four columns, or 0 if there is none. */
INLINE summed4 bias_of(EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args, const gpu_tile *tile,
                       int column) {
#if !HAS_BIAS
    return 0;
#elif REQUANTIZES
    return load_words(input3, args, tile, OPERAND_BIAS, column);
#else
    return load_columns_3(input3, args, tile, args->product.operands[OPERAND_BIAS].offset, column);
#endif
}

typedef struct {
    summed4 bias;
    ending endings[VEC4]; /* unless there is an extra input, which takes their place */
#if HAS_TABLE
    global const void *table;
#endif
} by_column;

INLINE void find_by_column(EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args,
                           const gpu_tile *tile, int column, by_column *common) {
    common->bias = bias_of(EACH_INPUT(PASS_INPUT) args, tile, column);
#if HAS_TABLE
    common->table = input5;
#endif
#if HAS_FOURTH && REQUANTIZES
    float4 scales = as_float4(load_words(input4, args, tile, OPERAND_EXTRA, column));
#else
    float4 scales = 1;
#endif
    EACH_INDEX(lane, VEC4) {
        common->endings[lane] =
            ending_of(LANE(scales, lane), LANE(common->bias, lane), &args->product.numbers);
    }
}

INLINE float4 extra_of(EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args, const gpu_tile *tile,
                       int address, int column) {
#if HAS_EXTRA
    return load_columns_4(input4, args, tile, address, column);
#else
    return 0;
#endif
}

/* What a channel adds to an address in the output. */
INLINE int output_channel(const product_args *product, int channel) {
#ifdef SCATTERS
    return scattered(&product->scatter, channel);
#else
    return along(product->operands[OPERAND_OUTPUT].channel, channel);
#endif
}

/* Stores four columns of the row at `address`. */
INLINE void store_vec4(OUTPUT output, const gpu_product_args *args, const gpu_tile *tile,
                       int address, int column, const result_bits *values) {
    const product_args *product = &args->product;
    int first = tile->sub.group * product->columns + column;
#if IS_RUN(OPERAND_OUTPUT)
    STORE_RUN(output, address + output_channel(product, first), VEC4, values);
#else
    EACH_LANE(lane, VEC4) {
        if (column + lane < tile->stored_columns)
            store_one(output, address + output_channel(product, first + lane), values[lane]);
    }
#endif
}

/* Applies the fused activation to four values. If the arguments choose it, one branch serves them
 * all. On a GPU the host offers only these two that way, with a relu as a clip. */
#define CLIP(value, bounds) clipped(*(value), as_float((bounds)[0]), as_float((bounds)[1]))
#define ACTIVATE_EACH(function)                                                                    \
    EACH_INDEX(lane, VEC4) {                                                                       \
        values[lane] = function(&values[lane], &numbers->parameters[MAX_PARAMETERS]);              \
    }
INLINE void activate(summed *values, const numbers_args *numbers) {
#if defined(HAS_USUAL_THEN)
    if (usual_activation(numbers) == USUAL_CLIP)
        ACTIVATE_EACH(CLIP)
    else if (usual_activation(numbers) == USUAL_HARDSWISH)
        ACTIVATE_EACH(op_hardswish)
#elif !REQUANTIZES
    ACTIVATE_EACH(THEN)
#endif
}

/* The output's padding lanes get zeros. */
INLINE void store_sum(DECLARE_TARGET, const gpu_product_args *args, const gpu_tile *tile,
                      int address, int column, summed4 sum, const by_column *common, float4 extra,
                      peaks *seen) {
    const product_args *product = &args->product;
    summed values[VEC4];
    sum += SUMMAND_OF(common->bias);
    EACH_LANE(lane, VEC4) {
        values[lane] = LANE(sum, lane);
        note_overflow(values[lane], column + lane < product->columns, seen);
    }
    activate(values, &product->numbers);
    result_bits stored[VEC4];
    EACH_INDEX(lane, VEC4) {
        bool is_result = column + (int)lane < product->columns;
#if HAS_EXTRA
        ending own = LANE(extra, lane);
#else
        ending own = common->endings[lane];
#endif
        result_bits finished =
            finish_activated_sum(values[lane], own, &product->numbers, is_result, seen);
        stored[lane] = is_result ? LOOK_UP(common->table, finished, &product->numbers) : 0;
    }
    store_vec4(target, args, tile, address, column, stored);
}
#endif

/* The rest is for kernels whose rows lie anywhere in the output. gemm/gpu_strip.cl has a shorter
 * way for a strip. */

/* Where a work-item's sums belong. */
typedef struct {
    int exists[ROWS];              /* 0 for a row past the end of the output */
    int output[ROWS], extra[ROWS]; /* each row's address in those operands, at channel 0 */
    int columns[VEC4S];            /* the first column of each vec4 */
} destinations;

/* Fills in one row's destination. M is that of the largest phase of a transposed convolution, so a
 * pixel may lie outside the output even if it is `in_range` of M. A row that does not exist gets an
 * address in the extra input that is safe to read. */
INLINE void locate_row(const gpu_product_args *args, const gpu_tile *tile, pixel at, bool in_range,
                       int row, destinations *to) {
    const product_args *product = &args->product;
    uint z = tile->sub.z.first_output + (uint)at.z * tile->sub.z.output_step;
    uint y = tile->sub.y.first_output + (uint)at.y * tile->sub.y.output_step;
    uint x = tile->sub.x.first_output + (uint)at.x * tile->sub.x.output_step;
    bool exists = in_range & (!IS_3D || z < product->z.output_size) & (y < product->y.output_size) &
                  (x < product->x.output_size);
    to->exists[row] = exists;
    to->output[row] = address_of_pixel(args, tile, OPERAND_OUTPUT, at.image, z, y, x);
    to->extra[row] = exists ? address_of_pixel(args, tile, OPERAND_EXTRA, at.image, z, y, x)
                            : tile->sub.offsets[OPERAND_EXTRA];
}

/* Stores one vec4 of columns in all the rows. Their extra inputs are all loaded before the first
 * store, since a compiler can't move a load ahead of a store that may alias it. */
INLINE void store_columns(DECLARE_TARGET, EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args,
                          const gpu_tile *tile, const destinations *to, const accumulators *sums,
                          int across, peaks *seen) {
    int column = to->columns[across];
    if (column >= tile->stored_columns)
        return;
    by_column common;
    find_by_column(EACH_INPUT(PASS_INPUT) args, tile, column, &common);
    float4 extras[ROWS];
    EACH_INDEX(row, ROWS) {
        extras[row] = extra_of(EACH_INPUT(PASS_INPUT) args, tile, to->extra[row], column);
    }
    /* Not all compilers unroll a loop this long, and the sums would then have to lie in memory. */
#define STORE_ROW(number)                                                                          \
    if (to->exists[number - 1])                                                                    \
        store_sum(target, args, tile, to->output[number - 1], column,                              \
                  sums->settled[number - 1][across], &common, extras[number - 1], seen);
    JOIN(EACH_OF_, ROWS)(STORE_ROW);
}

INLINE void store_sums(DECLARE_TARGET, EACH_INPUT(DECLARE_INPUT) const gpu_product_args *args,
                       const gpu_tile *tile, const destinations *to, const accumulators *sums,
                       peaks *seen) {
    store_columns(target, EACH_INPUT(PASS_INPUT) args, tile, to, sums, 0, seen);
#if VEC4S == 2
    store_columns(target, EACH_INPUT(PASS_INPUT) args, tile, to, sums, 1, seen);
#endif
}
