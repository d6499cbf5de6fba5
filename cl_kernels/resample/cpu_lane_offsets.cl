/* Loads of vectors whose lanes lie at arbitrary offsets, for resample/cpu_rows.cl. The offsets are
 * classified once, into a pattern, which then serves many loads from different base addresses. Most
 * patterns lie close together, and cost one or two vector loads. */
#include "cl_kernels/cpu/scattered_lanes.cl"

/* The kinds of pattern. */
enum {
    NO_LANES,      /* no lane has anything to load */
    WHOLE_RUN,     /* lane k is element first + k */
    PART_OF_A_RUN, /* the same, but only some lanes are loaded */
    NEAR,          /* the lanes lie within two vectors, in any order */
    APART          /* each lane needs a load of its own */
};

/* Each lane's distance from `first` is kept in a separate int16, since the load of a whole run does
 * not read it. A distance is -1 in a lane that has nothing to load. */
typedef struct {
    int kind, first;
    int span; /* NEAR and APART: from `first` to just past the last element */
} pattern;

INLINE int least_lane(int16 values) {
    int8 eight = values.lo < values.hi ? values.lo : values.hi;
    int4 four = eight.lo < eight.hi ? eight.lo : eight.hi;
    int2 two = four.lo < four.hi ? four.lo : four.hi;
    return two.x < two.y ? two.x : two.y;
}

/* Classifies the offsets of the lanes in `wanted`, and sets their `distances`. */
INLINE pattern pattern_of(int16 offsets, int16 wanted, int16 *distances) {
    if (!any_lane(wanted))
        return (pattern){NO_LANES};
    /* The lanes are a run if offset - lane is the same in all that are wanted. */
    int first = least_lane(wanted ? offsets - LANE_NUMBERS : INT_MAX);
    if (!any_lane(wanted & (offsets - LANE_NUMBERS != first))) {
        *distances = wanted ? LANE_NUMBERS : -1;
        return (pattern){any_lane(~wanted) ? PART_OF_A_RUN : WHOLE_RUN, first};
    }
    first = least_lane(wanted ? offsets : INT_MAX);
    *distances = wanted ? offsets - first : -1;
    int span = 1 - least_lane(-*distances); /* the largest distance, plus 1 */
    return (pattern){span <= 2 * LANES ? NEAR : APART, first, span};
}

/* Loads the pattern at `base`. A lane that has nothing to load may get any value. */
INLINE uint16 load_pattern(int operand, global const void *data, int base, const pattern *lanes,
                           const int16 *distances) {
    int first = base + lanes->first;
    if (lanes->kind == WHOLE_RUN)
        return convert_uint16(load_vector(operand, data, first));
    if (lanes->kind == PART_OF_A_RUN)
        return convert_uint16(load_masked_vector(operand, data, first, *distances >= 0));
    if (lanes->kind == NEAR && can_load_near(operand))
        return load_near(operand, data, first, *distances, lanes->span);
    return load_apart(operand, data, first + *distances, *distances >= 0);
}
