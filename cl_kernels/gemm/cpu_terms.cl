/* What the CPU kernels share: the addresses of terms along K, the weights, the bias, the part of
 * the epilogue that needs the fourth input, and the kernels' list of buffers.
 *
 * N is counted in vectors of 16 output channels, and the parameter `vector` is such an index. The
 * fourth input is the epilogue's extra input, or the scales of quantized weights. Packed weights
 * are laid out as [subproblem][vector][k][16].
 *
 * Options, besides those of the two included files:
 * ROWS, VECTORS  the register tile: ROWS rows of M by VECTORS vectors of N
 * IS_PACKED      the kernel takes packed weights after its inputs
 * TAKES_PANELS   if 1, it takes packed weights by blocks there (gemm/linear/cpu_blocks.cl)
 * TRANSPOSED     the op is a transposed convolution, whose weights have the input channels first
 * REQUANTIZES    the operands are quantized, and the sums are integers
 * HAS_WIDE_SUMS  such a sum needs 64 bits
 * SCATTERS       if defined, a fused shuffle says where each output channel lies */
#include "cl_kernels/gemm/cpu_channels.cl"
#include "cl_kernels/gemm/subproblems.cl"
#if REQUANTIZES
#include "cl_kernels/gemm/quantized/cpu_requantize.cl"
#endif
#if HAS_TABLE
#include "cl_kernels/gemm/quantized/cpu_table.cl"
#endif

/* K is processed in chunks of this many terms, so that their weights fit the L1 cache. */
enum { CHUNK = 256 / (VECTORS > 2 ? 2 : 1) };

/* The kernel's buffers, with NULL for those that it lacks, and the work-item's peaks
 * (common/faults.cl). */
typedef struct {
    peaks *seen;
    global void *output;
    global const void *x, *weights, *bias, *extra, *fifth, *packed;
} buffers;

/* A place in the window. */
typedef struct {
    int z, y, x;
} window_tap;

/* The taps are numbered with x fastest. */
INLINE window_tap tap_numbered(const subproblem *sub, int number) {
    int x = take_coordinate(&number, sub->x.taps);
    int y = IS_3D ? take_coordinate(&number, sub->y.taps) : number;
    return (window_tap){IS_3D ? number : 0, y, x};
}

INLINE void next_tap(const subproblem *sub, window_tap *tap) {
    tap->y += ++tap->x == sub->x.taps;
    tap->x = tap->x == sub->x.taps ? 0 : tap->x;
    if (IS_3D) {
        tap->z += tap->y == sub->y.taps;
        tap->y = tap->y == sub->y.taps ? 0 : tap->y;
    }
}

/* A tap's index along one axis of the weights, or its distance from the first tap in x. */
INLINE int index_of_tap(const phase *axis, int operand, int tap) {
    return operand == OPERAND_X ? tap * axis->tap_distance : axis->first_tap + tap * axis->tap_step;
}

/* Lists an operand's offsets for the `count` terms from k = `first` on. It writes whole vectors, so
 * `offsets` needs room for a vector past the last. */
INLINE void list_terms(const product_args *args, const subproblem *sub, int operand,
                       int first_channel, int first, int count, int *offsets) {
    const operand_args *axes = &args->operands[operand];
    int channel = take_coordinate(&first, args->channels);
    window_tap tap = tap_numbered(sub, first);
    ROLLED(int done = 0; done < count; channel = 0) {
        int offset = along(axes->y, index_of_tap(&sub->y, operand, tap.y)) +
                     along(axes->x, index_of_tap(&sub->x, operand, tap.x)) +
                     offset_of_plane(axes, index_of_tap(&sub->z, operand, tap.z));
        int run = min(args->channels - channel, count - done);
        ROLLED(int index = 0; index < run; index += LANES) {
            int16 indices = first_channel + channel + index + LANE_NUMBERS;
            UNALIGNED(private, int16, offsets + done + index) =
                offset + OFFSET_ALONG(axes->channel, indices);
        }
        done += run;
        next_tap(sub, &tap);
    }
}

/* Where a vector of output channels lies in the weights. */
INLINE channel_vector weight_columns(const product_args *args, int group, int vector) {
    const operand_args *weights = &args->operands[OPERAND_WEIGHTS];
    int first = TRANSPOSED ? 0 : group * args->columns;
    return channels_of(weights, weights->image, first + vector * LANES, first + args->columns);
}

/* Loads a vector of weights for each of up to CHUNK terms from k = `first` on, from the caller's
 * unpacked tensor. */
OUT_OF_LINE void gather_weights(const product_args *restrict args, const subproblem *restrict sub,
                                global const void *weights, int vector, int first, int count,
                                real *restrict vectors) {
    int bases[CHUNK + LANES];
    list_terms(args, sub, OPERAND_WEIGHTS, TRANSPOSED ? sub->group * args->channels : 0, first,
               count, bases);
    channel_vector columns = weight_columns(args, sub->group, vector);
    columns.offsets.vector += sub->offsets[OPERAND_WEIGHTS];
    load_at_bases(OPERAND_WEIGHTS, weights, bases, count, &columns, vectors);
}

/* The K of the largest phase, which every subproblem has room for in the packed weights. */
INLINE int largest_depth(const product_args *args) {
    int depth = divide_up(args->y.taps, args->y.tap_step) *
                divide_up(args->x.taps, args->x.tap_step) * args->channels;
    return depth * (IS_3D ? divide_up(args->z.taps, args->z.tap_step) : 1);
}

/* The address of a term's vector in the packed weights. */
INLINE int packed_address(const product_args *args, const subproblem *sub, int vector, int term) {
    int depth = largest_depth(args);
    return ((sub->number * divide_up(args->columns, LANES) + vector) * depth + term) * LANES;
}

