/* merge_items(), as in common/merge_items.cl, but through subgroups where the device has them. A
 * kernel that includes this file must deal out its work by LOCAL_ITEM, and not by its local id.
 *
 * The work-items of each subgroup first merge by shuffles. If an output's work-items span several
 * subgroups, those then exchange their subtotals through local memory. That takes two barriers,
 * where the portable tree takes one for each level. The same `join` is used throughout, so sums
 * stay compensated and NaN spreads as it does elsewhere, which the built-in reductions of subgroups
 * do not promise.
 *
 * Options: those of gpu/subgroups.cl and common/merge_items.cl. */
#include "cl_kernels/common/reducers.cl"
#include "cl_kernels/gpu/subgroups.cl"

#ifdef HAS_SUBGROUPS
#define LOCAL_ITEM item_by_subgroup()

/* Gives the `mine` of work-item `source`, which is in the same subgroup. */
INLINE partial partial_from(partial mine, uint source, local partial *memory) {
#ifdef subgroup_shuffle
#define FETCH(type, member) member = AS(type, subgroup_shuffle(as_uint(member), lane))
    uint lane = source & (subgroup_size() - 1);
#ifdef REDUCE_argmax
    FETCH(int, mine.aside);
#endif
#if HAS_WIDE_SUMS || defined(HAS_WIDE_NUMBERS) ||                                                  \
    (defined(IS_SUM) && defined(DOMAIN_INTEGRAL) && !REQUANTIZES)
    FETCH(uint, mine.value.x);
    FETCH(uint, mine.value.y);
#elif defined(REDUCE_argmax)
    FETCH(int, mine.value);
#elif REQUANTIZES
    FETCH(uint, mine.value);
#else
    FETCH(NUMBER, mine.value);
#if defined(DOMAIN_FLOATING) && (defined(IS_SUM) || defined(REDUCE_prod))
    FETCH(float, mine.aside);
#endif
#endif
#else
    memory[LOCAL_ITEM] = mine;
    subgroup_barrier(CLK_LOCAL_MEM_FENCE);
    mine = READ_ONCE(partial, memory[source]);
    subgroup_barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return mine;
}

/* A join need not be commutative to the last bit, so every work-item ends with the total that the
 * first one has, or joins the subtotals in the same order. The global fences let an op in place
 * overwrite what other work-items have read. */
#define DEFINE_ITEM_MERGE(name, join)                                                              \
    INLINE partial name(partial mine, item_merge items) {                                          \
        if (!items.may_share)                                                                      \
            return mine;                                                                           \
        uint item = LOCAL_ITEM, first = item & ~(items.span - items.stride);                       \
        uint step = clamp(merging_width(), items.stride, items.span);                              \
        ROLLED(uint distance = items.stride; distance < step; distance *= 2) {                     \
            mine = join(mine, partial_from(mine, item ^ distance, items.memory));                  \
        }                                                                                          \
        if (step == items.span) {                                                                  \
            subgroup_barrier(CLK_GLOBAL_MEM_FENCE);                                                \
            return partial_from(mine, first, items.memory);                                        \
        }                                                                                          \
        if ((item & (step - items.stride)) == 0)                                                   \
            items.memory[item] = mine;                                                             \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                       \
        mine = READ_ONCE(partial, items.memory[first]);                                            \
        ROLLED(uint offset = step; offset < items.span; offset += step) {                          \
            mine = join(mine, items.memory[first + offset]);                                       \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return mine;                                                                               \
    }
#endif

#include "cl_kernels/common/merge_items.cl"
