/* Adds up the sums of a work-group's layers, for gemm/gpu_registers.cl. The work-items that share a
 * strip have numbers that differ by multiples of a layer's size.
 *
 * Where subgroups can shuffle, the layers within each subgroup are added first, in registers. The
 * first layer then reads only one sum of each subgroup from local memory. That matters to a product
 * of one row, which has many small layers.
 *
 * Options: those of gemm/gpu_strip.cl and gpu/subgroups.cl. */
#include "cl_kernels/gemm/gpu_strip.cl"
#include "cl_kernels/gpu/subgroups.cl"

#ifdef subgroup_shuffle
#define LAYERED_ITEM item_by_subgroup()

/* Adds the sums of the work-items of this subgroup that are multiples of `distance` apart. Returns
 * the distance between the sums that remain to be added. */
INLINE uint merge_in_subgroup(uint distance, accumulators *sums) {
    uint width = min(merging_width(), (uint)GROUP_SIZE);
    ROLLED(; distance < width; distance *= 2) {
        uint other = (LAYERED_ITEM ^ distance) & (subgroup_size() - 1);
        EACH_SUM(row, across) {
            uint4 own = as_uint4(sums->settled[row][across]);
            sums->settled[row][across] += JOIN(as_, JOIN(SUMMED, 4))(
                (uint4)(subgroup_shuffle(own.x, other), subgroup_shuffle(own.y, other),
                        subgroup_shuffle(own.z, other), subgroup_shuffle(own.w, other)));
        }
    }
    return distance;
}
#else
#define LAYERED_ITEM ((uint)get_local_id(0))
#define merge_in_subgroup(distance, sums) (distance)
#endif

/* Leaves the total in the first layer's sums. Every work-item must call it. */
INLINE void merge_layers(const gpu_product_args *args, const strip *own, accumulators *sums,
                         local summed4 *layer_sums) {
    const group_shape_args *shape = &args->shape;
    uint item = LAYERED_ITEM;
    uint distance = merge_in_subgroup(1 << (shape->down_bits + shape->across_bits), sums);
#define SUM_OF(item) layer_sums[(row * VEC4S + across) * GROUP_SIZE + (item)]
    EACH_SUM(row, across) {
        SUM_OF(item) = sums->settled[row][across];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED(uint other = item + distance; own->layer == 0 && other < GROUP_SIZE; other += distance) {
        EACH_SUM(row, across) {
            sums->settled[row][across] += SUM_OF(other);
        }
    }
}
