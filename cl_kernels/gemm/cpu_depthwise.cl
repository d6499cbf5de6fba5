/* Convolution in narrow groups on a CPU, the `depthwise` variant. Each group has `channels` input
 * channels, which in a depthwise convolution is 1, and makes `multiplier` output channels. For
 * output channel n at the pixel (y, x):
 *
 *     output[n, y, x] = bias[n] + the sum over c and over taps (i, j) of weights[n, c, i, j] *
 *         input[n / multiplier * channels + c, y * stride + i * dilation - padding,
 *                                              x * stride + j * dilation - padding]
 *
 * A work-item computes 16 output channels of a box of pixels. It copies the box's inputs into a
 * patch, which is a private array with a vector of channels for each pixel and zeros for the
 * padding. It then convolves ROWS pixels at a time in registers, and stores the box. The box's side
 * along each axis is called a strip (gemm/cpu_patch.cl). In a 3-D convolution the box lies in one
 * plane, and adds up a patch for each plane of the window.
 *
 * Unless output channel n reads just input channel n, the input's channels are copied as they lie,
 * and the patch is shuffled out of that copy, once for each c.
 *
 * Options, besides those of gemm/cpu_terms.cl:
 * COPIES       the vectors of each pixel in that copy, 1 or 2; 0 if there is none
 * PATCH        the most pixels in a patch
 * IS_PACKED    the kernel takes packed weights
 * REQUANTIZES  the operands are quantized, and the sums are integers */
#include "cl_kernels/cpu/scattered_lanes.cl"
#include "cl_kernels/gemm/cpu_patch.cl"

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)

typedef struct {
    int count;
    int offsets[CHUNK];  /* in floats, from an output's first tap in the patch */
    real weights[CHUNK]; /* for each tap, those of a group's channels */
} tap_list;

/* Lists the taps that have one z, with their weights for one vector of channels. `pitch` is the
 * patch's width. */
INLINE void list_taps(const patch_args *patches, const buffers *data, int vector, int tap_z,
                      int pitch, tap_list *taps) {
    const product_args *args = &patches->product;
    int y_step = args->y.dilation / patches->y.spacing * pitch;
    int x_step = args->x.dilation / patches->x.spacing;
    taps->count = 0;
    ROLLED(int i = 0; i < args->y.taps; i++) {
        ROLLED(int j = 0; j < args->x.taps; j++) {
            taps->offsets[taps->count++] = (i * y_step + j * x_step) * LANES;
        }
    }
    subproblem sub = subproblem_numbered(args, 0);
    int terms = taps->count * args->channels;
#if IS_PACKED
    int address = packed_address(args, &sub, vector, tap_z * terms);
    ROLLED(int term = 0; term < terms; term++) {
        taps->weights[term] = packed_weights(args, data->packed, address + term * LANES);
    }
#else
    gather_weights(args, &sub, data->weights, vector, tap_z * terms, terms, taps->weights);
#endif
}

/* Quantized terms are summed as floats too, since a float holds the exact sum of CHUNK of them. */
INLINE summed to_summed(real products) {
#if REQUANTIZES
    return as_uint16(convert_int16(products));
#else
    return products;
#endif
}

/* Adds the taps of one of a group's `channels` to the sums of ROWS pixels, or to the bias if they
 * are the first. `origins` says where each one's first tap lies in the patch. */
INLINE void convolve(const real *patch, const int *origins, const tap_list *taps, int channel,
                     int channels, bool are_first, summed bias, summed *sums) {
    const float *rows[ROWS];
    real products[ROWS];
    EACH_ROW(row) {
        rows[row] = (const float *)(patch + origins[row]);
        products[row] = REQUANTIZES ? 0 : as_float16(are_first ? bias : sums[row]);
    }
    ROLLED(int tap = 0; tap < taps->count; tap++) {
        EACH_ROW(row) {
            products[row] += *(const real *)(rows[row] + taps->offsets[tap]) *
                             taps->weights[tap * channels + channel];
        }
    }
    EACH_ROW(row) {
        sums[row] = to_summed(products[row]) + (!REQUANTIZES ? 0 : are_first ? bias : sums[row]);
    }
}

/* Lists where each output's first tap lies in the patch. Zeros follow the last, so that a partly
 * filled register tile reads inside the patch. */
INLINE void list_origins(const product_args *args, range y, range x, int pitch, int *origins) {
    ROLLED(int i = 0; i < y.count; i++) {
        ROLLED(int j = 0; j < x.count; j += LANES) {
            UNALIGNED(private, int16, origins + i * x.count + j) =
                i * args->y.stride * pitch + (j + LANE_NUMBERS) * args->x.stride;
        }
    }
    UNALIGNED(private, int16, origins + y.count * x.count) = 0;
}

