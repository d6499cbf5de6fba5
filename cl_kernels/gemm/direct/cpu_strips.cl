/* Sums a depthwise convolution a strip at a time, for the `direct` variant. A strip is up to ROWS
 * outputs of one line, by 16 channels. Each input is loaded once from where it lies, for all the
 * outputs that read it. With a dilation, a strip's outputs are that far apart, so that they still
 * share their inputs. At the image's edge, the inputs that lie outside are skipped.
 *
 * Options, besides those of gemm/direct/cpu_results.cl:
 * X_TAPS, X_STRIDE  the window's width and stride. Where that is over 1, it has no dilation
 * HAS_VNNI          defined if the processor has AVX-512 VNNI
 *
 * The kernel defines FILTERS_LIKE, the operand that has the filters' type, and FILTERS_ARE_PACKED,
 * which says that they are padded to whole vectors. */
#include "cl_kernels/gemm/direct/cpu_results.cl"

enum { STRIP_INPUTS = (ROWS - 1) * X_STRIDE + X_TAPS };

/* Bytes are multiplied as integers of 16 bits where that is one instruction. Elsewhere they are
 * floats, in which a sum of up to 256 of their products is exact. */
#if REQUANTIZES && defined(HAS_AVX512) && defined(HAS_VNNI)
typedef int16 factor;
#define INPUT_FACTOR(steps) (steps)
#define WEIGHT_FACTOR(steps) ((steps)&0xffff)

