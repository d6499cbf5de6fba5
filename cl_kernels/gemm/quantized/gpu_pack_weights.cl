/* Packs weights for vec4_dot.cl: four terms of a column make a word of signed bytes. A work-item
 * takes the words of four columns. */
#include "cl_kernels/gemm/gpu_terms.cl"

KERNEL gemm_quantized_gpu_pack_weights(global uint4 *packed, global const void *weights,
                                       gpu_product_args args) {
    int item = get_global_id(0), rest = item;
    if (item >= args.rows)
        return;
    int column = take_coordinate(&rest, args.terms.column_vec4s) * VEC4;
    int number = take_coordinate(&rest, args.terms.vec4s);
    subproblem own = subproblem_numbered(&args.product, rest);
    uint4 words = 0;
    EACH_LANE(lane, VEC4) {
        int4 some = convert_int4(gather_weights(weights, &args, &own, number, lane, column));
        words |= as_uint4((some - 128 * (types[OPERAND_WEIGHTS] == type_u8)) & 255) << 8 * lane;
    }
    packed[item] = words;
}
