/* conv2d with one input channel in each group, the `depthwise` variant. A work-item takes 16
 * channels of a box of outputs, ROWS pixels at a time. */
#include "cl_kernels/patch.cl"

#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)

typedef struct {
    int count;
    int offsets[CHUNK]; /* in the patch */
    real weights[CHUNK];
} tap_list;

INLINE void list_taps(const patch_plan *patches, const buffers *data, int vector, int pitch,
                      tap_list *taps) {
    const product_plan *plan = &patches->product;
    int y_step = plan->y.dilation / patches->y.spacing * pitch;
    int x_step = plan->x.dilation / patches->x.spacing;
    taps->count = 0;
    ROLLED(int i = 0; i < plan->y.taps; i++) {
        ROLLED(int j = 0; j < plan->x.taps; j++) {
            taps->offsets[taps->count++] = (i * y_step + j * x_step) * LANES;
        }
    }
    problem own = problem_numbered(plan, 0);
#if IS_PACKED
    int address = packed_address(plan, &own, vector, 0);
    ROLLED(int tap = 0; tap < taps->count; tap++) {
        taps->weights[tap] = packed_weights(plan, data->packed, address + tap * LANES);
    }
#else
    gather_weights(plan, &own, data->weights, vector, 0, taps->count, taps->weights);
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
INLINE void list_origins(const product_plan *plan, line y, line x, int pitch, int *origins) {
    ROLLED(int i = 0; i < y.count; i++) {
        ROLLED(int j = 0; j < x.count; j += LANES) {
            UNALIGNED(private, int16, origins + i * x.count + j) =
                i * plan->y.stride * pitch + (j + LANE_NUMBERS) * plan->x.stride;
        }
    }
    UNALIGNED(private, int16, origins + y.count * x.count) = 0;
}

INLINE line next_strip(int *item, const sweep_plan *sweep, const lattice_plan *lattice) {
    line strip =
        output_line(sweep, lattice, next_digit(item, lattice->spacing * lattice->strips), 1);
    strip.count = min(strip.count, divide_up(strip.size - strip.first, strip.step));
    return strip;
}

OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const patch_plan *restrict patches) {
    const product_plan *plan = &patches->product;
    const operand_plan *input = &plan->operands[OPERAND_X];
    int vector = next_digit(&item, divide_up(plan->columns, LANES));
    line x = next_strip(&item, &plan->x, &patches->x), y = next_strip(&item, &plan->y, &patches->y);
    if (y.count <= 0 || x.count <= 0)
        return;
    line input_y = input_line(&plan->y, y), input_x = input_line(&plan->x, x);
    int places[PATCH + LANES];
    real patch[PATCH];
    summed sums[PATCH + ROWS];
    channels read =
        channels_of(input, input->channel, vector * LANES, plan->columns, plan->multiplier);
    list_box(input, item, input_y, input_x, places);
    load_places(OPERAND_X, data->x, places, input_y.count * input_x.count, &read, patch);

    tap_list taps;
    list_taps(patches, data, vector, input_x.count, &taps);
    list_origins(plan, y, x, input_x.count, places);
    summed bias = bias_of(plan, data->bias, 0, vector);
    ROLLED(int row = 0; row < y.count * x.count; row += ROWS) {
        convolve(patch, places + row, &taps, bias, sums + row);
    }

    if (HAS_EXTRA)
        list_box(&plan->operands[OPERAND_EXTRA], item, y, x, places);
    finish_sums(plan, data->bias, data->extra, 0, vector, places, y.count * x.count, sums,
                data->seen);
    channels written = output_columns(plan, 0, 0, vector);
    list_box(&plan->operands[0], item, y, x, places);
    finish_places(data->output, places, y.count * x.count, &written, padding_after(plan, 0, vector),
                  &plan->numbers, sums, data->seen);
}

KERNEL depthwise(DECLARE_BUFFERS, patch_plan plan DECLARE_STATUS) {
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &plan);
    REPORT_PEAKS(seen);
}
