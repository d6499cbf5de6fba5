/* The proof (gpu/proof.cl) of subgroups. The work-group runs merge_items() for every stride and
 * span that it can hold, on random integers. A work-item compares each total with the sum of the
 * same terms in a plain loop. It sets the mark of its LOCAL_ITEM, so all the marks are set only if
 * those numbers are distinct.
 *
 * Options: those of gpu/subgroups.cl. The rest are set here, for a 64-bit sum of integers. */
#define REDUCE_sum
#define DOMAIN_INTEGRAL
#define TYPES type_i32, type_i32
#define THEN op_copy
#include "cl_kernels/gpu/proof.cl"
#include "cl_kernels/gpu/subgroup_merge.cl"

INLINE partial term_of(uint seed, uint item) {
    return partial_of(as_int(random_bits(seed, item)), 0);
}

INLINE bool merges_rightly(uint seed, item_merge items) {
    uint item = LOCAL_ITEM, first = item & ~(items.span - items.stride);
    partial total = merge_items(term_of(seed, item), items), expected = partial_of_nothing();
    ROLLED(uint offset = 0; offset < items.span; offset += items.stride) {
        expected = merge(expected, term_of(seed, first + offset));
    }
    return total.value.x == expected.value.x && total.value.y == expected.value.y;
}

KERNEL gpu_subgroups_proof(PROOF_PARAMETERS) {
    local partial memory[GROUP_SIZE];
    bool is_right = true;
    ROLLED(uint stride = 1; stride < GROUP_SIZE; stride *= 2) {
        ROLLED(uint span = 2 * stride; span <= GROUP_SIZE; span *= 2) {
            item_merge items = {memory, stride, span, true};
            is_right &= merges_rightly(seed + 2 * (span + stride), items);
        }
    }
    if (LOCAL_ITEM < GROUP_SIZE)
        marks[LOCAL_ITEM] = is_right;
}
