/* gather and gather_elements on a processor: the `rows` variant. A row is up to ROW_ELEMENTS
 * neighbours in the output, along the last axis of the views, which count whole rows. A work-item
 * takes some rows in turn, and finds its addresses once for each.
 *
 * Options: those of index/gather.cl, and
 *   COPIES_ROWS  1 if a row has a single index and is contiguous in x too, else 0 */
#include "cl_kernels/index/gather.cl"

INLINE void gather_row(const index_rows_args *args, global void *output, global const void *x,
                       global const void *indices, global fault_report *report, uint number) {
    const index_args *gather = &args->gather;
    const view_args *views = gather->general.views;
    int index[RANK], offset = 0;
    index_of_number(&gather->general.order, number, index);
    int count = min(args->width - index[RANK - 1] * ROW_ELEMENTS, (int)ROW_ELEMENTS);
    int to = address_of(&views[0], index), from = address_of(&views[1], index);
    int first_index = address_of(&views[2], index);
    if (COPIES_ROWS && look_up(gather, indices, first_index, report, &offset)) {
        /* The compiler turns this loop into vectors. */
        for (int column = 0; column < count; column++)
            store_one(output, to + column,
                      gathered(gather, load_one(1, x, from + offset + column)));
        return;
    }
    ROLLED(int column = 0; column < count; column++) {
        bits stored = fill_of(&gather->general.numbers);
        if (!COPIES_ROWS &&
            look_up(gather, indices, first_index + column * args->index_stride, report, &offset))
            stored = load_one(1, x, from + offset + column * args->x_stride);
        store_one(output, to + column, gathered(gather, stored));
    }
}

/* The arguments come by value, so that no store can seem to change them. */
OUT_OF_LINE void gather_share(index_rows_args args, global void *output, global const void *x,
                              global const void *indices, global fault_report *report, uint first) {
    uint end = min(first + args.share, args.gather.general.order.count);
    ROLLED(uint number = first; number < end; number++) {
        gather_row(&args, output, x, indices, report, number);
    }
}

KERNEL index_cpu_rows(global void *output, global const void *x, global const void *indices,
                      index_rows_args args DECLARE_STATUS) {
    gather_share(args, output, x, indices, OWN_REPORT, (uint)get_global_id(0) * args.share);
}
