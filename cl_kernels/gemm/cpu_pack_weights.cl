/* Packs constant weights, in their own type. A work-item takes one vector of one problem. */
#include "cl_kernels/gemm/cpu_terms.cl"

OUT_OF_LINE void pack_vector(int item, global void *packed, global const void *weights,
                             const product_args *restrict args) {
    int vector = take_coordinate(&item, divide_up(args->columns, LANES));
    subproblem own = subproblem_numbered(args, item);
    real vectors[CHUNK];
    ROLLED(int first = 0; first < own.depth; first += CHUNK) {
        int count = min(own.depth - first, CHUNK);
        int address = packed_address(args, &own, vector, first);
        gather_weights(args, &own, weights, vector, first, count, vectors);
        ROLLED(int term = 0; term < count; term++) {
            store_vector(packed, address + term * LANES, false,
                         encode(vectors[term], &args->numbers));
        }
    }
}

KERNEL gemm_cpu_pack_weights(global void *packed, global const void *weights, product_args args) {
    pack_vector(get_global_id(0), packed, weights, &args);
}