/* Loads and decodes one vector of packed weights. */
INLINE real packed_weights(const product_args *args, global const void *packed, long address) {
    global const uchar *bytes = packed;
    words stored = load_vector(OPERAND_WEIGHTS, bytes + address * bytes_of(OPERAND_WEIGHTS), 0);
    return decode_term(OPERAND_WEIGHTS, stored, args->operands[OPERAND_WEIGHTS].zero_point);
}

/* Where a vector of output channels lies in the output, the bias or the fourth input. */
INLINE channel_vector output_columns(const product_args *args, int operand, int group, int vector) {
    const operand_args *axes = &args->operands[operand];
    int first = group * args->columns;
    channel_vector columns =
        channels_of(axes, axes->channel, first + vector * LANES, first + args->columns);
#ifdef SCATTERS
    ROLLED(int lane = 0; operand == OPERAND_OUTPUT && lane < LANES; lane++) {
        columns.offsets.lanes[lane] =
            scattered(&args->scatter, first + vector * LANES + min(lane, columns.count - 1));
    }
#endif
    return columns;
}

/* Loads a vector from an operand that has one value for each output channel. */
INLINE words load_by_column(const product_args *args, int operand, global const void *data,
                            int group, int vector) {
    channel_vector columns = output_columns(args, operand, group, vector);
    return load_channels(operand, data, args->operands[operand].offset, &columns);
}

INLINE summed load_bias(const product_args *args, global const void *bias, int group, int vector) {
    if (!HAS_BIAS)
        return 0;
    return decode_bias(load_by_column(args, OPERAND_BIAS, bias, group, vector), NULL);
}

/* What a vector's sums start as. */
INLINE summed bias_of(const product_args *args, global const void *bias, int group, int vector) {
    return SUMMAND_OF(load_bias(args, bias, group, vector));
}

#if REQUANTIZES
/* The weights' scales for one vector of output channels. */
INLINE real scales_of(const product_args *args, const buffers *data, int group, int vector) {
    if (!HAS_FOURTH)
        return 1;
    return as_float16(load_by_column(args, OPERAND_EXTRA, data->extra, group, vector));
}

/* Requantizes `count` totals of one vector of output channels into the results' bits. */
INLINE void requantize_totals(const product_args *args, const buffers *data, int group, int vector,
                              int count, const total *totals, summed *results) {
    const numbers_args numbers = args->numbers;
    vector_rescaler rescaling = vector_rescaler_for(
        scales_of(args, data, group, vector), load_bias(args, data->bias, group, vector), &numbers);
#if HAS_TABLE
    byte_table table;
    load_table(data->fifth, &numbers, &table);
#endif
    FOR_CHOSEN(method, REQUANTIZING_METHODS, rescaling.method) {
        ROLLED(int index = 0; index < count; index++) {
            results[index] = requantize_by(method, totals[index], &rescaling, &numbers);
#if HAS_TABLE
            results[index] = look_up(&table, results[index]);
#endif
        }
    }
}
#endif

/* In a quantized product, or one with an extra input, turns `count` vectors of sums into the
 * results' bits, in place. Otherwise it leaves that to finish_and_store(). `bases` are the extra
 * input's. Wide sums are left alone, since the caller has already requantized them. */
INLINE void finish_sums(const product_args *args, const buffers *data, int group, int vector,
                        const int *bases, int count, summed *sums) {
#if REQUANTIZES && !HAS_WIDE_SUMS
    requantize_totals(args, data, group, vector, count, sums, sums);
#elif HAS_EXTRA
    const channel_vector columns = output_columns(args, OPERAND_EXTRA, group, vector);
    peaks found = NO_PEAKS;
    ROLLED(int index = 0, run; index < count; index += run) {
        real extras[LANES], *run_sums = sums + index;
        run = load_next(OPERAND_EXTRA, data->extra, bases + index, count - index, &columns, extras);
        ROLLED(int position = 0; position < run; position++) {
            /* A comparison is negated to make a mask that is true in all lanes or in none. */
            run_sums[position] =
                as_float16(finish_sum(run_sums[position], extras[position], &args->numbers,
                                      (whole) - (bases[index] != OUTSIDE), &found));
        }
    }
    merge_peaks(data->seen, &found, &columns);
#endif
}

/* How many padding lanes of the output follow this vector's channels. */
INLINE int padding_after(const product_args *args, int group, int vector) {
    bool is_last = group == args->groups - 1 && (vector + 1) * LANES >= args->columns;
    return is_last && args->operands[0].channel.shift > 0 ? args->padding_lanes : 0;
}

/* DECLARE_BUFFERS declares a kernel's buffer parameters, and BUFFERS() initializes a `buffers` from
 * them. */
#if HAS_BIAS
#define BIAS_BUFFER input3
#else
#define BIAS_BUFFER NULL
#endif
#if HAS_FOURTH
#define EXTRA_BUFFER input4
#else
#define EXTRA_BUFFER NULL
#endif
#if IS_PACKED || TAKES_PANELS
#define DECLARE_BUFFERS global void *output, EACH_INPUT(DECLARE_INPUT) global const void *packed
#define BUFFERS(seen)                                                                              \
    { &(seen), output, input1, input2, BIAS_BUFFER, EXTRA_BUFFER, FIFTH_BUFFER, packed }
#else
#define DECLARE_NEXT_INPUT(operand) , global const void *input##operand
#define DECLARE_BUFFERS global void *output EACH_INPUT(DECLARE_NEXT_INPUT)
#define BUFFERS(seen)                                                                              \
    { &(seen), output, input1, input2, BIAS_BUFFER, EXTRA_BUFFER, FIFTH_BUFFER, NULL }
#endif
