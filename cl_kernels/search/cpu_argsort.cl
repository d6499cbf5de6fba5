/* argsort, the `rows` variant for processors. A work-item takes some whole rows, one at a time: see
 * search/cpu_select.cl.
 *
 * Options: those of common/sort_keys.cl, common/memory.cl and layouts/accessors.cl. */
#define SORTED 1
#include "cl_kernels/search/cpu_select.cl"

OUT_OF_LINE void sort_share(int item, global void *output, global const void *x,
                            global uint *scratch, const cpu_argsort_args *args) {
    const row_shares_args *shares = &args->shares;
    global entry *entries = (global entry *)(scratch + (size_t)item * shares->item_words);
    EACH_ROW(row, shares, item) {
        select_entries(&args->rows, shares, x, row, shares->places, LAST_ENTRY, entries);
        int start = address_of_number(&shares->output, &args->rows.shape, row);
        ROLLED(int place = 0; place < shares->places; place++) {
            store_position(&args->rows, shares, output, start, place, entries[place].x);
        }
    }
}

KERNEL search_cpu_argsort(global void *output, global const void *x, global uint *scratch,
                          cpu_argsort_args args) {
    sort_share(get_global_id(0), output, x, scratch, &args);
}
