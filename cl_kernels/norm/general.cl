/* softmax and the norms: the `general` variant, which suits every layout. norm/statistics.cl has
 * the formulas.
 *
 * ITEMS_PER_OUTPUT work-items share one normalization group, the elements that have the same
 * statistics. Work-item k of them takes the elements k, k + ITEMS_PER_OUTPUT and so on, and reads
 * each three times: for the centre (the mean, or a softmax's largest element), for the spread (the
 * sum of (x - centre)^2, or of exp(x - centre)), and to write its result. The lanes of a texel may
 * belong to different groups, so if the output is an image, this kernel only leaves each group's
 * statistics in scratch memory, and norm/general_texels.cl writes the output.
 *
 * Options: those of common/general_output.cl and of norm/statistics.cl. HAS_MOMENTS is 1 for a
 * norm, and 0 for a softmax. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/norm/merge_statistics.cl"

/* The work-item's normalization group. A work-item past the last group has a `count` of 0, and
 * still reaches its work-group's barriers. */
typedef struct {
    const norm_args *args;
    int corner[RANK]; /* the index of the group's first element */
    uint count;
} norm_group;

/* Loops over the numbers of this work-item's elements of the caller's `group`. */
#define EACH_TERM(term)                                                                            \
    for (uint term = ITEM_IN_OUTPUT; term < group->count; term += ITEMS_PER_OUTPUT)

/* Sets `index` to the tensor's index of the group's element number `term`. */
INLINE void find_term(const norm_group *group, uint term, int *index) {
    index_of_number(&group->args->terms, term, index);
    EACH_AXIS(axis) {
        index[axis] += group->corner[axis];
    }
}

#define READ(operand)                                                                              \
    x[operand - 1] = NUMBER_AT(operand, input##operand, &group->args->general, index);

INLINE real read_term(EACH_ADDEND(DECLARE_INPUT) const norm_group *group, uint term) {
    int index[RANK];
    real x[ADDENDS];
    find_term(group, term, index);
    EACH_ADDEND(READ);
    return element_of(x);
}

/* Makes the first two passes. A norm sums distances from the group's first element, the pivot. */
INLINE statistics measure(EACH_ADDEND(DECLARE_INPUT) const norm_group *group, item_merge items) {
    const numbers_args *numbers = &group->args->general.numbers;
    measures sums =
        measures_about(HAS_MEAN && group->count ? read_term(EACH_ADDEND(PASS_INPUT) group, 0) : 0);
    if (HAS_CENTRE) {
        EACH_TERM(term) {
            add_to_centre(&sums, read_term(EACH_ADDEND(PASS_INPUT) group, term));
        }
        settle_centre(&sums, numbers, items);
    }
    EACH_TERM(term) {
        add_to_spread(&sums, read_term(EACH_ADDEND(PASS_INPUT) group, term));
    }
    return statistics_from(settle_spread(&sums, items), numbers);
}

/* Stores one result. The last channel also zeroes the padding lanes of its block. */
INLINE void write_at(global void *output, const norm_args *args, const int *index,
                     result_bits result) {
    int address = address_of(&args->general.views[0], index), padding = 0;
    store_one(output, address, result);
    EACH_AXIS(axis) {
        if (axis == args->general.views[0].block_axis && index[axis] == args->last_channel)
            padding = args->padding_lanes;
    }
    for (; padding > 0; padding--)
        store_one(output, address + padding, 0);
}

#if IS_IMAGE(0)
#define DECLARE_SCRATCH global statistics *measured,
#else
#define DECLARE_SCRATCH
#endif

KERNEL norm_general(OUTPUT output,
                    EACH_INPUT(DECLARE_INPUT) DECLARE_SCRATCH norm_args args DECLARE_STATUS) {
    MERGE_MEMORY(items);
    norm_group this_group, *group = &this_group;
    group->args = &args;
    group->count = OUTPUT_NUMBER < args.general.order.count ? args.terms.count : 0;
    index_of_number(&args.general.order, OUTPUT_NUMBER, group->corner);
    EACH_AXIS(axis) {
        group->corner[axis] *= args.step[axis];
    }
    statistics stats = measure(EACH_ADDEND(PASS_INPUT) group, items);
#if IS_IMAGE(0)
    if (group->count && ITEM_IN_OUTPUT == 0)
        measured[OUTPUT_NUMBER] = stats;
#else
    peaks seen = NO_PEAKS;
    EACH_TERM(term) {
        int index[RANK];
        real x[MOST_INPUTS];
        find_term(group, term, index);
        EACH_INPUT(READ);
        write_at(output, &args, index,
                 normalized(x, stats, &args.general.numbers, ALL_LANES, &seen));
    }
    REPORT_PEAKS(seen);
#endif
}
