/* Pools, the `rows` variant. Folding down and then across reads the input in long runs, and costs
 * a window its height plus its width. The vectors across are channels where the input has those
 * side by side, and else a wide window's elements or narrow windows' columns. */
#include "cl_kernels/pool/cpu_by_channel.cl"
#include "cl_kernels/pool/cpu_by_column.cl"
#include "cl_kernels/pool/cpu_by_window.cl"

/* The strip that has the last channel also has the lanes that pad its block. */
INLINE void store_padding(const strip *part, global void *output) {
    const pool_rows_args *args = part->args;
    if (part->first_channel + part->channels < args->channels)
        return;
    ROLLED(int channel = args->channels; channel < args->padded_channels; channel++) {
        EACH_LINE(index) {
            int row = output_row(part, index) + offset_along(&args->views[0], C, channel);
            ROLLED(int place = part->first_output; place < part->end_output; place++) {
                store_one(output, row + place * args->views[0].stride[W], 0);
            }
        }
    }
}

INLINE void pool_strip(strip *part, global void *output, global const void *input, NUMBER *lines) {
    const pool_rows_args *args = part->args;
    part->end_output = min(part->first_output + args->strip_columns, args->columns.output_size);
    part->origin = window_start(&args->columns, part->first_output);
    part->first_column = max(part->origin, 0);
    part->end_column = window_at(&args->columns, part->end_output - 1).end;
    EACH_LINE(index) {
        fold_rows(part, input, window_at(&args->rows, part->first_row + index),
                  lines + index * args->line_pitch);
    }
    if (CHANNEL_LANES)
        fold_across_channels(part, lines, output);
    else if (WINDOW_LANES)
        fold_across_windows(part, lines, output);
    else
        fold_across_columns(part, lines, output);
    store_padding(part, output);
}

OUT_OF_LINE void pool_item(int item, global void *output, global const void *input,
                           const pool_rows_args *restrict args) {
    /* Whole vectors are read and written past the last column. */
    NUMBER lines[LINES_LENGTH + 3 * LANES] __attribute__((aligned(CACHE_LINE_BYTES)));
    int plane = item / args->items_per_plane, image = plane / args->channel_strips;
    strip part = {args, args->views[1].offset + image * args->views[1].stride[N],
                  args->views[0].offset + image * args->views[0].stride[N]};
    part.first_channel = plane % args->channel_strips * args->strip_channels;
    part.channels = min(args->strip_channels, args->channels - part.first_channel);
    part.first_row = item % args->items_per_plane * args->item_rows;
    int end_row = min(part.first_row + args->item_rows, args->rows.output_size);
    ROLLED(; part.first_row < end_row; part.first_row += args->strip_rows) {
        part.rows = min(args->strip_rows, end_row - part.first_row);
        part.first_output = 0;
        ROLLED(; part.first_output < args->columns.output_size;
               part.first_output = part.end_output) {
            pool_strip(&part, output, input, lines);
        }
    }
}

KERNEL pool_cpu_rows(global void *output, global const void *input, pool_rows_args args) {
    pool_item(get_global_id(0), output, input, &args);
}
