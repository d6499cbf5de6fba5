/* Packs constant weights, in their own type. A work-item takes one vector of one problem. */
#include "cl_kernels/product_terms.cl"

OUT_OF_LINE void pack_vector(int item, global void *packed, global const void *weights,
                             const product_plan *restrict plan) {
    int vector = next_digit(&item, divide_up(plan->columns, LANES));
    problem own = problem_numbered(plan, item);
    real vectors[CHUNK];
    ROLLED(int first = 0; first < own.depth; first += CHUNK) {
        int count = min(own.depth - first, CHUNK);
        int address = packed_address(plan, &own, vector, first);
        gather_weights(plan, &own, weights, vector, first, count, vectors);
        ROLLED(int term = 0; term < count; term++) {
            store_vector(packed, address + term * LANES, false,
                         encode(vectors[term], &plan->numbers));
        }
    }
}

KERNEL product_pack(global void *packed, global const void *weights, product_plan plan) {
    pack_vector(get_global_id(0), packed, weights, &plan);
}
