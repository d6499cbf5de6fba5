/* conv2d with one input channel in each group, the `depthwise` variant. A work-item takes 16
 * channels of a box of outputs, ROWS pixels at a time. */
#include "cl_kernels/gemm/cpu_patch.cl"

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)

typedef struct {
    int count;
    int offsets[CHUNK]; /* in the patch */
    real weights[CHUNK];
} tap_list;

INLINE void list_taps(const patch_args *patches, const buffers *data, int vector, int pitch,
                      tap_list *taps) {
    const product_args *args = &patches->product;
    int y_step = args->y.dilation / patches->y.spacing * pitch;
    int x_step = args->x.dilation / patches->x.spacing;
    taps->count = 0;
    ROLLED(int i = 0; i < args->y.taps; i++) {
        ROLLED(int j = 0; j < args->x.taps; j++) {
            taps->offsets[taps->count++] = (i * y_step + j * x_step) * LANES;
        }
    }
    subproblem own = subproblem_numbered(args, 0);
#if IS_PACKED
    int address = packed_address(args, &own, vector, 0);
    ROLLED(int tap = 0; tap < taps->count; tap++) {
        taps->weights[tap] = packed_weights(args, data->packed, address + tap * LANES);
    }
#else
    gather_weights(args, &own, data->weights, vector, 0, taps->count, taps->weights);
#endif
}

/* A float holds the exact sum of CHUNK quantized terms. */
INLINE summed to_summed(real products) {
#if REQUANTIZES
    return as_uint16(convert_int16(products));
#else
    return products;
#endif
}

/* `origins` says where each output's first tap lies in the patch. */
INLINE void convolve(const real *patch, const int *origins, const tap_list *taps, summed bias,
                     summed *sums) {
    const float *rows[ROWS];
    real products[ROWS];
    EACH_ROW(row) {
        rows[row] = (const float *)(patch + origins[row]);
        products[row] = REQUANTIZES ? 0 : as_float16(bias);
    }
    ROLLED(int tap = 0; tap < taps->count; tap++) {
        EACH_ROW(row) {
            products[row] += *(const real *)(rows[row] + taps->offsets[tap]) * taps->weights[tap];
        }
    }
    EACH_ROW(row) {
        sums[row] = to_summed(products[row]) + (REQUANTIZES ? bias : 0);
    }
}

/* The last tile's spare rows start at 0. */
INLINE void list_origins(const product_args *args, line y, line x, int pitch, int *origins) {
    ROLLED(int i = 0; i < y.count; i++) {
        ROLLED(int j = 0; j < x.count; j += LANES) {
            UNALIGNED(private, int16, origins + i * x.count + j) =
                i * args->y.stride * pitch + (j + LANE_NUMBERS) * args->x.stride;
        }
    }
    UNALIGNED(private, int16, origins + y.count * x.count) = 0;
}

INLINE line next_strip(int *item, const sweep_args *sweep, const lattice_args *lattice) {
    line strip =
        output_line(sweep, lattice, take_coordinate(item, lattice->spacing * lattice->strips), 1);
    strip.count = min(strip.count, divide_up(strip.size - strip.first, strip.step));
    return strip;
}

OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const patch_args *restrict patches) {
    const product_args *args = &patches->product;
    const operand_args *input = &args->operands[OPERAND_X];
    int vector = take_coordinate(&item, divide_up(args->columns, LANES));
    line x = next_strip(&item, &args->x, &patches->x), y = next_strip(&item, &args->y, &patches->y);
    if (y.count <= 0 || x.count <= 0)
        return;
    line input_y = input_line(&args->y, y), input_x = input_line(&args->x, x);
    int places[PATCH + LANES];
    real patch[PATCH];
    summed sums[PATCH + ROWS];
    channels read =
        channels_of(input, input->channel, vector * LANES, args->columns, args->multiplier);
    list_box(input, item, input_y, input_x, places);
    load_places(OPERAND_X, data->x, places, input_y.count * input_x.count, &read, patch);

    tap_list taps;
    list_taps(patches, data, vector, input_x.count, &taps);
    list_origins(args, y, x, input_x.count, places);
    summed bias = bias_of(args, data->bias, 0, vector);
    ROLLED(int row = 0; row < y.count * x.count; row += ROWS) {
        convolve(patch, places + row, &taps, bias, sums + row);
    }

    if (HAS_EXTRA)
        list_box(&args->operands[OPERAND_EXTRA], item, y, x, places);
    finish_sums(args, data->bias, data->extra, 0, vector, places, y.count * x.count, sums,
                data->seen);
    channels written = output_columns(args, 0, 0, vector);
    list_box(&args->operands[0], item, y, x, places);
    finish_places(data->output, places, y.count * x.count, &written, padding_after(args, 0, vector),
                  &args->numbers, sums, data->seen);
}

KERNEL gemm_cpu_depthwise(DECLARE_BUFFERS, patch_args args DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &args);
    REPORT_PEAKS(seen);
}
