/* concat. The inputs follow each other along JOINED_AXIS. */
#include "cl_kernels/sources.cl"

#ifdef GATHER_concat
/* `so_far`, with this input's elements put in. */
INLINE number with_input(int operand, global const void *input, const gather_plan *plan,
                         const place *index, mask wanted, number so_far) {
    int start = plan->start[operand];
    place own[RANK];
    EACH_AXIS(axis) {
        own[axis] = index[axis] - (axis == JOINED_AXIS ? start : 0);
    }
    wanted &= is_within(own[JOINED_AXIS], plan->start[operand + 1] - start);
    if (!any_lane(wanted))
        return so_far;
    place address = addresses_of(&plan->map.views[operand], own, RANK);
    number value = fetch_number(operand, input, plan, address, wanted);
    return wanted ? value : so_far;
}

#define TAKE_IN(operand) value = with_input(operand, input##operand, plan, index, wanted, value);

GATHERED {
    number value = 0;
    EACH_INPUT(TAKE_IN);
    return value;
}

/* A launch starts at a block's start, and an earlier one may have filled the first lanes. */
#define IS_OURS(plan, index) ((index)[JOINED_AXIS] >= (plan)->start[1])
#else
#define IS_OURS(plan, index) ((mask)-1)
#endif
