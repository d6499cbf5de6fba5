/* softmax and the norms, the general variant: one team for each set. The lanes of a texel may be
 * of different sets, so for an image it only measures, and normalize_texels.cl writes. */
#include "cl_kernels/results.cl"
#include "cl_kernels/team_statistics.cl"

/* A team that has no set has no terms, but still meets the group's barriers. */
typedef struct {
    const normalize_plan *plan;
    int corner[RANK];
    uint count;
} set;

#define EACH_TERM(term) for (uint term = TEAM_MEMBER; term < own->count; term += TEAM_SIZE)

INLINE void find_term(const set *own, uint term, int *index) {
    walk_to(&own->plan->terms, term, index);
    EACH_AXIS(axis) {
        index[axis] += own->corner[axis];
    }
}

INLINE real read_term(const set *own, INPUT(1) input, uint term) {
    int index[RANK];
    find_term(own, term, index);
    return NUMBER_AT(1, input, &own->plan->map, index);
}

INLINE statistics measure(const set *own, INPUT(1) input, local partial *shared) {
    const numbers_plan *numbers = &own->plan->map.numbers;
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
INLINE void write_at(global void *output, const normalize_plan *plan, const int *index,
                     result_bits result) {
    int address = address_of(&plan->map.views[0], index), padding = 0;
    store_one(output, address, result);
    EACH_AXIS(axis) {
        if (axis == plan->map.views[0].block_axis && index[axis] == plan->last_channel)
            padding = plan->padding_lanes;
    }
    for (; padding > 0; padding--)
        store_one(output, address + padding, 0);
}

#define READ(operand) x[operand - 1] = NUMBER_AT(operand, input##operand, &plan.map, index);

#if IS_IMAGE(0)
#define DECLARE_SCRATCH global statistics *measured,
#else
#define DECLARE_SCRATCH
#endif

KERNEL normalize_sets(OUTPUT output, EACH_INPUT(DECLARE_INPUT)
                                         DECLARE_SCRATCH normalize_plan plan DECLARE_STATUS) {
    TEAM_MEMORY(shared);
    set mine = {&plan, {0}, TEAM_NUMBER < plan.map.walk.count ? plan.terms.count : 0}, *own = &mine;
    walk_to(&plan.map.walk, TEAM_NUMBER, own->corner);
    EACH_AXIS(axis) {
        own->corner[axis] *= plan.step[axis];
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
        write_at(output, &plan, index, normalized(x, all, &plan.map.numbers, ALL_LANES, &seen));
    }
    REPORT_PEAKS(seen);
#endif
}
