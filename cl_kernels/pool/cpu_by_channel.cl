/* Folds lines across, for one pixel at a time and CHANNEL_LANES channels at once. */
#include "cl_kernels/pool/cpu_lines.cl"

INLINE void store_channels(global void *output, int address, uint16 values) {
    words stored = CONVERT(WORD, values);
    if (CHANNEL_LANES == 4)
        store_spans4(output, address, 4, 0, stored.lo.lo);
    else if (CHANNEL_LANES == 8)
        store_spans8(output, address, 8, 0, stored.lo);
    else
        store_vector(output, address, STREAMS, stored);
}

INLINE void scatter_channels(const strip *part, global void *output, int pixel, int first,
                             uint16 values) {
    result_lanes results = {values};
    ROLLED(int lane = 0; lane < min(CHANNEL_LANES, part->channels - first); lane++) {
        int offset = offset_along(&part->args->views[0], C, part->first_channel + first + lane);
        store_one(output, pixel + offset, results.lanes[lane]);
    }
}

/* `taps` is a constant where the window is whole and short, and else 0. */
INLINE uint16 fold_taps(const NUMBER *line, int length, int step, int taps, real terms,
                        const numbers_args *numbers) {
    number all = taps ? LINE_AT(0) : neutral();
    UNROLLED(int tap = 1; tap < taps; tap++) {
        all = combine(all, LINE_AT(tap * step));
    }
    ROLLED(int index = 0; !taps && index < length; index += step) {
        all = combine(all, LINE_AT(index));
    }
    return conclude(partial_of(all, 0), terms, numbers);
}

INLINE void fold_pixel(const strip *part, const NUMBER *line, window columns, int taps, real terms,
                       global void *output, int pixel) {
    const pool_rows_args *args = part->args;
    int depth = args->strip_channels, step = dilation_of(&args->columns) * depth, first = 0;
    int length = (columns.end - columns.first) * depth;
    int address = pixel + offset_along(&args->views[0], C, part->first_channel);
    line += (columns.first - part->origin) * depth;
    ROLLED(; ADJACENT_LANES && first + CHANNEL_LANES <= part->channels; first += CHANNEL_LANES) {
        store_channels(output, address,
                       fold_taps(line + first, length, step, taps, terms, &args->numbers));
        address += offset_along(&args->views[0], C, LANES);
    }
    ROLLED(; first < part->channels; first += CHANNEL_LANES) {
        scatter_channels(part, output, pixel, first,
                         fold_taps(line + first, length, step, taps, terms, &args->numbers));
    }
}

INLINE void fold_across_channels(const strip *part, const NUMBER *lines, global void *output) {
    const pool_rows_args *args = part->args;
    EACH_LINE(index) {
        const NUMBER *line = lines + index * args->line_pitch;
        float rows = counted_rows(part, index);
        ROLLED(int place = part->first_output; place < part->end_output; place++) {
            window columns = window_at(&args->columns, place);
            int pixel = output_row(part, index) + place * args->views[0].stride[W];
            if (SHORT_TAPS && columns.end - columns.first == SHORT_TAPS)
                fold_pixel(part, line, columns, SHORT_TAPS, rows * columns.counted, output, pixel);
            else
                fold_pixel(part, line, columns, 0, rows * columns.counted, output, pixel);
        }
    }
}
