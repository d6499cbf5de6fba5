/* Pools, the `rows` variant. A window's rows are first folded into one line, which reads the input
 * in long runs, and the line is then folded across. It holds each column's channels side by side.
 *
 * If CHANNEL_LANES is set, the second fold's lanes are so many channels. Otherwise they are 16
 * outputs, whose windows lie COLUMN_STEP apart in the line (0 if that is neither 1 nor 2). */
#include "cl_kernels/vectors.cl"

#include "cl_kernels/reducers.cl"
#include "cl_kernels/window.cl"

#define RANK 4
#include "layouts/accessors.cl"

enum { N, C, H, W };

typedef struct {
    const pool_rows_plan *plan;
    int input, output; /* the addresses of its image */
    int first_channel, channels;
    int first_output, end_output; /* columns */
    int origin;                   /* the input's column at the line's start; it may be padding */
    int first_column, end_column; /* that the input has */
} strip;

#define LINE_AT(index) UNALIGNED(private, VECTOR(NUMBER), line + (index))

/* Some rows of a run of the input. The first batch of a window's rows starts the line afresh. */
typedef struct {
    int address, row_step, rows;
    bool is_first;
} batch;

INLINE void fold_vector(const pool_rows_plan *plan, global const void *input, batch some, int index,
                        int16 wanted, bool is_whole, NUMBER *line) {
    number all = LINE_AT(index);
    UNROLLED(int row = 0; row < some.rows; row++) {
        int address = some.address + row * some.row_step + index;
        PREFETCH((global const uchar *)input + ((long)address + plan->ahead) * bytes_of(1));
        words loaded =
            is_whole ? load_vector(1, input, address) : load_some(1, input, address, wanted);
        number values = decode(1, CONVERT(uint, loaded), &plan->numbers);
        all = some.is_first && row == 0 ? values : combine(all, values);
    }
    LINE_AT(index) = all;
}

/* It may write a vector past the run. */
INLINE void fold_batch(const pool_rows_plan *plan, global const void *input, batch some, int length,
                       NUMBER *line) {
    int index = 0;
    ROLLED(; index + 4 * LANES <= length; index += 4 * LANES) {
        UNROLLED(int offset = 0; offset < 4 * LANES; offset += LANES) {
            fold_vector(plan, input, some, index + offset, -1, true, line);
        }
    }
    ROLLED(; index + LANES <= length; index += LANES) {
        fold_vector(plan, input, some, index, -1, true, line);
    }
    if (index < length)
        fold_vector(plan, input, some, index, lanes_below(index, length), false, line);
}

/* A low window's rows are folded in registers. A tall one is read a row at a time, in the order
 * of memory, which a processor fetches fastest. */
INLINE void fold_run(const pool_rows_plan *plan, global const void *input, int address, int rows,
                     int length, NUMBER *line) {
    int step = plan->views[1].stride[H] * plan->rows.dilation;
    if (rows == 2) {
        fold_batch(plan, input, (batch){address, step, 2, true}, length, line);
    } else if (rows == 3) {
        fold_batch(plan, input, (batch){address, step, 3, true}, length, line);
    } else {
        fold_batch(plan, input, (batch){address, step, 1, true}, length, line);
        ROLLED(int row = 1; row < rows; row++) {
            fold_batch(plan, input, (batch){address + row * step, step, 1, false}, length, line);
        }
    }
}

INLINE void fold_rows(const strip *part, global const void *input, window rows, NUMBER *line) {
    const pool_rows_plan *plan = part->plan;
    const view_plan *view = &plan->views[1];
    int depth = plan->strip_channels, count = (rows.end - rows.first - 1) / plan->rows.dilation + 1;
    int columns =
        view->stride[W] == depth ? part->end_column - part->first_column : 1; /* a run's */
    int start =
        part->input + offset_along(view, C, part->first_channel) + rows.first * view->stride[H];
    ROLLED(int column = part->first_column; column < part->end_column; column += columns) {
        fold_run(plan, input, start + column * view->stride[W], count,
                 (columns - 1) * depth + part->channels, line + (column - part->origin) * depth);
    }
}

#if CHANNEL_LANES
INLINE void store_channels(global void *output, int address, uint16 values) {
    words stored = CONVERT(WORD, values);
    if (CHANNEL_LANES == 4)
        store_spans4(output, address, 4, 0, false, stored.lo.lo);
    else if (CHANNEL_LANES == 8)
        store_spans8(output, address, 8, 0, false, stored.lo);
    else
        store_vector(output, address, STREAMS, stored);
}

INLINE void scatter_channels(const strip *part, global void *output, int pixel, int first,
                             uint16 values) {
    result_lanes results = {values};
    ROLLED(int lane = 0; lane < min(CHANNEL_LANES, part->channels - first); lane++) {
        int offset = offset_along(&part->plan->views[0], C, part->first_channel + first + lane);
        store_one(output, pixel + offset, results.lanes[lane]);
    }
}

/* `taps` is a constant where the window is whole and short, and else 0. */
INLINE uint16 fold_taps(const NUMBER *line, int length, int step, int taps, real terms,
                        const numbers_plan *numbers) {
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
    const pool_rows_plan *plan = part->plan;
    int depth = plan->strip_channels, step = plan->columns.dilation * depth, first = 0;
    int length = (columns.end - columns.first) * depth;
    int address = pixel + offset_along(&plan->views[0], C, part->first_channel);
    line += (columns.first - part->origin) * depth;
    ROLLED(; ADJACENT_LANES && first + CHANNEL_LANES <= part->channels; first += CHANNEL_LANES) {
        store_channels(output, address,
                       fold_taps(line + first, length, step, taps, terms, &plan->numbers));
        address += offset_along(&plan->views[0], C, LANES);
    }
    ROLLED(; first < part->channels; first += CHANNEL_LANES) {
        scatter_channels(part, output, pixel, first,
                         fold_taps(line + first, length, step, taps, terms, &plan->numbers));
    }
}