/* Copies the channels that a vector's groups read, from the start of their first block on, for each
 * of `count` bases. Returns where each lane's group starts in that copy. */
INLINE int16 copy_channels(const product_args *args, global const void *x, int vector,
                           const int *bases, int count, real (*copies)[PATCH]) {
    const operand_args *input = &args->operands[OPERAND_X];
    int16 columns = min(vector * LANES + LANE_NUMBERS, (int16)(args->columns - 1));
    int16 starts = columns / args->multiplier * args->channels;
    int first = starts.s0 >> input->channel.shift << input->channel.shift,
        end = starts.sf + args->channels;
    ROLLED(int copy = 0; copy < COPIES && first + copy * LANES < end; copy++) {
        channel_vector read = channels_of(input, input->channel, first + copy * LANES, end);
        load_at_bases(OPERAND_X, x, bases, count, &read, copies[copy]);
    }
    return starts - first;
}

/* Makes the patch in which each lane has the copy's channel `from`. */
INLINE void shuffle_patch(real (*copies)[PATCH], int16 from, int count, real *patch) {
    ROLLED(int pixel = 0; pixel < count; pixel++) {
        real chosen = permuted(copies[0][pixel], from & (LANES - 1));
        patch[pixel] = COPIES == 1    ? chosen
                       : from < LANES ? chosen
                                      : permuted(copies[1][pixel], from & (LANES - 1));
    }
}

/* Splits one axis's strip off the work-item's number, and clips the strip to the output. */
INLINE range next_strip(int *item, const conv_axis_args *axis, const lattice_args *lattice) {
    range strip =
        output_range(axis, lattice, take_coordinate(item, lattice->spacing * lattice->strips), 1);
    strip.count = min(strip.count, divide_up(strip.size - strip.first, strip.step));
    return strip;
}

/* Work-items are numbered by their vector of channels (the fastest), x strip, y strip and plane.
 * `bases` is used in turn for the input, the origins in the patch, the
 * extra input and the output. */
OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const patch_args *restrict patches) {
    const product_args *args = &patches->product;
    const operand_args *input = &args->operands[OPERAND_X];
    int vector = take_coordinate(&item, divide_up(args->columns, LANES));
    range x = next_strip(&item, &args->x, &patches->x),
          y = next_strip(&item, &args->y, &patches->y);
    if (y.count <= 0 || x.count <= 0)
        return;
    plane at = plane_numbered(args, item);
    range input_y = input_range(&args->y, y), input_x = input_range(&args->x, x);
    int bases[PATCH + LANES];
    int pixels = input_y.count * input_x.count, channels = COPIES ? args->channels : 1;
    real patch[PATCH], copies[2][PATCH];
    summed sums[PATCH + ROWS];
    channel_vector read = channels_of(input, input->channel, vector * LANES, args->columns);
    summed bias = bias_of(args, data->bias, 0, vector);
    ROLLED(int tap_z = 0; tap_z < planes_of_taps(args); tap_z++) {
        list_inputs(args, at, tap_z, y, x, bases);
        int16 starts = 0;
        if (COPIES)
            starts = copy_channels(args, data->x, vector, bases, pixels, copies);
        else
            load_at_bases(OPERAND_X, data->x, bases, pixels, &read, patch);
        tap_list taps;
        list_taps(patches, data, vector, tap_z, input_x.count, &taps);
        list_origins(args, y, x, input_x.count, bases);
        ROLLED(int channel = 0; channel < channels; channel++) {
            if (COPIES)
                shuffle_patch(copies, starts + channel, pixels, patch);
            ROLLED(int row = 0; row < y.count * x.count; row += ROWS) {
                convolve(patch, bases + row, &taps, channel, channels, tap_z == 0 && channel == 0,
                         bias, sums + row);
            }
        }
    }

    if (HAS_EXTRA)
        list_box(&args->operands[OPERAND_EXTRA], at, y, x, bases);
    finish_sums(args, data, 0, vector, bases, y.count * x.count, sums);
    channel_vector written = output_columns(args, OPERAND_OUTPUT, 0, vector);
    list_box(&args->operands[OPERAND_OUTPUT], at, y, x, bases);
    finish_and_store(data->output, bases, y.count * x.count, &written,
                     padding_after(args, 0, vector), &args->numbers, sums, data->seen);
}

KERNEL gemm_cpu_depthwise(DECLARE_BUFFERS, patch_args args DECLARE_STATUS) {
    TAKE_RANGE(args.product);
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &args);
    REPORT_PEAKS(seen);
}
