/* Packs weights for gpu_shared.cl, gpu_registers.cl, gpu_depthwise.cl and matrix/gpu.cl, keeping
 * their type:
 *
 *     packed[subproblem][k][n] = weights[k, n]
 *
 * K and N are padded as terms_args describes. The copy is a buffer, or an image whose row is a term
 * and whose texel is four columns. A work-item packs four columns of one term, and `args.rows` is
 * the number of work-items.
 *
 * For gpu_registers.cl, a buffer of halves is laid out in blocks of four terms by four columns, so
 * that one address and two 16-byte loads serve a vec4 of K:
 *
 *     packed[subproblem][k / 4][n / 4][k % 4][n % 4] = weights[k, n]
 *
 * The options are listed in gemm/gpu_terms.cl. */
#include "cl_kernels/gemm/gpu_terms.cl"

KERNEL gemm_gpu_pack_weights(OUTPUT packed, INPUT(OPERAND_WEIGHTS) weights, gpu_product_args args) {
    int row = get_global_id(0);
    if (row >= args.rows)
        return;
    int column = take_coordinate(&row, args.terms.column_vec4s) * VEC4, number = row;
    int term = take_coordinate(&number, args.terms.packed_terms);
    /* In a depthwise convolution, each k4 is a single term. */
    int lane = args.terms.packed_terms > args.terms.vec4s ? take_coordinate(&term, VEC4) : 0;
    subproblem sub = subproblem_numbered(&args.product, number);
    vec4 values = 0;
    if (term < args.terms.vec4s)
        values = gather_weights(weights, &args.product, &sub, k_position_of(&args.terms, term),
                                lane, column);
    uint stored[VEC4];
    EACH_LANE(index, VEC4) {
        stored[index] = encode(LANE(values, index), &args.product.numbers);
    }
    int pitch = (IS_IMAGE(0) ? TEXELS_PER_ROW : args.terms.column_vec4s) * VEC4;
    bool is_in_blocks = !IS_IMAGE(0) && args.terms.is_in_blocks;
    int address =
        is_in_blocks ? (row - lane) * pitch + (column + lane) * VEC4 : row * pitch + column;
    STORE_RUN(packed, address, VEC4, stored);
}
