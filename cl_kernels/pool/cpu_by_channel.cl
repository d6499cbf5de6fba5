/* One way to do step two of pool/cpu_rows.cl: fold_across_channels() folds a strip's lines
 * into outputs, one pixel at a time, with channels as a vector's lanes. A line is the input rows of
 * one output row, already folded (summed, or the largest taken), and a strip is the outputs that
 * are computed together: see cpu_lines.cl.
 *
 * Options:
 * CHANNEL_LANES   how many channels are folded at once: 4, 8 or 16
 * ADJACENT_LANES  1 if those channels are neighbours in the output
 * SHORT_TAPS      the window's width if it is at most 3 and not dilated; else 0
 * STREAMS         1 if vectors of 16 channels are stored past the cache */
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

/* Stores the channels one by one, where they are not neighbours in the output or do not fill a
 * vector. */
INLINE void scatter_channels(const output_strip *strip, global void *output, int pixel, int first,
                             uint16 values) {
    result_lanes results = {values};
    ROLLED(int lane = 0; lane < min(CHANNEL_LANES, strip->channels - first); lane++) {
        int offset = offset_along(&strip->args->views[0], C, strip->first_channel + first + lane);
        store_one(output, pixel + offset, results.lanes[lane]);
    }
}

/* Folds one window of a line, for one vector of channels. `taps` is SHORT_TAPS for a short window
 * that lies wholly inside the input, which unrolls the loop. Otherwise it is 0, and the window is
 * `length` numbers long. */
INLINE uint16 fold_taps(const NUMBER *line, int length, int step, int taps, real terms,
                        const numbers_args *numbers) {
    number fold = taps ? LINE_AT(0) : neutral();
    UNROLLED(int tap = 1; tap < taps; tap++) {
        fold = combine(fold, LINE_AT(tap * step));
    }
    ROLLED(int index = 0; !taps && index < length; index += step) {
        fold = combine(fold, LINE_AT(index));
    }
    return conclude(partial_of(fold, 0), terms, numbers);
}

/* Computes and stores all the strip's channels of one output pixel. `terms` is what an average
 * divides by, and `pixel` is the output's address without the channel. */
INLINE void fold_pixel(const output_strip *strip, const NUMBER *line, window columns, int taps,
                       real terms, global void *output, int pixel) {
    const pool_rows_args *args = strip->args;
    int depth = args->strip_channels, step = dilation_of(&args->columns) * depth, first = 0;
    int length = (columns.end - columns.first) * depth;
    int address = pixel + offset_along(&args->views[0], C, strip->first_channel);
    line += (columns.first - strip->origin) * depth;
    ROLLED(; ADJACENT_LANES && first + CHANNEL_LANES <= strip->channels; first += CHANNEL_LANES) {
        store_channels(output, address,
                       fold_taps(line + first, length, step, taps, terms, &args->numbers));
        /* Only 16 lanes get a second turn: with 4 or 8, the strip has no more channels than
         * that. */
        address += offset_along(&args->views[0], C, LANES);
    }
    ROLLED(; first < strip->channels; first += CHANNEL_LANES) {
        scatter_channels(strip, output, pixel, first,
                         fold_taps(line + first, length, step, taps, terms, &args->numbers));
    }
}

INLINE void fold_across_channels(const output_strip *strip, const NUMBER *lines,
                                 global void *output) {
    const pool_rows_args *args = strip->args;
    EACH_LINE(index) {
        const NUMBER *line = lines + index * args->line_pitch;
        float rows = counted_rows(strip, index);
        ROLLED(int column = strip->first_output; column < strip->end_output; column++) {
            window columns = window_at(&args->columns, column);
            int pixel = output_row(strip, index) + column * args->views[0].stride[W];
            if (SHORT_TAPS && columns.end - columns.first == SHORT_TAPS)
                fold_pixel(strip, line, columns, SHORT_TAPS, rows * columns.counted, output, pixel);
            else
                fold_pixel(strip, line, columns, 0, rows * columns.counted, output, pixel);
        }
    }
}
