/* One way to do step two of pool/cpu_rows.cl: fold_across_columns() folds a strip's lines into
 * outputs, one channel at a time, with 16 neighbouring output columns as a vector's lanes. A line
 * is the input rows of one output row, already folded (summed, or the largest taken), and a strip
 * is the outputs that are computed together: see cpu_lines.cl.
 *
 * Options:
 * COLUMN_STEP     the distance between neighbouring windows in a line if that is 1 or 2; else 0
 * ADJACENT_LANES  1 if neighbouring columns are neighbours in the output's memory
 * SHORT_TAPS      the window's width if it is at most 3 and not dilated; else 0
 * ADAPTIVE        defined for an adaptive pool whose windows differ */
#include "cl_kernels/pool/cpu_lines.cl"

/* The windows of 16 outputs, one in each lane. `start` may lie in the padding, so that the windows
 * stay evenly spaced. `counted` is the width that an average divides by, and `taps` is the longest
 * window's number of taps. */
typedef struct {
    int16 start, end, counted;
    int taps;
} windows;

/* The windows of the 16 output columns from `first` on. */
INLINE windows windows_from(const output_strip *strip, int first) {
    const window_args *axis = &strip->args->columns;
    windows columns = {(int16)0, (int16)0, (int16)0, 0};
#ifdef ADAPTIVE
    ROLLED(int lane = 0; lane < min(LANES, strip->end_output - first); lane++) {
        window one = window_at(axis, first + lane);
        columns.start = LANE_NUMBERS == lane ? one.first : columns.start;
        columns.end = LANE_NUMBERS == lane ? one.end : columns.end;
        columns.taps = max(columns.taps, one.counted);
    }
    columns.counted = columns.end - columns.start;
#else
    columns.start = (first + LANE_NUMBERS) * axis->stride - axis->padding;
    columns.end = columns.start + (axis->taps - 1) * dilation_of(axis) + 1;
    columns.counted =
        min(columns.end, (int16)axis->counted_end) - max(columns.start, (int16)axis->counted_first);
    columns.end = min(columns.end, (int16)axis->input_size);
    columns.taps = axis->taps;
#endif
    return columns;
}

/* Lane k gets line[index[k]]. With a COLUMN_STEP of 1 or 2 that takes one or two vector loads. */
INLINE number read_line(const NUMBER *line, int pitch, int16 index) {
#if COLUMN_STEP == 1
    return LINE_AT(index.s0);
#elif COLUMN_STEP == 2
    return (number)(LINE_AT(index.s0).even, LINE_AT(index.s0 + LANES).even);
#else
    index = clamp(index, (int16)0, (int16)(pitch - 1));
#define FOUR(four) line[four.s0], line[four.s1], line[four.s2], line[four.s3]
    return (number)(FOUR(index.lo.lo), FOUR(index.lo.hi), FOUR(index.hi.lo), FOUR(index.hi.hi));
#endif
}

INLINE void store_columns(global void *output, int address, int stride, int count, uint16 values) {
    result_lanes results = {values};
    if (ADJACENT_LANES)
        store_masked_vector(output, address, lanes_below(0, count), CONVERT(WORD, values));
    else
        ROLLED(int lane = 0; lane < min(count, LANES); lane++) {
            store_one(output, address + lane * stride, results.lanes[lane]);
        }
}

/* One tap, or position, of each of the 16 windows. Where it lies outside its window or the input,
 * the lane gets the neutral number. */
INLINE number tap_of(const output_strip *strip, const NUMBER *line, const windows *columns,
                     int tap) {
    const pool_rows_args *args = strip->args;
    int16 at = columns->start + tap * dilation_of(&args->columns);
    /* A COLUMN_STEP of 1 implies a single channel, which the compiler can then know. */
    int depth = COLUMN_STEP == 1 ? 1 : args->strip_channels;
    number values = read_line(line, args->line_pitch, (at - strip->origin) * depth);
    return as_uint16(at) < as_uint16(columns->end) ? values : neutral();
}

INLINE number fold_windows(const output_strip *strip, const NUMBER *line, const windows *columns) {
    number fold = tap_of(strip, line, columns, 0);
    UNROLLED(int tap = 1; tap < SHORT_TAPS; tap++) {
        fold = combine(fold, tap_of(strip, line, columns, tap));
    }
    ROLLED(int tap = 1; !SHORT_TAPS && tap < columns->taps; tap++) {
        fold = combine(fold, tap_of(strip, line, columns, tap));
    }
    return fold;
}

INLINE void fold_across_columns(const output_strip *strip, const NUMBER *lines,
                                global void *output) {
    const pool_rows_args *args = strip->args;
    const view_args *view = &args->views[0];
    ROLLED(int first = strip->first_output; first < strip->end_output; first += LANES) {
        windows columns = windows_from(strip, first);
        ROLLED(int channel = 0; channel < strip->channels; channel++) {
            int offset =
                offset_along(view, C, strip->first_channel + channel) + first * view->stride[W];
            EACH_LINE(index) {
                number fold =
                    fold_windows(strip, lines + index * args->line_pitch + channel, &columns);
                real terms = counted_rows(strip, index) * convert_float16(columns.counted);
                store_columns(output, output_row(strip, index) + offset, view->stride[W],
                              strip->end_output - first,
                              conclude(partial_of(fold, 0), terms, &args->numbers));
            }
        }
    }
}
