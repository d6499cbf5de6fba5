/* The terms of a product's sums, and their weights.
 *
 * A problem's terms run through the taps' rows, the taps' columns and the group's channels, the
 * last fastest. Packed weights lie in that order too, for each problem and each vector of 16 output
 * channels. */
#include "cl_kernels/gemm/cpu_channels.cl"
#include "cl_kernels/gemm/subproblems.cl"

/* Terms that are listed at once. Their weights fit the first cache. */
enum { CHUNK = 256 / (VECTORS > 2 ? 2 : 1) };

/* Lists the offsets of `count` terms, in whole vectors. `y` and `x` are the first tap's index and
 * the step to the next. */
INLINE void list_terms(const product_args *args, const subproblem *own, int operand,
                       int first_channel, int2 y, int2 x, int first, int count, int *offsets) {
    const operand_args *axes = &args->operands[operand];
    int channel = take_coordinate(&first, args->channels),
        column = take_coordinate(&first, own->x.taps);
    ROLLED(int done = 0, row = first; done < count; channel = 0) {
        int tap = along(axes->y, y.lo + row * y.hi) + along(axes->x, x.lo + column * x.hi);
        int run = min(args->channels - channel, count - done);
        ROLLED(int index = 0; index < run; index += LANES) {
            int16 indices = first_channel + channel + index + LANE_NUMBERS;
            UNALIGNED(private, int16, offsets + done + index) =
                tap + OFFSET_ALONG(axes->channel, indices);
        }
        done += run;
        row += ++column == own->x.taps;
        column = column == own->x.taps ? 0 : column;
    }
}

INLINE channels weight_columns(const product_args *args, int group, int vector) {
    const operand_args *weights = &args->operands[OPERAND_WEIGHTS];
    int first = TRANSPOSED ? 0 : group * args->columns;
    return channels_of(weights, weights->image, first + vector * LANES, first + args->columns, 1);
}

/* Up to CHUNK terms' weights, from wherever the caller keeps them. */
OUT_OF_LINE void gather_weights(const product_args *restrict args, const subproblem *restrict own,
                                global const void *weights, int vector, int first, int count,
                                real *restrict vectors) {
    int places[CHUNK + LANES];
    list_terms(args, own, OPERAND_WEIGHTS, TRANSPOSED ? own->group * args->channels : 0,
               (int2)(own->y.first_tap, own->y.tap_step), (int2)(own->x.first_tap, own->x.tap_step),
               first, count, places);
    channels columns = weight_columns(args, own->group, vector);
    columns.offsets.vector += own->offsets[OPERAND_WEIGHTS];
    load_places(OPERAND_WEIGHTS, weights, places, count, &columns, vectors);
}

INLINE int packed_address(const product_args *args, const subproblem *own, int vector, int term) {
    int depth = divide_up(args->y.taps, args->y.tap_step) *
                divide_up(args->x.taps, args->x.tap_step) * args->channels;
    return ((own->number * divide_up(args->columns, LANES) + vector) * depth + term) * LANES;
}

INLINE real packed_weights(const product_args *args, global const void *packed, long address) {
    global const uchar *bytes = packed;
    words stored = load_vector(OPERAND_WEIGHTS, bytes + address * bytes_of(OPERAND_WEIGHTS), 0);
    return decode_term(OPERAND_WEIGHTS, stored, args->operands[OPERAND_WEIGHTS].zero_point);
}

INLINE channels output_columns(const product_args *args, int operand, int group, int vector) {
    const operand_args *axes = &args->operands[operand];
    int first = group * args->columns;
    channels some =
        channels_of(axes, axes->channel, first + vector * LANES, first + args->columns, 1);
#ifdef SCATTERS
    ROLLED(int lane = 0; operand == OPERAND_OUTPUT && lane < LANES; lane++) {
        some.offsets.lanes[lane] =
            scattered(&args->scatter, first + vector * LANES + min(lane, some.count - 1));
    }
#endif
    return some;
}

/* Of an operand that has one value for each output channel. */
INLINE words load_by_column(const product_args *args, int operand, global const void *data,
                            int group, int vector) {
    channels columns = output_columns(args, operand, group, vector);
    return load_channels(operand, data, args->operands[operand].offset, &columns);
}

INLINE summed bias_of(const product_args *args, global const void *bias, int group, int vector) {
    if (!HAS_BIAS)
        return 0;
    return decode_bias(load_by_column(args, OPERAND_BIAS, bias, group, vector), NULL);
}

#if REQUANTIZES
INLINE void requantize_totals(const product_args *args, global const void *bias,
                              global const void *fourth, int group, int vector, int count,
                              const total *totals, summed *results) {
    const numbers_args numbers = args->numbers;
    real scales =
        HAS_FOURTH ? as_float16(load_by_column(args, OPERAND_EXTRA, fourth, group, vector)) : 1;
    rescaler own = rescaler_for(scales, bias_of(args, bias, group, vector), &numbers);
    ROLLED(int index = 0; index < count; index++) {
        results[index] = requantize(totals[index], own, &numbers);
    }
}
#endif

/* Turns a vector's sums into the bits of its results, where finish_places() can't. `places` are the
 * extra input's. Wide sums have been turned already. */
INLINE void finish_sums(const product_args *args, global const void *bias,
                        global const void *fourth, int group, int vector, const int *places,
                        int count, summed *sums, peaks *seen) {
#if REQUANTIZES && !HAS_WIDE_SUMS
    requantize_totals(args, bias, fourth, group, vector, count, sums, sums);
#elif HAS_EXTRA
    const channels some = output_columns(args, OPERAND_EXTRA, group, vector);
    peaks found = NO_PEAKS;
    ROLLED(int index = 0, run; index < count; index += run) {
        real extras[LANES], *own = sums + index;
        run = load_next(OPERAND_EXTRA, fourth, places + index, count - index, &some, extras);
        ROLLED(int place = 0; place < run; place++) {
            own[place] = as_float16(finish_sum(own[place], extras[place], &args->numbers,
                                               (whole) - (places[index] != OUTSIDE), &found));
        }
    }
    merge_peaks(seen, &found, &some);
#endif
}

/* The lanes after that vector's channels that pad the output's last block. */
INLINE int padding_after(const product_args *args, int group, int vector) {
    bool is_last = group == args->groups - 1 && (vector + 1) * LANES >= args->columns;
    return is_last && args->operands[0].channel.shift > 0 ? args->padding_lanes : 0;
}

/* A product's buffers, of which those that it lacks are NULL, and the work-item's peaks. */
typedef struct {
    peaks *seen;
    global void *output;
    global const void *x, *weights, *bias, *extra, *packed;
} buffers;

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
#if IS_PACKED
#define DECLARE_BUFFERS global void *output, EACH_INPUT(DECLARE_INPUT) global const void *packed
#define BUFFERS(seen)                                                                              \
    { &(seen), output, input1, input2, BIAS_BUFFER, EXTRA_BUFFER, packed }
#else
#define DECLARE_NEXT_INPUT(operand) , global const void *input##operand
#define DECLARE_BUFFERS global void *output EACH_INPUT(DECLARE_NEXT_INPUT)
#define BUFFERS(seen)                                                                              \
    { &(seen), output, input1, input2, BIAS_BUFFER, EXTRA_BUFFER, NULL }
#endif
