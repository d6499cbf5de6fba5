/* Packs weights for the GPU variants of the products, in their own type. A work-item takes one
 * quad.
 */
#include "cl_kernels/gemm/gpu_terms.cl"

KERNEL gemm_gpu_pack_weights(OUTPUT packed, INPUT(OPERAND_WEIGHTS) weights, gpu_product_args args) {
    int item = get_global_id(0);
    if (item >= args.rows)
        return;
    int column = take_coordinate(&item, args.terms.column_vec4s) * VEC4;
    int lane = take_coordinate(&item, TERMS_PER_VEC4),
        number = take_coordinate(&item, args.terms.vec4s);
    subproblem own = subproblem_numbered(&args.product, item);
    quartet some = gather_weights(weights, &args, &own, number, lane, column);
    const numbers_args *numbers = &args.product.numbers;
    uint values[] = {encode(some.x, numbers), encode(some.y, numbers), encode(some.z, numbers),
                     encode(some.w, numbers)};
    STORE_RUN(packed, packed_address(&args.terms, &own, number, lane, column), VEC4, values);
}
