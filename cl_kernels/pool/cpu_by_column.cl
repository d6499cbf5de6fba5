/* Folds lines across, for 16 outputs at once. Their windows lie COLUMN_STEP apart in the line; it
 * is 0 if that is neither 1 nor 2. */
#include "cl_kernels/pool/cpu_lines.cl"

/* The windows of 16 outputs. They start before the padding is cut off, so that they stay evenly
 * spaced, and `taps` is the longest one's length. */
typedef struct {
    int16 start, end, counted;
    int taps;
} windows;

INLINE windows windows_from(const strip *part, int first) {
    const window_args *axis = &part->args->columns;
    windows all = {(int16)0, (int16)0, (int16)0, 0};
#ifdef ADAPTIVE
    ROLLED(int lane = 0; lane < min(LANES, part->end_output - first); lane++) {
        window one = window_at(axis, first + lane);
        all.start = LANE_NUMBERS == lane ? one.first : all.start;
        all.end = LANE_NUMBERS == lane ? one.end : all.end;
        all.taps = max(all.taps, one.counted);
    }
    all.counted = all.end - all.start;
#else
    all.start = (first + LANE_NUMBERS) * axis->stride - axis->padding;
    all.end = all.start + (axis->taps - 1) * dilation_of(axis) + 1;
    all.counted =
        min(all.end, (int16)axis->counted_end) - max(all.start, (int16)axis->counted_first);
    all.end = min(all.end, (int16)axis->input_size);
    all.taps = axis->taps;
#endif
    return all;
}

INLINE number read_line(const NUMBER *line, int pitch, int16 index) {
#if COLUMN_STEP == 1
    return LINE_AT(index.s0);
#elif COLUMN_STEP == 2
    return (number)(LINE_AT(index.s0).even, LINE_AT(index.s0 + LANES).even);
#else
    index = clamp(index, (int16)0, (int16)(pitch - 1));
#define FOUR(part) line[part.s0], line[part.s1], line[part.s2], line[part.s3]
    return (number)(FOUR(index.lo.lo), FOUR(index.lo.hi), FOUR(index.hi.lo), FOUR(index.hi.hi));
#endif
}

INLINE void store_columns(global void *output, int address, int stride, int count, uint16 values) {
    result_lanes results = {values};
    if (ADJACENT_LANES)
        store_some(output, address, lanes_below(0, count), CONVERT(WORD, values));
    else
        ROLLED(int lane = 0; lane < min(count, LANES); lane++) {
            store_one(output, address + lane * stride, results.lanes[lane]);
        }
}

INLINE number tap_of(const strip *part, const NUMBER *line, const windows *columns, int tap) {
    const pool_rows_args *args = part->args;
    int16 at = columns->start + tap * dilation_of(&args->columns);
    int depth = COLUMN_STEP == 1 ? 1 : args->strip_channels;
    number values = read_line(line, args->line_pitch, (at - part->origin) * depth);
    return as_uint16(at) < as_uint16(columns->end) ? values : neutral();
}

INLINE number fold_windows(const strip *part, const NUMBER *line, const windows *columns) {
    number all = tap_of(part, line, columns, 0);
    UNROLLED(int tap = 1; tap < SHORT_TAPS; tap++) {
        all = combine(all, tap_of(part, line, columns, tap));
    }
    ROLLED(int tap = 1; !SHORT_TAPS && tap < columns->taps; tap++) {
        all = combine(all, tap_of(part, line, columns, tap));
    }
    return all;
}

INLINE void fold_across_columns(const strip *part, const NUMBER *lines, global void *output) {
    const pool_rows_args *args = part->args;
    const view_args *view = &args->views[0];
    ROLLED(int first = part->first_output; first < part->end_output; first += LANES) {
        windows columns = windows_from(part, first);
        ROLLED(int channel = 0; channel < part->channels; channel++) {
            int offset =
                offset_along(view, C, part->first_channel + channel) + first * view->stride[W];
            EACH_LINE(index) {
                number all =
                    fold_windows(part, lines + index * args->line_pitch + channel, &columns);
                real terms = counted_rows(part, index) * convert_float16(columns.counted);
                store_columns(output, output_row(part, index) + offset, view->stride[W],
                              part->end_output - first,
                              conclude(partial_of(all, 0), terms, &args->numbers));
            }
        }
    }
}
