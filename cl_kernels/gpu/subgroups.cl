/* One spelling for the subgroups of all makers. A subgroup, which NVIDIA calls a warp, is the
 * work-items of a work-group that run together, and can exchange values without a barrier of the
 * whole work-group.
 *
 * OpenCL lets each kernel have its own subgroup size, and does not say which local ids make a
 * subgroup. A kernel therefore deals out its work by item_by_subgroup() and not by its local id, so
 * that each subgroup has consecutive numbers. All the work-items of a subgroup must call
 * subgroup_shuffle() and subgroup_barrier() together.
 *
 * Options, which the host sets once gpu/subgroups_proof.cl has passed:
 *   HAS_SUBGROUPS      defined if the device has subgroups. Without it, this file is empty.
 *   HAS_PTX_SHUFFLE    they are NVIDIA's warps, which only inline assembly reaches
 *   HAS_INTEL_SHUFFLE  they are those of cl_intel_subgroups. With neither, they are Khronos's. */
#include "cl_kernels/common/language.cl"

#if defined(HAS_PTX_SHUFFLE)
/* PTX defines a warp as 32 consecutive threads of a work-group. */
#define subgroup_size() 32U
#define item_by_subgroup() ((uint)get_local_id(0))
#define WHOLE_WARP (UINT_MAX >> (GROUP_SIZE < 32 ? 32 - GROUP_SIZE : 0))

INLINE uint shuffle_in_warp(uint value, uint lane) {
    uint fetched;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;"
                     : "=r"(fetched)
                     : "r"(value), "r"(lane), "r"(WHOLE_WARP));
    return fetched;
}

#define subgroup_barrier(fences) __asm__ volatile("bar.warp.sync %0;" ::"r"(WHOLE_WARP) : "memory")

#elif defined(HAS_SUBGROUPS)
#if defined(cl_khr_subgroups) && !defined(HAS_INTEL_SHUFFLE)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
/* Every subgroup has this size, except that the last may be smaller. */
#define subgroup_size() get_max_sub_group_size()
#define item_by_subgroup() (get_sub_group_id() * subgroup_size() + get_sub_group_local_id())
#define subgroup_barrier sub_group_barrier
#endif

#ifdef HAS_SUBGROUPS
/* The work-items that can merge among themselves in a binary tree, a power of two. A subgroup of
 * any other size would not hold whole branches of the tree, so each of its work-items stands alone.
 */
INLINE uint merging_width(void) {
    uint size = subgroup_size();
    return (size & (size - 1)) == 0 ? size : 1;
}
#endif

/* subgroup_shuffle(value, lane) gives the uint `value` of the subgroup's work-item `lane`. It is
 * not defined where the subgroups have no shuffles. */
#if defined(HAS_PTX_SHUFFLE)
#define subgroup_shuffle shuffle_in_warp
#elif defined(HAS_INTEL_SHUFFLE)
#pragma OPENCL EXTENSION cl_intel_subgroups : enable
#define subgroup_shuffle intel_sub_group_shuffle
#elif defined(HAS_SUBGROUPS) && defined(cl_khr_subgroup_shuffle)
#define subgroup_shuffle sub_group_shuffle
#endif
