/* merge_items(), which combines the partial results of the work-items that share one output.
 * Sharing an output's terms lets a GPU's neighbouring work-items read neighbouring memory.
 * Reductions, norms and the general matrix product use this file.
 *
 * gpu/subgroup_merge.cl includes this file after it has defined its own LOCAL_ITEM and
 * DEFINE_ITEM_MERGE.
 *
 * Options: those of common/reducers.cl, and for MERGE_MEMORY
 *   ITEMS_PER_OUTPUT  how many neighbouring work-items share an output: a power of two. With 1, the
 *                     merge compiles to nothing. */
#include "cl_kernels/common/reducers.cl"

/* The work-item's number in its work-group. */
#ifndef LOCAL_ITEM
#define LOCAL_ITEM ((uint)get_local_id(0))
#endif

/* Which work-items share an output: those whose numbers differ only in the bits from `stride` up to
 * below `span`. Both are powers of two, and span / stride work-items take part. */
typedef struct {
    local partial *memory; /* has room for each work-item of the work-group, if `may_share` */
    uint stride, span;
    uint may_share; /* a constant; with 0 the merge compiles to nothing */
} item_merge;

/* Declares an item_merge `name` for ITEMS_PER_OUTPUT neighbouring work-items, with its memory. */
#define MERGE_MEMORY(name)                                                                         \
    local partial name##_memory[ITEMS_PER_OUTPUT > 1 ? GROUP_SIZE : 1];                            \
    item_merge name = {name##_memory, 1, ITEMS_PER_OUTPUT, ITEMS_PER_OUTPUT > 1}

/* Defines a function `name` that combines the work-items' partial results with `join`, in a binary
 * tree through local memory, and returns the total to each of them. It has barriers, so every
 * work-item of the work-group must call it. */
#ifndef DEFINE_ITEM_MERGE
#define DEFINE_ITEM_MERGE(name, join)                                                              \
    INLINE partial name(partial mine, item_merge items) {                                          \
        if (!items.may_share)                                                                      \
            return mine;                                                                           \
        uint item = LOCAL_ITEM, offset = item & (items.span - items.stride);                       \
        ROLLED(uint distance = items.span / 2; distance >= items.stride; distance /= 2) {          \
            if (offset >= distance && offset < 2 * distance)                                       \
                items.memory[item] = mine;                                                         \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            if (offset < distance)                                                                 \
                mine = join(mine, items.memory[item + distance]);                                  \
        }                                                                                          \
        if (offset == 0)                                                                           \
            items.memory[item] = mine;                                                             \
        /* The global fence lets an op in place overwrite what other work-items have read. */      \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                       \
        return READ_ONCE(partial, items.memory[item - offset]);                                    \
    }
#endif

DEFINE_ITEM_MERGE(merge_items, merge)