INLINE factor add_product(factor sum, factor x, factor weight) {
    __asm__ volatile("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(weight));
    return sum;
}
#else
typedef real factor;
#define INPUT_FACTOR convert_float16
#define WEIGHT_FACTOR convert_float16

INLINE factor add_product(factor sum, factor x, factor weight) {
    return sum + x * weight;
}
#endif

/* One vector of channels of the filters and of the input. */
typedef struct {
    /* What the sums start as. Away from the edges, the input's zero point is not taken off each
     * input, but here, for all the taps together. */
    summed start, inner_start;
    channel_vector input;
    global const uchar *filters;
} strip_channels;

/* A tap's weights, which for bytes are less their zero point. */
INLINE factor load_weights(const filter_args *filters, global const uchar *vector, long offset,
                           int count) {
    global const uchar *place = vector + offset * bytes_of(FILTERS_LIKE);
    words stored = FILTERS_ARE_PACKED
                       ? load_vector(FILTERS_LIKE, place, 0)
                       : load_masked_vector(FILTERS_LIKE, place, 0, LANE_NUMBERS < count);
#if REQUANTIZES
    return WEIGHT_FACTOR(steps_of(FILTERS_LIKE, stored, filters->zero_point));
#else
    return decode(FILTERS_LIKE, stored, NULL);
#endif
}

/* `channels` is the number of all the channels. */
INLINE strip_channels prepare_channels(const product_args *args, const filter_args *filters,
                                       global const uchar *all_filters, int channels, int vector,
                                       summed start) {
    const operand_args *x = &args->operands[OPERAND_X];
    long offset = filters->offset + (long)vector * filters->vector_stride;
    strip_channels prepared = {start, start, channels_of(x, x->channel, vector * LANES, channels),
                               all_filters + offset * bytes_of(FILTERS_LIKE)};
#if REQUANTIZES
    factor sum = 0;
    ROLLED(int i = 0; i < args->y.taps; i++) {
        UNROLLED(int j = 0; j < X_TAPS; j++) {
            sum = add_product(sum, x->zero_point,
                              load_weights(filters, prepared.filters,
                                           i * filters->y_stride + j * filters->x_stride,
                                           prepared.input.count));
        }
    }
    prepared.inner_start -= as_uint16(convert_int16(sum));
#endif
    return prepared;
}

typedef struct {
    row_range rows;
    long base;                /* the input's address under the first output's first tap */
    int first_line, end_line; /* the lines of the window that lie inside the image */
    uint inside;              /* bit i: the strip's i-th input of a line is inside, and is needed */
    bool is_inner; /* all are, and a whole vector can be loaded from the last channel of each */
} strip;

INLINE strip strip_of(const product_args *args, const row_block *block, int channels,
                      row_range rows) {
    const operand_args *x = &args->operands[OPERAND_X];
    strip found = {rows, block->inputs[rows.first], 0, args->y.taps};
    ROLLED(int y = block->y[rows.first]; y < 0 && found.first_line < found.end_line;
           y += args->y.dilation) {
        found.first_line++;
    }
    ROLLED(int y = block->y[rows.first] + (args->y.taps - 1) * args->y.dilation;
           y >= args->y.input_size && found.first_line < found.end_line; y -= args->y.dilation) {
        found.end_line--;
    }
    UNROLLED(int first = 0; first < STRIP_INPUTS; first += 8) {
        uint8 positions = as_uint8(first + LANE_NUMBERS.lo) * rows.step + block->x[rows.first];
        found.inside |= bits_of(positions < (uint)args->x.input_size) << first;
    }
    found.inside &= (1U << ((rows.count - 1) * X_STRIDE + X_TAPS)) - 1;
    long reach = (long)(args->y.taps - 1) * args->y.dilation * x->y.stride +
                 (long)(STRIP_INPUTS - 1) * rows.step * x->x.stride + channels + LANES;
    found.is_inner = found.inside == (1U << STRIP_INPUTS) - 1 &&
                     found.end_line - found.first_line == args->y.taps &&
                     found.base + reach <= x->end;
    return found;
}

INLINE factor load_input(bool is_inner, global const uchar *pixel, const channel_vector *input) {
    words stored;
    if (channel_spans[OPERAND_X] < LANES)
        stored = load_channels(OPERAND_X, pixel, 0, input);
    else if (is_inner)
        stored = load_vector(OPERAND_X, pixel, 0);
    else
        stored = load_masked_vector(OPERAND_X, pixel, 0, LANE_NUMBERS < input->count);
#if REQUANTIZES
    return INPUT_FACTOR(steps_of(OPERAND_X, stored, is_inner ? 0 : input->zero_point));
#else
    return decode(OPERAND_X, stored, NULL);
#endif
}

/* The inner loop: sums a strip. `is_inner` must be a constant that equals the strip's. */
INLINE void sum_strip(bool is_inner, const product_args *args, const filter_args *filters,
                      global const uchar *x, const strip *at, const strip_channels *channels,
                      summed *sums) {
    const operand_args *axes = &args->operands[OPERAND_X];
    summed start = is_inner ? channels->inner_start : channels->start;
    long base =
        at->base + (channel_spans[OPERAND_X] < LANES ? 0 : channels->input.offsets.lanes[0]);
    long pixel_bytes = (long)at->rows.step * axes->x.stride * bytes_of(OPERAND_X);
    factor products[ROWS];
    EACH_ROW(row) {
#if REQUANTIZES
        products[row] = 0;
#else
        products[row] = start;
#endif
    }
    const channel_vector input_channels = channels->input;
    ROLLED(long line = at->first_line; line < at->end_line; line++) {
        factor weights[X_TAPS];
        UNROLLED(int tap = 0; tap < X_TAPS; tap++) {
            weights[tap] = load_weights(filters, channels->filters,
                                        line * filters->y_stride + tap * filters->x_stride,
                                        input_channels.count);
        }
        global const uchar *pixel =
            x + (base + line * args->y.dilation * axes->y.stride) * bytes_of(OPERAND_X);
        uint inside = at->inside;
        IN_ONE_REGISTER(inside);
        UNROLLED(int input = 0; input < STRIP_INPUTS; input++, pixel += pixel_bytes) {
            IN_ONE_REGISTER(pixel);
            if (!is_inner && !(inside >> input & 1))
                continue;
            factor loaded = load_input(is_inner, pixel, &input_channels);
            UNROLLED(int tap = 0; tap < X_TAPS; tap++) {
                int row = (input - tap) / X_STRIDE;
                if (input >= tap && (input - tap) % X_STRIDE == 0 && row < ROWS)
                    products[row] = add_product(products[row], loaded, weights[tap]);
            }
        }
    }
    EACH_ROW(row) {
#if REQUANTIZES
        sums[row] = start + as_uint16(convert_int16(products[row]));
#else
        sums[row] = products[row];
#endif
    }
}

/* Goes through the strips of a block. It starts as first_strip() gives it. */
typedef struct {
    int first, count; /* the block's rows that lie in the current line */
    int done;         /* those of them that earlier strips have started at or passed */
} strip_cursor;

/* `first_row` is the block's. */
INLINE strip_cursor first_strip(const product_args *args, const row_block *block, int first_row) {
    int width = args->x.output_size;
    return (strip_cursor){0, min(width - first_row % width, block->count)};
}

/* Gives the next strip's rows, or false after the last. With a dilation d, the first d of every
 * d * ROWS rows of a line each start a strip. */
INLINE bool next_strip(const product_args *args, const row_block *block, strip_cursor *cursor,
                       row_range *rows) {
    if (cursor->done >= cursor->count) {
        int first = cursor->first + cursor->count;
        *cursor = (strip_cursor){first, min(args->x.output_size, block->count - first)};
    }
    int step = args->x.dilation, left = cursor->count - cursor->done;
    *rows = (row_range){cursor->first + cursor->done, step,
                        min(step == 1 ? left : divide_up(left, step), ROWS)};
    cursor->done++;
    if (step == 1 || cursor->done % step == 0)
        cursor->done += step * (ROWS - 1);
    return left > 0;
}
