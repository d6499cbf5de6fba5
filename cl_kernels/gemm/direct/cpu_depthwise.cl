/* Depthwise convolution on a CPU, the `direct` variant, which reads its input where it lies.
 *
 * A work-item computes some vectors of channels of a range of pixels. It takes all its vectors of
 * one strip before the next strip, which in nhwc is the order of the memory. The options are those
 * of gemm/direct/cpu_strips.cl. */
#define FILTERS_LIKE OPERAND_WEIGHTS
#define FILTERS_ARE_PACKED 1
#include "cl_kernels/gemm/direct/cpu_strips.cl"

OUT_OF_LINE void run_block(const direct_depthwise_args *restrict direct,
                           const buffers *restrict data, const row_block *restrict block,
                           int first_row, int vectors, const strip_channels *restrict channels,
                           const column_vector *restrict columns) {
    const product_args *args = &direct->product;
    row_range rows;
    ROLLED(strip_cursor cursor = first_strip(args, block, first_row);
           next_strip(args, block, &cursor, &rows);) {
        strip at = strip_of(args, block, args->columns, rows);
        ROLLED(int slot = 0; slot < vectors; slot++) {
            summed sums[ROWS];
            FOR_CHOSEN(is_inner, 2, at.is_inner) {
                sum_strip(is_inner, args, &direct->filters, data->x, &at, channels + slot, sums);
            }
            store_sums(args, data, block, rows, columns + slot, sums);
        }
    }
}

OUT_OF_LINE void run_item(int item, const buffers *restrict data,
                          const direct_depthwise_args *restrict direct) {
    const product_args *args = &direct->product;
    item_part part = part_of_item(args, &direct->items, item);
    column_vector columns[MOST_ITEM_VECTORS];
    strip_channels channels[MOST_ITEM_VECTORS];
    prepare_columns(args, data, &part, columns);
    ROLLED(int slot = 0; slot < part.vectors; slot++) {
        channels[slot] = prepare_channels(args, &direct->filters, data->packed, args->columns,
                                          part.first_vector + slot, columns[slot].start);
    }
    row_block block;
    ROLLED(int first = part.first_row; first < part.end_row; first += block.count) {
        list_rows(args, &part.sub, first, min(part.end_row - first, BLOCK_ROWS), &block);
        run_block(direct, data, &block, first, part.vectors, channels, columns);
    }
}

KERNEL gemm_direct_cpu_depthwise(DECLARE_BUFFERS, direct_depthwise_args args DECLARE_STATUS) {
    TAKE_RANGE(args.product);
    peaks seen = NO_PEAKS;
    buffers data = BUFFERS(seen);
    run_item(get_global_id(0), &data, &args);
    REPORT_PEAKS(seen);
}
