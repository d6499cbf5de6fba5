/* softmax and the norms, the general variant: one team for each set. The lanes of a texel may be
 * of different sets, so for an image it only measures, and norm/general_texels.cl writes. */
#include "cl_kernels/common/general_output.cl"
#include "cl_kernels/norm/merge_statistics.cl"

/* A team that has no set has no terms, but still meets the group's barriers. */
typedef struct {
    const norm_args *args;
    int corner[RANK];
    uint count;
} set;

#define EACH_TERM(term) for (uint term = TEAM_MEMBER; term < own->count; term += ITEMS_PER_OUTPUT)

INLINE void find_term(const set *own, uint term, int *index) {
    advance_to(&own->args->terms, term, index);
    EACH_AXIS(axis) {
        index[axis] += own->corner[axis];
    }
}

INLINE real read_term(const set *own, INPUT(1) input, uint term) {
    int index[RANK];
    find_term(own, term, index);
    return NUMBER_AT(1, input, &own->args->general, index);
}

INLINE statistics measure(const set *own, INPUT(1) input, local partial *shared) {
    const numbers_args *numbers = &own->args->general.numbers;
    measures all = measures_about(HAS_MOMENTS && own->count ? read_term(own, input, 0) : 0);
    EACH_TERM(term) {
        add_to_centre(&all, read_term(own, input, term));
    }
    settle_centre(&all, numbers, shared);
    EACH_TERM(term) {
        add_to_spread(&all, read_term(own, input, term));
    }
    return statistics_from(settle_spread(&all, shared), numbers);
}

/* The last channel brings the lanes that pad its block. */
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

#define READ(operand) x[operand - 1] = NUMBER_AT(operand, input##operand, &args.general, index);

#if IS_IMAGE(0)
#define DECLARE_SCRATCH global statistics *measured,
#else
#define DECLARE_SCRATCH
#endif

KERNEL norm_general(OUTPUT output,
                    EACH_INPUT(DECLARE_INPUT) DECLARE_SCRATCH norm_args args DECLARE_STATUS) {
    MERGE_MEMORY(shared);
    set mine = {&args, {0}, TEAM_NUMBER < args.general.order.count ? args.terms.count : 0},
        *own = &mine;
    advance_to(&args.general.order, TEAM_NUMBER, own->corner);
    EACH_AXIS(axis) {
        own->corner[axis] *= args.step[axis];
    }
    statistics all = measure(own, input1, shared);
#if IS_IMAGE(0)
    if (own->count && TEAM_MEMBER == 0)
        measured[TEAM_NUMBER] = all;
#else
    peaks seen = NO_PEAKS;
    EACH_TERM(term) {
        int index[RANK];
        real x[BIAS];
        find_term(own, term, index);
        EACH_INPUT(READ);
        write_at(output, &args, index, normalized(x, all, &args.general.numbers, ALL_LANES, &seen));
    }
    REPORT_PEAKS(seen);
#endif
}
