/* Packs the constant weights of a quantized product for cpu_tile.cl, as gemm/quantized/cpu_quads.cl
 * lays them out. A work-item packs all of K for one vector of 16 output channels of one subproblem.
 * The options are listed in gemm/cpu_terms.cl. */
#include "cl_kernels/gemm/quantized/cpu_quads.cl"

OUT_OF_LINE void pack_vector(int item, global uint16 *packed, global const void *weights,
                             const product_args *restrict args) {
    int vector = take_coordinate(&item, divide_up(args->columns, LANES));
    subproblem sub = subproblem_numbered(args, item);
    uint16 quads[CHUNK / QUAD];
    ROLLED(int first = 0; first < sub.depth; first += CHUNK) {
        int count = min(sub.depth - first, CHUNK), start = packed_quad(args, &sub, vector, first);
        gather_quads(args, &sub, weights, vector, first, count, quads);
        ROLLED(int quad = 0; quad * QUAD < count; quad++) {
            UNALIGNED(global, uint16, packed + start + quad) = quads[quad];
        }
    }
}

KERNEL gemm_quantized_cpu_pack_weights(global void *packed, global const void *weights,
                                       product_args args) {
    pack_vector(get_global_id(0), packed, weights, &args);
}
