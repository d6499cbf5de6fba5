/* A team is ITEMS_PER_OUTPUT work-items of a group that share one result's terms, so that on a GPU
 * they read neighbouring memory. Its members are ITEM_STRIDE apart. With a size of 1, nothing of it
 * is left. */
#include "cl_kernels/common/reducers.cl"

#ifndef ITEM_STRIDE
#define ITEM_STRIDE 1
#endif
#define RANK_IN_OUTPUT ((uint)get_local_id(0) / ITEM_STRIDE % ITEMS_PER_OUTPUT)
#define MERGE_MEMORY(name) local partial name[ITEMS_PER_OUTPUT > 1 ? GROUP_SIZE : 1]

/* Every member gets the whole. Every item of the group must call it. */
#define DEFINE_ITEM_MERGE(name, join)                                                              \
    INLINE partial name(partial own, local partial *shared) {                                      \
        if (ITEMS_PER_OUTPUT == 1)                                                                 \
            return own;                                                                            \
        uint item = get_local_id(0);                                                               \
        ROLLED(uint distance = ITEMS_PER_OUTPUT / 2; distance > 0; distance /= 2) {                \
            if (RANK_IN_OUTPUT >= distance && RANK_IN_OUTPUT < 2 * distance)                       \
                shared[item] = own;                                                                \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            if (RANK_IN_OUTPUT < distance)                                                         \
                own = join(own, shared[item + distance * ITEM_STRIDE]);                            \
        }                                                                                          \
        if (RANK_IN_OUTPUT == 0)                                                                   \
            shared[item] = own;                                                                    \
        /* An op that works in place may now write what others have read. */                       \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                       \
        return shared[item - RANK_IN_OUTPUT * ITEM_STRIDE];                                        \
    }

DEFINE_ITEM_MERGE(merge_items, merge)
