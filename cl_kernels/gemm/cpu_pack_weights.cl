/* Packs constant weights for cpu_tile.cl and cpu_depthwise.cl, keeping their type:
 *
 *     packed[subproblem][n / 16][k][n % 16] = weights[k, n]
 *
 * A work-item packs all of K for one vector of 16 output channels of one subproblem. The options
 * are listed in gemm/cpu_terms.cl. */
#include "cl_kernels/gemm/cpu_terms.cl"

OUT_OF_LINE void pack_vector(int item, global void *packed, global const void *weights,
                             const product_args *restrict args) {
    int vector = take_coordinate(&item, divide_up(args->columns, LANES));
    subproblem sub = subproblem_numbered(args, item);
    real vectors[CHUNK];
    ROLLED(int first = 0; first < sub.depth; first += CHUNK) {
        int count = min(sub.depth - first, CHUNK);
        int address = packed_address(args, &sub, vector, first);
        gather_weights(args, &sub, weights, vector, first, count, vectors);
        ROLLED(int term = 0; term < count; term++) {
            store_vector(packed, address + term * LANES, false,
                         encode(vectors[term], &args->numbers));
        }
    }
}

KERNEL gemm_cpu_pack_weights(global void *packed, global const void *weights, product_args args) {
    pack_vector(get_global_id(0), packed, weights, &args);
}
