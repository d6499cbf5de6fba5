/* gather on a GPU: the `vector` variant, for slices that are contiguous, as the rows of a table of
 * embeddings are. A work-item reads one index, and moves one vector of that slice. The views count
 * whole vectors along the slice.
 *
 * Options: those of gpu/vectors.cl and index/gather.cl, and
 *   LANES  the elements in a vector */
#include "cl_kernels/gpu/vectors.cl"
#include "cl_kernels/index/gather.cl"

KERNEL index_gpu_vector(global void *output, global const void *x, global const void *indices,
                        index_args args DECLARE_STATUS) {
    uint number = get_global_id(0);
    if (number >= args.general.order.count)
        return;
    int index[RANK], offset = 0;
    index_of_number(&args.general.order, number, index);
    bool is_inside =
        look_up(&args, indices, address_of(&args.general.views[2], index), OWN_REPORT, &offset);
    vector_bits loaded = 0;
    if (is_inside)
        loaded = LOAD_RUN(1, x, address_of(&args.general.views[1], index) + offset, LANES);
    result_bits values[LANES];
    EACH_INDEX(lane, LANES) {
        values[lane] =
            gathered(&args, is_inside ? lane_of(1, loaded, lane) : fill_of(&args.general.numbers));
    }
    STORE_RUN(output, address_of(&args.general.views[0], index), LANES, values);
}
