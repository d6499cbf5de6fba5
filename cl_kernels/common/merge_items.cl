/* merge_items(), which combines the partial results of the work-items that share one output.
 * Sharing an output's terms lets a GPU's neighbouring work-items read neighbouring memory.
 * Reductions, norms and the general matrix product use this file.
 *
 * Options, besides those of common/reducers.cl:
 *   ITEMS_PER_OUTPUT  how many work-items of a work-group share an output: a power of two. With 1,
 *                     the merge compiles to nothing.
 *   ITEM_STRIDE       how far apart their local ids are; by default 1 */
#include "cl_kernels/common/reducers.cl"

#ifndef ITEM_STRIDE
#define ITEM_STRIDE 1
#endif
/* This work-item's index among those that share its output. */
#define ITEM_IN_MERGE ((uint)get_local_id(0) / ITEM_STRIDE % ITEMS_PER_OUTPUT)
/* Declares the local array that a merge needs. */
#define MERGE_MEMORY(name) local partial name[ITEMS_PER_OUTPUT > 1 ? GROUP_SIZE : 1]

/* Defines a function `name` that combines the work-items' partial results with `join`, in a binary
 * tree through local memory, and returns the total to each of them. It has barriers, so every
 * work-item of the work-group must call it. */
#define DEFINE_ITEM_MERGE(name, join)                                                              \
    INLINE partial name(partial mine, local partial *shared) {                                     \
        if (ITEMS_PER_OUTPUT == 1)                                                                 \
            return mine;                                                                           \
        uint item = get_local_id(0);                                                               \
        ROLLED(uint distance = ITEMS_PER_OUTPUT / 2; distance > 0; distance /= 2) {                \
            if (ITEM_IN_MERGE >= distance && ITEM_IN_MERGE < 2 * distance)                         \
                shared[item] = mine;                                                               \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            if (ITEM_IN_MERGE < distance)                                                          \
                mine = join(mine, shared[item + distance * ITEM_STRIDE]);                          \
        }                                                                                          \
        if (ITEM_IN_MERGE == 0)                                                                    \
            shared[item] = mine;                                                                   \
        /* The global fence lets an op in place overwrite what other work-items have read. */      \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                       \
        return shared[item - ITEM_IN_MERGE * ITEM_STRIDE];                                         \
    }

DEFINE_ITEM_MERGE(merge_items, merge)
