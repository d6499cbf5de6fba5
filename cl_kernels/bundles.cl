/* The vectors of a bundle of sets, to and from memory. They run along the last axis, which the host
 * has made the input's innermost.
 *
 * SPANS says, for each operand, how many lanes in a row are neighbours in memory: all 16, a block,
 * or 1; 0 if they are all one element. Bit k of BLOCKED says that operand k has blocks. */
#include "cl_kernels/lanes.cl"

#include "cl_kernels/normalize_plans.h"
#include "cl_kernels/places.cl"

enum { LOOP_AXIS = RANK - 2, LANE_AXIS };
constant int spans[PLAN_OPERANDS] = {SPANS};

#define EACH_OPERAND(operand) UNROLLED(int operand = 0; operand <= INPUT_COUNT; operand++)

typedef struct {
    const normalize_plan *plan;
    int corner[RANK];
    int end;           /* along the lanes */
    int16 first_lanes; /* of each lane's set */
} bundle;

/* A vector of a bundle: its first lane's index, and the lanes that it has. */
typedef struct {
    int index[RANK];
    int base[PLAN_OPERANDS]; /* what the axes before the loop's make of each address */
    mask exists;
} cursor;

#define EACH_VECTOR(at)                                                                            \
    cursor at;                                                                                     \
    ROLLED(uint run = 0; run < own->plan->terms.count && start_run(own, run, &at); run++)          \
    ROLLED(int left = own->plan->rows.loop_length; left > 0; left--, at.index[LOOP_AXIS]++)        \
    ROLLED(at.index[LANE_AXIS] = own->corner[LANE_AXIS]; finds_lanes(own, &at);                    \
           at.index[LANE_AXIS] += LANES)

INLINE int offset_in(const normalize_plan *plan, int operand, int axis, int index) {
    const view_plan *view = &plan->map.views[operand];
    return BLOCKED >> operand & 1 ? offset_along(view, axis, index) : index * view->stride[axis];
}

INLINE bool start_run(const bundle *own, uint run, cursor *at) {
    int within[RANK] = {0};
    if (run > 0)
        walk_to(&own->plan->terms, run, within);
    EACH_AXIS(axis) {
        at->index[axis] = own->corner[axis] + within[axis];
    }
    EACH_OPERAND(operand) {
        at->base[operand] = own->plan->map.views[operand].offset;
        UNROLLED(int axis = 0; axis < LOOP_AXIS; axis++) {
            at->base[operand] += offset_in(own->plan, operand, axis, at->index[axis]);
        }
    }
    return true;
}

INLINE bool finds_lanes(const bundle *own, cursor *at) {
    at->exists = lanes_below(at->index[LANE_AXIS], own->end);
    return at->index[LANE_AXIS] < own->end;
}

INLINE int line_address(const normalize_plan *plan, int operand, const cursor *at) {
    return at->base[operand] + offset_in(plan, operand, LOOP_AXIS, at->index[LOOP_AXIS]);
}

INLINE int first_address(const normalize_plan *plan, int operand, const cursor *at) {
    int index = at->index[LANE_AXIS];
    bool is_one_run = spans[operand] == LANES && !(BLOCKED >> operand & 1);
    return line_address(plan, operand, at) +
           (is_one_run ? index : offset_in(plan, operand, LANE_AXIS, index));
}

INLINE place lane_addresses(const normalize_plan *plan, int operand, const cursor *at) {
    return line_address(plan, operand, at) +
           offsets_along(&plan->map.views[operand], LANE_AXIS, at->index[LANE_AXIS] + LANE_NUMBERS);
}

INLINE bool is_whole_blocks(int operand, const cursor *at) {
    return spans[operand] > 1 && !any_lane(~at->exists);
}

INLINE bits load_at(int operand, global const void *input, const normalize_plan *plan,
                    const cursor *at) {
    int first = first_address(plan, operand, at), step = plan->map.views[operand].stride[LANE_AXIS];
    if (spans[operand] == 0)
        return load_one(operand, input, first);
    if (spans[operand] == LANES)
        return convert_uint16(load_some(operand, input, first, at->exists));
    if (is_whole_blocks(operand, at))
        return convert_uint16(load_spans16(operand, input, first, spans[operand], step));
    return load_lanes(operand, input, lane_addresses(plan, operand, at), at->exists,
                      plan->rows.end[operand]);
}

INLINE real read_at(int operand, global const void *input, const normalize_plan *plan,
                    const cursor *at) {
    return decode(operand, load_at(operand, input, plan, at), &plan->map.numbers);
}

/* Asks for the vector that lies `ahead` elements past this one, if it is one run. */
INLINE void prefetch_at(int operand, global const void *data, const normalize_plan *plan,
                        const cursor *at, int ahead) {
    if (spans[operand] == LANES)
        prefetch_element(operand, data, (ptrdiff_t)first_address(plan, operand, at) + ahead);
}

/* The last channel brings the lanes that pad its block. */
INLINE void write_padding(global void *output, const normalize_plan *plan, const cursor *at) {
    mask is_last = 0;
    EACH_AXIS(axis) {
        if (axis == plan->map.views[0].block_axis)
            is_last =
                at->index[axis] + (axis == LANE_AXIS ? LANE_NUMBERS : 0) == plan->last_channel;
    }
    is_last &= at->exists;
    ROLLED(int lane = any_lane(is_last) ? plan->padding_lanes : 0; lane > 0; lane--) {
        store_lanes(output, lane_addresses(plan, 0, at) + lane, is_last, 0);
    }
}

INLINE void write_at(global void *output, const normalize_plan *plan, const cursor *at,
                     result_bits results) {
    int first = first_address(plan, 0, at), step = plan->map.views[0].stride[LANE_AXIS];
    if (spans[0] == LANES)
        store_some(output, first, at->exists, CONVERT(WORD, results));
    else if (is_whole_blocks(0, at))
        store_spans16(output, first, spans[0], step, CONVERT(WORD, results));
    else
        store_lanes(output, lane_addresses(plan, 0, at), at->exists, results);
    if (BLOCKED & 1 && plan->padding_lanes)
        write_padding(output, plan, at);
}
