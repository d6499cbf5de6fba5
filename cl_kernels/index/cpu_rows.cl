/* gather and gather_elements on a processor: the `rows` variant. A patch is some rows of neighbours
 * in the output. Its rows and columns are the last two axes of the views, which count whole
 * patches. A work-item takes some patches in turn, and within one only adds strides to its
 * addresses.
 *
 * Options: those of index/gather.cl, and
 *   COPIES_ROWS  1 if a row has a single index and is contiguous in x too, else 0 */
#include "cl_kernels/index/gather.cl"

/* The addresses of a row's start in each operand. */
typedef struct {
    int output, x, indices;
} row_start;

INLINE void gather_row(const index_rows_args *args, global void *output, global const void *x,
                       global const void *indices, global fault_report *report, row_start start,
                       int columns) {
    const index_args *gather = &args->gather;
    int offset = 0;
    if (COPIES_ROWS && look_up(gather, indices, start.indices, report, &offset)) {
        /* The compiler turns this loop into vectors. */
        for (int column = 0; column < columns; column++)
            store_one(output, start.output + column,
                      gathered(gather, load_one(1, x, start.x + offset + column)));
        return;
    }
    ROLLED(int column = 0; column < columns; column++) {
        int address = start.indices + column * args->columns.index_stride;
        bits stored = fill_of(&gather->general.numbers);
        if (!COPIES_ROWS && look_up(gather, indices, address, report, &offset))
            stored = load_one(1, x, start.x + offset + column * args->columns.x_stride);
        store_one(output, start.output + column, gathered(gather, stored));
    }
}

INLINE int size_of_patch(patch_axis_args axis, int patch) {
    return min(axis.size - patch * axis.in_patch, axis.in_patch);
}

/* The arguments come by value, so that no store can seem to change them. */
OUT_OF_LINE void gather_share(index_rows_args args, global void *output, global const void *x,
                              global const void *indices, global fault_report *report, uint first) {
    const general_args *general = &args.gather.general;
    ROLLED(uint patch = first; patch < min(first + args.share, general->order.count); patch++) {
        int index[RANK];
        index_of_number(&general->order, patch, index);
        row_start corner = {address_of(&general->views[0], index),
                            address_of(&general->views[1], index),
                            address_of(&general->views[2], index)};
        int columns = size_of_patch(args.columns, index[RANK - 1]);
        ROLLED(int row = 0; row < size_of_patch(args.rows, index[RANK - 2]); row++) {
            row_start start = {corner.output + row * args.rows.output_stride,
                               corner.x + row * args.rows.x_stride,
                               corner.indices + row * args.rows.index_stride};
            gather_row(&args, output, x, indices, report, start, columns);
        }
    }
}

KERNEL index_cpu_rows(global void *output, global const void *x, global const void *indices,
                      index_rows_args args DECLARE_STATUS) {
    gather_share(args, output, x, indices, OWN_REPORT, (uint)get_global_id(0) * args.share);
}
