/* Packs quantized weights for gemm/quantized/gpu_dot.cl. Four terms of one column make a word:
 *
 *     byte k % 4 of packed[subproblem][k / 4][n] = weights[k, n], less 128 if they are unsigned
 *
 * If `packed_terms` has room for one more row of words, that row gets the sum of each column's
 * bytes.
 *
 * A work-item packs the words of four columns, and `args.rows` is the number of work-items. The
 * host gives this kernel the weights as plain type_i8 or type_u8, so no zero point is subtracted.
 * The options are listed in gemm/gpu_terms.cl. */
#include "cl_kernels/gemm/gpu_terms.cl"

KERNEL gemm_quantized_gpu_pack_weights(global uint4 *packed, global const void *weights,
                                       gpu_product_args args) {
    int item = get_global_id(0), rest = item;
    if (item >= args.rows)
        return;
    int column = take_coordinate(&rest, args.terms.column_vec4s) * VEC4;
    int k4 = take_coordinate(&rest, args.terms.packed_terms / VEC4);
    subproblem sub = subproblem_numbered(&args.product, rest);
    bool is_total = k4 == args.terms.vec4s;
    uint4 words = 0;
    int4 totals = 0;
    ROLLED(int read = is_total ? 0 : k4; read < k4 + !is_total; read++) {
        k_position position = k_position_of(&args.terms, read);
        EACH_LANE(lane, VEC4) {
            int4 values =
                convert_int4(gather_weights(weights, &args.product, &sub, position, lane, column)) -
                128 * (type_of(OPERAND_WEIGHTS) == type_u8);
            words |= as_uint4(values & 255) << 8 * lane;
            totals += values;
        }
    }
    packed[item] = is_total ? as_uint4(totals) : words;
}
