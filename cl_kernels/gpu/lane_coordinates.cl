/* A work-item's place in a nest, and its operands there.
 *
 * LOOPS      how many each walk has
 * ROLES       of each form; a channel's is CHANNEL plus its operand
 * ACCESS      how each operand lies along the lanes: in an aligned RUN, all the SAME, or APART
 * IS_RAGGED   some lanes of a pack may pass a guard and others not
 * MOST_LANES  of any pack */
#include "cl_kernels/gpu/vectors.cl"

enum { ADDRESS, POSITION, FILL, ZERO, SKIP, CHANNEL };
enum { RUN, SAME, APART };
constant int loop_counts[MAX_ORDERS] = {LOOPS};
constant int roles[AFFINES] = {ROLES};
constant int accesses[MAX_OPERANDS] = {ACCESS};

#define EACH_AFFINE(affine) UNROLLED(int affine = 0; affine < AFFINES; affine++)

/* Every form's value at one element. */
typedef struct {
    int value[AFFINES];
} point;

INLINE int first_loop(int order) {
    return (order > 0 ? loop_counts[0] : 0) + (order > 1 ? loop_counts[1] : 0);
}

INLINE point origin_of(const nest_args *args) {
    point origin;
    EACH_AFFINE(affine) {
        origin.value[affine] = args->affines[affine].start;
    }
    return origin;
}

INLINE point stepped(const nest_args *args, point from, int loop, uint steps) {
    EACH_AFFINE(affine) {
        from.value[affine] += steps * args->affines[affine].step[loop];
    }
    return from;
}

INLINE point advanced(const nest_args *args, point from, int order, uint number) {
    int first = first_loop(order), last = first + loop_counts[order] - 1;
    UNROLLED(int loop = 0; loop < MAX_LOOPS; loop++) {
        if (loop >= first && loop <= last)
            from = stepped(args, from, loop,
                           loop == last ? number : take_index(&number, args->loops[loop]));
    }
    return from;
}

INLINE int address_at(const nest_args *args, const point *at, int operand) {
    int address = at->value[operand], shift = args->block_shift[operand];
    EACH_AFFINE(affine) {
        if (roles[affine] == CHANNEL + operand)
            address += (at->value[affine] >> shift) * args->affines[affine].limit +
                       (at->value[affine] & ((1 << shift) - 1));
    }
    return address;
}

INLINE uint holds_at(const nest_args *args, const point *at, int role) {
    bool holds = true;
    EACH_AFFINE(affine) {
        holds &= roles[affine] != role || (uint)at->value[affine] < args->affines[affine].limit;
    }
    return holds;
}

/* The points of a pack's lanes. Each mask has a bit for each, and is a part of the one before. */
typedef struct {
    point lanes[MOST_LANES];
    uint exists, is_stored, is_element, is_read;
} lane_coordinates;

INLINE uint lanes_that_hold(const nest_args *args, const lane_coordinates *here, int lanes,
                            int role) {
    uint holding = 0;
    EACH_LANE(lane, lanes) {
        holding |= holds_at(args, &here->lanes[lane], role) << lane;
    }
    return IS_RAGGED ? holding : holds_at(args, &here->lanes[0], role) ? ALL_OF(lanes) : 0;
}

INLINE void apply_guards(const nest_args *args, lane_coordinates *here, int lanes, uint exists) {
    here->exists = exists;
    here->is_stored = exists & lanes_that_hold(args, here, lanes, SKIP);
    here->is_element = here->is_stored & lanes_that_hold(args, here, lanes, ZERO);
    here->is_read = here->is_element & lanes_that_hold(args, here, lanes, FILL);
}

/* Lanes that differ only in that digit. */
INLINE void lanes_along(const nest_args *args, point first, int loop, int lanes, uint exists,
                        lane_coordinates *here) {
    EACH_LANE(lane, lanes) {
        here->lanes[lane] = stepped(args, first, loop, lane);
    }
    apply_guards(args, here, lanes, exists);
}

/* The reads that are not due give zero, or what a run has beside those that are. */
#define DEFINE_LOAD(operand)                                                                       \
    INLINE vector_bits load_##operand(INPUT(operand) memory, const nest_args *args,                \
                                      const lane_coordinates *here, int lanes) {                   \
        int first = address_at(args, &here->lanes[0], operand);                                    \
        bool may_overhang = IS_RAGGED && !IS_IMAGE(operand);                                       \
        bool is_inside = first >= 0 && first <= args->affines[operand].limit - lanes;              \
        vector_bits all = 0;                                                                       \
        if (accesses[operand] == SAME) {                                                           \
            if (here->is_read)                                                                     \
                all.x = LOAD_ONE(operand, memory, first);                                          \
        } else if (accesses[operand] == RUN && (!may_overhang || is_inside)) {                     \
            if (here->is_read)                                                                     \
                all = LOAD_RUN(operand, memory, first, lanes);                                     \
        } else {                                                                                   \
            EACH_LANE(lane, lanes) {                                                               \
                int address = address_at(args, &here->lanes[lane], operand);                       \
                all =                                                                              \
                    with_lane(operand, all, lane,                                                  \
                              here->is_read >> lane & 1 ? LOAD_ONE(operand, memory, address) : 0); \
            }                                                                                      \
        }                                                                                          \
        return all;                                                                                \
    }

EACH_INPUT(DEFINE_LOAD)

/* A lane of what load_1() and the like gave. */
INLINE uint bits_in(int operand, vector_bits loaded, int lane) {
    return accesses[operand] == SAME ? loaded.x : lane_of(operand, loaded, lane);
}

INLINE void store_lanes(OUTPUT output, const nest_args *args, const lane_coordinates *here,
                        int lanes, result_bits *values) {
    EACH_LANE(lane, lanes) {
        values[lane] = (here->is_stored ^ here->is_element) >> lane & 1 ? 0 : values[lane];
    }
    if (accesses[0] == RUN && here->is_stored == ALL_OF(lanes)) {
        STORE_RUN(output, address_at(args, &here->lanes[0], 0), lanes, values);
        return;
    }
#if !IS_IMAGE(0)
    EACH_LANE(lane, lanes) {
        if ((IS_RAGGED || accesses[0] != RUN) && here->is_stored >> lane & 1)
            store_one(output, address_at(args, &here->lanes[lane], 0), values[lane]);
    }
#endif
}
