/* A pattern is where a vector's lanes lie from some base, worked out once for many loads. Most lie
 * close together, and then they cost one load or two. */
#include "cl_kernels/cpu/scattered_lanes.cl"

enum { NO_LANES, WHOLE_RUN, PART_OF_A_RUN, NEAR, APART };

/* Its distances are kept beside it, since a whole run does not read them. They count from `first`,
 * and are -1 in the lanes that have nothing to load. */
typedef struct {
    int kind, first;
    int span; /* from `first` to just past the last */
} pattern;

INLINE int least_lane(int16 values) {
    int8 eight = values.lo < values.hi ? values.lo : values.hi;
    int4 four = eight.lo < eight.hi ? eight.lo : eight.hi;
    int2 two = four.lo < four.hi ? four.lo : four.hi;
    return two.x < two.y ? two.x : two.y;
}

INLINE pattern pattern_of(int16 offsets, int16 wanted, int16 *distances) {
    if (!any_lane(wanted))
        return (pattern){NO_LANES};
    int first = least_lane(wanted ? offsets - LANE_NUMBERS : INT_MAX);
    if (!any_lane(wanted & (offsets - LANE_NUMBERS != first))) {
        *distances = wanted ? LANE_NUMBERS : -1;
        return (pattern){any_lane(~wanted) ? PART_OF_A_RUN : WHOLE_RUN, first};
    }
    first = least_lane(wanted ? offsets : INT_MAX);
    *distances = wanted ? offsets - first : -1;
    int span = 1 - least_lane(-*distances);
    return (pattern){span <= 2 * LANES ? NEAR : APART, first, span};
}

/* The lanes that have nothing to load may get anything. */
INLINE uint16 load_pattern(int operand, global const void *data, int base, const pattern *lanes,
                           const int16 *distances) {
    int first = base + lanes->first;
    if (lanes->kind == WHOLE_RUN)
        return convert_uint16(load_vector(operand, data, first));
    if (lanes->kind == PART_OF_A_RUN)
        return convert_uint16(load_some(operand, data, first, *distances >= 0));
    if (lanes->kind == NEAR && can_load_near(operand))
        return load_near(operand, data, first, *distances, lanes->span);
    return load_apart(operand, data, first + *distances, *distances >= 0);
}
