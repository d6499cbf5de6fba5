/* Packs weights for gpu_shared.cl, gpu_registers.cl and gpu_depthwise.cl, keeping their type:
 *
 *     packed[subproblem][k][n] = weights[k, n]
 *
 * K and N are padded to whole vec4s, and the copy is a buffer or an image. A work-item packs four
 * columns of one term, and `args.rows` is the number of work-items. The options are listed in
 * gemm/gpu_terms.cl. */
#include "cl_kernels/gemm/gpu_terms.cl"

KERNEL gemm_gpu_pack_weights(OUTPUT packed, INPUT(OPERAND_WEIGHTS) weights, gpu_product_args args) {
    int item = get_global_id(0);
    if (item >= args.rows)
        return;
    int column = take_coordinate(&item, args.terms.column_vec4s) * VEC4;
    int lane = take_coordinate(&item, TERMS_PER_VEC4),
        k4 = take_coordinate(&item, args.terms.vec4s);
    subproblem sub = subproblem_numbered(&args.product, item);
    vec4 values = gather_weights(weights, &args, &sub, k4, lane, column);
    const numbers_args *numbers = &args.product.numbers;
    uint stored[] = {encode(values.x, numbers), encode(values.y, numbers),
                     encode(values.z, numbers), encode(values.w, numbers)};
    STORE_RUN(packed, packed_address(&args.terms, &sub, k4, lane, column), VEC4, stored);
}
