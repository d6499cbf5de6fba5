/* Depthwise convolution on a CPU, the `depthwise` variant. Each input channel is a group of its
 * own, and makes `multiplier` output channels. For output channel n at the pixel (y, x):
 *
 *     output[n, y, x] = bias[n] + the sum over taps (i, j) of
 *         weights[n, i, j] * input[n / multiplier, y * stride + i * dilation - padding,
 *                                                  x * stride + j * dilation - padding]
 *
 * A work-item computes 16 output channels of a box of pixels. It copies the box's inputs into a
 * patch, which is a private array with a vector of channels for each pixel and zeros for the
 * padding. It then convolves ROWS pixels at a time in registers, and stores the box. The box's side
 * along each axis is called a strip (gemm/cpu_patch.cl). In a 3-D convolution the box lies in one
 * plane, and adds up a patch for each plane of the window.
 *
 * Options, besides those of gemm/cpu_terms.cl:
 * PATCH        the most pixels in a patch
 * IS_PACKED    the kernel takes packed weights
 * REQUANTIZES  the operands are quantized, and the sums are integers */
#include "cl_kernels/gemm/cpu_patch.cl"

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)

typedef struct {
    int count;
    int offsets[CHUNK]; /* in floats, from an output's first tap in the patch */
    real weights[CHUNK];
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
#if IS_PACKED
    int address = packed_address(args, &sub, vector, tap_z * taps->count);
    ROLLED(int tap = 0; tap < taps->count; tap++) {
        taps->weights[tap] = packed_weights(args, data->packed, address + tap * LANES);
    }
#else
    gather_weights(args, &sub, data->weights, vector, tap_z * taps->count, taps->count,
                   taps->weights);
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

/* Adds the taps to the sums of ROWS pixels, or to the bias if they are the first. `origins` says
 * where each one's first tap lies in the patch. */
INLINE void convolve(const real *patch, const int *origins, const tap_list *taps, bool are_first,
                     summed bias, summed *sums) {
    const float *rows[ROWS];
    real products[ROWS];
    EACH_ROW(row) {
        rows[row] = (const float *)(patch + origins[row]);
        products[row] = REQUANTIZES ? 0 : as_float16(are_first ? bias : sums[row]);
    }
    ROLLED(int tap = 0; tap < taps->count; tap++) {
        EACH_ROW(row) {
            products[row] += *(const real *)(rows[row] + taps->offsets[tap]) * taps->weights[tap];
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
    real patch[PATCH];
    summed sums[PATCH + ROWS];
    channel_vector read =
        channels_of(input, input->channel, vector * LANES, args->columns, args->multiplier);
    summed bias = bias_of(args, data->bias, 0, vector);
    ROLLED(int tap_z = 0; tap_z < planes_of_taps(args); tap_z++) {
        list_inputs(args, at, tap_z, y, x, bases);
        load_at_bases(OPERAND_X, data->x, bases, input_y.count * input_x.count, &read, patch);
        tap_list taps;
        list_taps(patches, data, vector, tap_z, input_x.count, &taps);
        list_origins(args, y, x, input_x.count, bases);
        ROLLED(int row = 0; row < y.count * x.count; row += ROWS) {
            convolve(patch, bases + row, &taps, tap_z == 0, bias, sums + row);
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
