/* argsort, the `general` variant, which is the one for GPUs. Its passes are those of gpu/sort.cl,
 * and leave the positions in the scratch memory for search/general_positions.cl.
 *
 * Options: those of gpu/sort.cl, common/memory.cl and layouts/accessors.cl. */
#define SORTED 1
#include "cl_kernels/search/general_rows.cl"

KERNEL search_general_argsort(OUTPUT output, INPUT(1) x, global entry *scratch,
                              general_argsort_args args) {
    local entry tile[TILE];
    sort_rows(&args.rows, &args.sort, x, tile, scratch, args.pass);
}
