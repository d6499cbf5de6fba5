/* The vectors of a bundle of sets, to and from memory. They run along the last axis, which the host
 * has made the input's innermost. Bit k of ADJACENT says that operand k's lanes are neighbours, and
 * of UNIFORM that they are one element. */
#include "cl_kernels/lanes.cl"

#include "cl_kernels/normalize_plans.h"
#include "cl_kernels/places.cl"

enum { LOOP_AXIS = RANK - 2, LANE_AXIS };

typedef struct {
    const normalize_plan *plan;
    int corner[RANK];
    int end;           /* along the lanes */
    int16 first_lanes; /* of each lane's set */
} bundle;

/* A vector of a bundle: its first lane's index, and the lanes that it has. */
typedef struct {
    int index[RANK];
    mask exists;
} cursor;

#define EACH_VECTOR(at)                                                                            \
    cursor at;                                                                                     \
    ROLLED(uint run = 0; run < own->plan->terms.count && start_run(own, run, &at); run++)          \
    ROLLED(int left = own->plan->rows.loop_length; left > 0; left--, at.index[LOOP_AXIS]++)        \
    ROLLED(at.index[LANE_AXIS] = own->corner[LANE_AXIS]; finds_lanes(own, &at);                    \
           at.index[LANE_AXIS] += LANES)

INLINE bool start_run(const bundle *own, uint run, cursor *at) {
    walk_to(&own->plan->terms, run, at->index);
    EACH_AXIS(axis) {
        at->index[axis] += own->corner[axis];
    }
    return true;
}

INLINE bool finds_lanes(const bundle *own, cursor *at) {
    at->exists = lanes_below(at->index[LANE_AXIS], own->end);
    return at->index[LANE_AXIS] < own->end;
}

INLINE place lane_addresses(const view_plan *view, const int *index) {
    int rest = address_of(view, index) - offset_along(view, LANE_AXIS, index[LANE_AXIS]);
    return rest + offsets_along(view, LANE_AXIS, index[LANE_AXIS] + LANE_NUMBERS);
}

INLINE real read_at(int operand, global const void *input, const normalize_plan *plan,
                    const cursor *at) {
    const view_plan *view = &plan->map.views[operand];
    bits stored;
    if (UNIFORM >> operand & 1)
        stored = load_one(operand, input, address_of(view, at->index));
    else if (ADJACENT >> operand & 1)
        stored = convert_uint16(load_some(operand, input, address_of(view, at->index), at->exists));
    else
        stored = load_lanes(operand, input, lane_addresses(view, at->index), at->exists,
                            plan->rows.end[operand]);
    return decode(operand, stored, &plan->map.numbers);
}

/* The last channel brings the lanes that pad its block. */
INLINE void write_padding(global void *output, const normalize_plan *plan, const cursor *at) {
    const view_plan *view = &plan->map.views[0];
    mask is_last = 0;
    EACH_AXIS(axis) {
        if (axis == view->block_axis)
            is_last =
                at->index[axis] + (axis == LANE_AXIS ? LANE_NUMBERS : 0) == plan->last_channel;
    }
    is_last &= at->exists;
    ROLLED(int lane = any_lane(is_last) ? plan->padding_lanes : 0; lane > 0; lane--) {
        store_lanes(output, lane_addresses(view, at->index) + lane, is_last, 0);
    }
}

INLINE void write_at(global void *output, const normalize_plan *plan, const cursor *at,
                     result_bits results) {
    const view_plan *view = &plan->map.views[0];
    if (ADJACENT & 1)
        store_some(output, address_of(view, at->index), at->exists, CONVERT(WORD, results));
    else
        store_lanes(output, lane_addresses(view, at->index), at->exists, results);
    if (plan->padding_lanes)
        write_padding(output, plan, at);
}
