/* softmax and the norms, the general variant: one team for each set. */
#include "cl_kernels/statistics.cl"
#include "cl_kernels/team.cl"
#include "layouts/accessors.cl"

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

INLINE real read_at(int operand, global const void *input, const normalize_plan *plan,
                    const int *index) {
    return load_number(operand, input, address_of(&plan->map.views[operand], index),
                       &plan->map.numbers);
}

INLINE real read_term(const set *own, global const void *input, uint term) {
    int index[RANK];
    find_term(own, term, index);
    return read_at(X, input, own->plan, index);
}

/* The sum or the largest of the team's shares, for every member. */
INLINE real across_team(real share, bool adds, local real *shared) {
#if TEAM_SIZE > 1
    uint item = get_local_id(0);
    shared[item] = share;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = TEAM_SIZE / 2; distance > 0; distance /= 2) {
        if (TEAM_MEMBER < distance)
            shared[item] = adds ? shared[item] + shared[item + distance]
                                : fmax(shared[item], shared[item + distance]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    share = shared[item - TEAM_MEMBER];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return share;
}

INLINE real find_centre(const set *own, global const void *input, local real *shared) {
    real pivot = HAS_MOMENTS && own->count ? read_term(own, input, 0) : 0, largest = -INFINITY;
    partial total = partial_of_nothing();
    EACH_TERM(term) {
        real x = read_term(own, input, term);
        largest = fmax(largest, x);
        total = merge(total, partial_of(x - pivot, 0));
    }
    real all = across_team(HAS_MOMENTS ? total.value : largest, HAS_MOMENTS, shared);
    return HAS_MOMENTS ? mean_from(pivot, all, &own->plan->map.numbers) : all;
}

INLINE statistics measure(const set *own, global const void *input, local real *shared) {
    real centre = find_centre(own, input, shared);
    partial drift = partial_of_nothing(), spread = partial_of_nothing();
    EACH_TERM(term) {
        real distance = read_term(own, input, term) - centre;
        drift = merge(drift, partial_of(distance, 0));
        spread = merge(spread, partial_of(spread_term(distance), 0));
    }
    real whole_drift = HAS_MOMENTS ? across_team(drift.value, true, shared) : 0;
    return statistics_of(centre, whole_drift, across_team(spread.value, true, shared), own->plan);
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

#define READ(operand) x[operand - 1] = read_at(operand, input##operand, &plan, index);

KERNEL normalize_sets(global void *output, EACH_INPUT(DECLARE_INPUT) normalize_plan plan) {
    local real shared[GROUP_SIZE];
    set mine = {&plan, {0}, TEAM_NUMBER < plan.map.walk.count ? plan.terms.count : 0}, *own = &mine;
    walk_to(&plan.map.walk, TEAM_NUMBER, own->corner);
    EACH_AXIS(axis) {
        own->corner[axis] *= plan.step[axis];
    }
    statistics all = measure(own, input1, shared);
    EACH_TERM(term) {
        int index[RANK];
        real x[BIAS];
        find_term(own, term, index);
        EACH_INPUT(READ);
        write_at(output, &plan, index, normalized(x, all, &plan.map.numbers));
    }
}
