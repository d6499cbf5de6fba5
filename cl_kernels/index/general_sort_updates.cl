/* The main kernel of a scatter with a reduction, in the `general` variant. Its passes sort the
 * updates' numbers by their targets (gpu/sort.cl), for index/general_scatter.cl. The sort is
 * stable, so a target's updates stay in their order, and sums are the same in every run.
 *
 * Options: those of gpu/sort.cl and index/tuples.cl. */
#include "cl_kernels/gpu/sort.cl"
#include "cl_kernels/index/tuples.cl"

KERNEL index_general_sort_updates(OUTPUT output, INPUT(1) x, global const void *indices,
                                  INPUT(3) updates, global entry *scratch,
                                  scatter_lists_args args) {
    local entry tile[TILE];
    if (args.pass > 0) {
        merge_runs(&args.sort, scratch, args.pass);
    } else if (GROUP_NUMBER < args.sort.tiles) {
        EACH_SHARE(slot, args.sort.slots) {
            slot_source source = source_of(&args.sort, slot);
            uint update = source.position;
            tile[slot] = source.exists ? (entry)(update, target_of(&args.targets, indices, update))
                                       : LAST_ENTRY;
        }
        sort_tile(&args.sort, tile, scratch);
    }
}
