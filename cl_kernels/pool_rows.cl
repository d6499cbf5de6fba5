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

INLINE number load_numbers(const pool_rows_plan *plan, global const void *input, int address) {
    loaded_lanes loaded = {(uint16)0};
    if (address <= plan->input_end - LANES)
        return decode(1, load_vector(1, input, address), &plan->numbers);
    ROLLED(int lane = 0; lane < plan->input_end - address; lane++) {
        loaded.lanes[lane] = load_one(1, input, address + lane);
    }
    return decode(1, loaded.vector, &plan->numbers);
}

/* Folds a run of each of the window's rows. It may write a vector past the run. */
INLINE void fold_run(const pool_rows_plan *plan, global const void *input, int address, int length,
                     window rows, NUMBER *line) {
    int row_stride = plan->views[1].stride[H], step = plan->rows.dilation;
    ROLLED(int index = 0; index < length; index += LANES) {
        number all = neutral();
        ROLLED(int row = rows.first; row < rows.end; row += step) {
            all = combine(all, load_numbers(plan, input, address + row * row_stride + index));
        }
        LINE_AT(index) = all;
    }
}

INLINE void fold_rows(const strip *part, global const void *input, window rows, NUMBER *line) {
    const pool_rows_plan *plan = part->plan;
    int column_stride = plan->views[1].stride[W], depth = plan->strip_channels;
    int columns_per_run = column_stride == depth ? part->end_column - part->first_column : 1;
    int start = part->input + offset_along(&plan->views[1], C, part->first_channel);
    ROLLED(int column = part->first_column; column < part->end_column; column += columns_per_run) {
        fold_run(plan, input, start + column * column_stride, columns_per_run * depth, rows,
                 line + (column - part->origin) * depth);
    }
}

#if CHANNEL_LANES
INLINE void store_channels(const strip *part, global void *output, int pixel, int first,
                           uint16 values) {
    const view_plan *view = &part->plan->views[0];
    int count = min(CHANNEL_LANES, part->channels - first), channel = part->first_channel + first;
    int address = pixel + offset_along(view, C, channel);
    result_lanes results = {values};
    if (!ADJACENT_LANES || count < CHANNEL_LANES)
        ROLLED(int lane = 0; lane < count; lane++) {
            store_one(output, pixel + offset_along(view, C, channel + lane), results.lanes[lane]);
        }
    else if (CHANNEL_LANES == 4)
        store_spans4(output, address, 4, 0, false, values.lo.lo);
    else if (CHANNEL_LANES == 8)
        store_spans8(output, address, 8, 0, false, values.lo);
    else
        store_vector(output, address, STREAMS, values);
}

INLINE void fold_columns(const strip *part, const NUMBER *line, int counted_rows,
                         global void *output, int row_address) {
    const pool_rows_plan *plan = part->plan;
    int depth = plan->strip_channels;
    ROLLED(int place = part->first_output; place < part->end_output; place++) {
        window columns = window_at(&plan->columns, place);
        ROLLED(int first = 0; first < part->channels; first += CHANNEL_LANES) {
            number all = neutral();
            ROLLED(int at = columns.first; at < columns.end; at += plan->columns.dilation) {
                all = combine(all, LINE_AT((at - part->origin) * depth + first));
            }
            real terms = (float)counted_rows * columns.counted;
            store_channels(part, output, row_address + place * plan->views[0].stride[W], first,
                           conclude(partial_of(all, 0), terms, &plan->numbers));
        }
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
    if (ADJACENT_LANES && count >= LANES)
        store_vector(output, address, false, values);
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

KERNEL pool_rows(global void *output, global const void *input, pool_rows_plan plan) {
    /* Whole vectors are read and written past the last column. */
    NUMBER line[LINE_LENGTH + 3 * LANES] __attribute__((aligned(64)));
    int first_row = get_global_id(0) % plan.row_strips * plan.strip_rows;
    int plane = get_global_id(0) / plan.row_strips;
    int end_row = min(first_row + plan.strip_rows, plan.rows.output_size);
    ROLLED(int row = first_row; row < end_row; row++) {
        window rows = window_at(&plan.rows, row);
        ROLLED(int column_strip = 0; column_strip < plan.column_strips; column_strip++) {
            strip part = strip_at(&plan, plane / plan.channel_strips, plane % plan.channel_strips,
                                  column_strip);
            int row_address = part.output + row * plan.views[0].stride[H];
            fold_rows(&part, input, rows, line);
            fold_columns(&part, line, rows.counted, output, row_address);
            store_padding(&part, output, row_address);
        }
    }
}
