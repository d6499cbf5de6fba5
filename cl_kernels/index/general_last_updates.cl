/* The main kernel of a scatter with no reduction, in the `general` variant. It leaves in the
 * scratch memory the number of each target's last update, or -1, for index/general_scatter.cl. In
 * the first pass a work-item clears one target, and in the second it takes one update.
 *
 * Options: those of index/tuples.cl. */
#include "cl_kernels/index/tuples.cl"

KERNEL index_general_last_updates(OUTPUT output, INPUT(1) x, global const void *indices,
                                  INPUT(3) updates, global int *scratch, scatter_lists_args args) {
    uint item = get_global_id(0);
    if (args.pass == 0 && item < args.target_count)
        scratch[item] = -1;
    if (args.pass == 0 || item >= args.targets.count)
        return;
    int target = target_of(&args.targets, indices, item);
    if (target != OUTSIDE)
        atomic_max(&scratch[target], (int)item);
}
