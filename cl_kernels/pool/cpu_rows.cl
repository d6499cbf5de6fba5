/* Pools on a processor: the `rows` variant. y[n, c, i, j] is the average or the largest value of
 * x[n, c, rows, columns], over the rows of window i and the columns of window j.
 *
 * A work-item takes some output rows of one plane, which is a few channels of one batch item, at
 * one depth if the pool is 3-D. It computes them a strip at a time: as many rows and columns as its
 * private memory has room for. To fold is to take the sum or the largest, and there are two steps.
 * First it folds down: the input rows of each output row become one line in private memory
 * (cpu_lines.cl). Then it folds across: the columns of each window in a line become one output.
 * That reads the input in long runs, and the second step does not depend on the window's height.
 * There are three ways to fold across, by what a vector's lanes are: channels (cpu_by_channel.cl),
 * the elements of one wide window (cpu_by_window.cl), or neighbouring outputs (cpu_by_column.cl).
 *
 * Options: those of cpu/vectors.cl and common/pool_window.cl, REDUCE_mean or REDUCE_amax, and
 * LINES_LENGTH    the room for a strip's lines, in numbers
 * CHANNEL_LANES   4, 8 or 16: fold across that many channels at once; 0 if fewer than 4 lie side by
 *                 side in the input
 * WINDOW_LANES    1: fold across by window. If this and CHANNEL_LANES are 0, it is by column
 * COLUMN_STEP     by column, the distance between neighbouring windows in a line if that is 1 or 2,
 *                 and else 0
 * SHORT_TAPS      the window's width if it is at most 3 and not dilated, for unrolling; else 0
 * ADJACENT_LANES  1 if a vector's lanes are neighbours in the output, so that one store serves
 * STREAMS         1 if vectors of 16 channels are stored past the cache */
#include "cl_kernels/pool/cpu_by_channel.cl"
#include "cl_kernels/pool/cpu_by_column.cl"
#include "cl_kernels/pool/cpu_by_window.cl"

/* The strip that has the last channel also zeroes the padding lanes of its block. */
INLINE void store_padding(const output_strip *strip, global void *output) {
    const pool_rows_args *args = strip->args;
    if (strip->first_channel + strip->channels < args->channels)
        return;
    ROLLED(int channel = args->channels; channel < args->padded_channels; channel++) {
        EACH_LINE(index) {
            int row = output_row(strip, index) + offset_along(&args->views[0], C, channel);
            ROLLED(int column = strip->first_output; column < strip->end_output; column++) {
                store_one(output, row + column * args->views[0].stride[W], 0);
            }
        }
    }
}

/* Works out the strip's columns from `first_output`, and then computes and stores its outputs. */
INLINE void pool_strip(output_strip *strip, global void *output, global const void *input,
                       NUMBER *lines) {
    const pool_rows_args *args = strip->args;
    strip->end_output = min(strip->first_output + args->strip_columns, args->columns.output_size);
    strip->origin = window_start(&args->columns, strip->first_output);
    strip->first_column = max(strip->origin, 0);
    strip->end_column = window_at(&args->columns, strip->end_output - 1).end;
    EACH_LINE(index) {
        fold_rows(strip, input, window_at(&args->rows, strip->first_row + index),
                  lines + index * args->line_pitch);
    }
    if (CHANNEL_LANES)
        fold_across_channels(strip, lines, output);
    else if (WINDOW_LANES)
        fold_across_windows(strip, lines, output);
    else
        fold_across_columns(strip, lines, output);
    store_padding(strip, output);
}

OUT_OF_LINE void pool_item(int item, global void *output, global const void *input,
                           const pool_rows_args *restrict args) {
    /* The extra room is for whole vectors that are read and written past the last column. */
    NUMBER lines[LINES_LENGTH + 3 * LANES] __attribute__((aligned(CACHE_LINE_BYTES)));
    int plane = item / args->items_per_plane, batch_item = plane / args->channel_strips;
    int z = IS_3D ? batch_item % args->planes.output_size : 0;
    batch_item /= IS_3D ? args->planes.output_size : 1;
    const view_args *y = &args->views[0], *x = &args->views[1];
    output_strip strip = {args, x->offset + batch_item * x->stride[N],
                          y->offset + batch_item * y->stride[N] + z * y->stride[D],
                          planes_at(&args->planes, z)};
    strip.first_channel = plane % args->channel_strips * args->strip_channels;
    strip.channels = min(args->strip_channels, args->channels - strip.first_channel);
    strip.first_row = item % args->items_per_plane * args->item_rows;
    int end_row = min(strip.first_row + args->item_rows, args->rows.output_size);
    ROLLED(; strip.first_row < end_row; strip.first_row += args->strip_rows) {
        strip.rows = min(args->strip_rows, end_row - strip.first_row);
        strip.first_output = 0;
        ROLLED(; strip.first_output < args->columns.output_size;
               strip.first_output = strip.end_output) {
            pool_strip(&strip, output, input, lines);
        }
    }
}

KERNEL pool_cpu_rows(global void *output, global const void *input, pool_rows_args args) {
    pool_item(get_global_id(0), output, input, &args);
}