INLINE void fold_columns(const strip *part, const NUMBER *line, int counted_rows,
                         global void *output, int row_address) {
    const pool_rows_plan *plan = part->plan;
    ROLLED(int place = part->first_output; place < part->end_output; place++) {
        window columns = window_at(&plan->columns, place);
        real terms = (float)counted_rows * columns.counted;
        int pixel = row_address + place * plan->views[0].stride[W];
        if (SHORT_TAPS && columns.end - columns.first == SHORT_TAPS)
            fold_pixel(part, line, columns, SHORT_TAPS, terms, output, pixel);
        else
            fold_pixel(part, line, columns, 0, terms, output, pixel);
    }
}

#else
/* The windows of 16 outputs. They start before the padding is cut off, so that they stay evenly
 * spaced, and `taps` is the longest one's length. */
typedef struct {
    int16 start, end, counted;
    int taps;
} windows;

INLINE windows windows_from(const strip *part, int first) {
    const window_plan *axis = &part->plan->columns;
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
    all.end = all.start + (axis->taps - 1) * axis->dilation + 1;
    all.counted = min(all.end, axis->counted_end) - max(all.start, axis->counted_first);
    all.end = min(all.end, axis->input_size);
    all.taps = axis->taps;
#endif
    return all;
}

INLINE number read_line(const NUMBER *line, int16 index) {
#if COLUMN_STEP == 1
    return LINE_AT(index.s0);
#elif COLUMN_STEP == 2
    return (number)(LINE_AT(index.s0).even, LINE_AT(index.s0 + LANES).even);
#else
    index = clamp(index, 0, LINE_LENGTH - 1);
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

INLINE void fold_columns(const strip *part, const NUMBER *line, int counted_rows,
                         global void *output, int row_address) {
    const pool_rows_plan *plan = part->plan;
    const view_plan *view = &plan->views[0];
    ROLLED(int first = part->first_output; first < part->end_output; first += LANES) {
        windows columns = windows_from(part, first);
        real terms = (float)counted_rows * convert_float16(columns.counted);
        ROLLED(int channel = 0; channel < part->channels; channel++) {
            number all = neutral();
            ROLLED(int tap = 0; tap < columns.taps; tap++) {
                int16 at = columns.start + tap * plan->columns.dilation;
                number values =
                    read_line(line, (at - part->origin) * plan->strip_channels + channel);
                all = combine(all, at >= 0 && at < columns.end ? values : neutral());
            }
            int plane = row_address + offset_along(view, C, part->first_channel + channel);
            store_columns(output, plane + first * view->stride[W], view->stride[W],
                          part->end_output - first,
                          conclude(partial_of(all, 0), terms, &plan->numbers));
        }
    }
}
#endif

/* The strip that has the last channel also has the lanes that pad its block. */
INLINE void store_padding(const strip *part, global void *output, int row_address) {
    const pool_rows_plan *plan = part->plan;
    if (part->first_channel + part->channels < plan->channels)
        return;
    ROLLED(int channel = plan->channels; channel < plan->padded_channels; channel++) {
        int plane = row_address + offset_along(&plan->views[0], C, channel);
        ROLLED(int place = part->first_output; place < part->end_output; place++) {
            store_one(output, plane + place * plan->views[0].stride[W], 0);
        }
    }
}

INLINE strip strip_at(const pool_rows_plan *plan, int image, int channel_strip, int column_strip) {
    strip part = {plan};
    part.input = plan->views[1].offset + image * plan->views[1].stride[N];
    part.output = plan->views[0].offset + image * plan->views[0].stride[N];
    part.first_channel = channel_strip * plan->strip_channels;
    part.channels = min(plan->strip_channels, plan->channels - part.first_channel);
    part.first_output = column_strip * plan->strip_columns;
    part.end_output = min(part.first_output + plan->strip_columns, plan->columns.output_size);
    part.origin = window_start(&plan->columns, part.first_output);
    part.first_column = max(part.origin, 0);
    part.end_column = window_at(&plan->columns, part.end_output - 1).end;
    return part;
}

OUT_OF_LINE void pool_strips(int item, global void *output, global const void *input,
                             const pool_rows_plan *restrict plan) {
    /* Whole vectors are read and written past the last column. */
    NUMBER line[LINE_LENGTH + 3 * LANES] __attribute__((aligned(64)));
    int first_row = item % plan->row_strips * plan->strip_rows;
    int plane = item / plan->row_strips;
    int end_row = min(first_row + plan->strip_rows, plan->rows.output_size);
    ROLLED(int row = first_row; row < end_row; row++) {
        window rows = window_at(&plan->rows, row);
        ROLLED(int column_strip = 0; column_strip < plan->column_strips; column_strip++) {
            strip part = strip_at(plan, plane / plan->channel_strips, plane % plan->channel_strips,
                                  column_strip);
            int row_address = part.output + row * plan->views[0].stride[H];
            fold_rows(&part, input, rows, line);
            fold_columns(&part, line, rows.counted, output, row_address);
            store_padding(&part, output, row_address);
        }
    }
}

KERNEL pool_rows(global void *output, global const void *input, pool_rows_plan plan) {
    pool_strips(get_global_id(0), output, input, &plan);
}
