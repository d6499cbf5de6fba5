/* Finds where a vector's lanes lie in a loop nest, applies the nest's bounds checks to them, and
 * loads and stores the operands there. elementwise/gpu_vector.cl and gpu/tree.cl use it.
 * host/ops/gpu/nest.c sets its options and fills in nest_args.
 *
 * A loop nest (layouts/nest.h) is the op and its layouts as nested loops, in which each address is
 * an affine index: a start plus the sum of each loop's index times a step. The loops come as up to
 * three iteration orders (gpu/nest_args.h). An order is a list of loops, the fastest first, whose
 * iterations are numbered from 0 as positions. advance() turns a position into a `point`.
 *
 * Options, besides those of common/functions.cl:
 *   LOOPS       the number of loops in each iteration order
 *   AFFINES     the number of affine indices. The first ones are the operands' addresses.
 *   ROLES       each affine index's role. That of operand k's channel is CHANNEL + k.
 *   ACCESS      how each operand lies along a vector's lanes: as an aligned RUN of consecutive
 *               elements, as the SAME element in all lanes, or APART
 *   IS_RAGGED   1 if a vector can straddle the end of an order or of a bounds check's range.
 *               With 0, only the first lane is tested.
 *   MOST_LANES  the lanes of the widest vector */
#include "cl_kernels/gpu/vectors.cl"

/* What an affine index is for. FILL, ZERO and SKIP are bounds checks, which fail where the index is
 * outside [0, limit). */
enum {
    ADDRESS,  /* an operand's address; `limit` is one past its last */
    POSITION, /* an element's number, among an argmax's terms or in a transpose's box */
    FILL,     /* if it fails, the input is not read, as in the margin that a pad adds */
    ZERO,     /* if it fails, the output is a padding lane (a block's unused slot), and gets 0 */
    SKIP,     /* if it fails, there is no such element, and nothing is stored */
    CHANNEL   /* an index along a blocked axis; `limit` is the stride between blocks */
};
enum { RUN, SAME, APART };
constant int loop_counts[MAX_ORDERS] = {LOOPS};
constant int roles[AFFINES] = {ROLES};
constant int accesses[MAX_OPERANDS] = {ACCESS};

#define EACH_AFFINE(affine) UNROLLED(int affine = 0; affine < AFFINES; affine++)

/* A point of the nest, as the value of every affine index there. */
typedef struct {
    int value[AFFINES];
} point;

/* Where an iteration order's loops start in nest_args. The indices are not literals, because Mesa
 * would then read the table at run time. */
INLINE int first_loop(int order) {
    return (order > 0 ? loop_counts[order - 1] : 0) + (order > 1 ? loop_counts[order - 2] : 0);
}

/* Sets a point to where every loop's index is 0. */
INLINE void go_to_origin(const nest_args *args, point *at) {
    EACH_AFFINE(affine) {
        at->value[affine] = args->affines[affine].start;
    }
}

/* Moves a point `steps` along one loop. */
INLINE void step_along(const nest_args *args, point *at, int loop, uint steps) {
    EACH_AFFINE(affine) {
        at->value[affine] += steps * args->affines[affine].step[loop];
    }
}

/* Moves a point `number` positions along an iteration order, at whose start it must be. The slowest
 * loop takes whatever is left of the number, without a division. */
INLINE void advance(const nest_args *args, point *at, int order, uint number) {
    int first = first_loop(order), count = loop_counts[order];
    UNROLLED(int place = 0; place < count; place++) {
        int loop = first + place;
        step_along(args, at, loop,
                   place == count - 1 ? number : take_index(&number, args->loops[loop]));
    }
}

/* The operand's address at a point. If it has a CHANNEL index c, that adds
 * c / block * limit + c % block: for this role, `limit` is no bound but the stride between blocks.
 */
INLINE int address_at(const nest_args *args, const point *at, int operand) {
    int address = at->value[operand], shift = args->block_shift[operand];
    EACH_AFFINE(affine) {
        if (roles[affine] == CHANNEL + operand)
            address += (at->value[affine] >> shift) * args->affines[affine].limit +
                       (at->value[affine] & ((1 << shift) - 1));
    }
    return address;
}

/* Whether every bounds check of that role passes at the point. A negative index is large as an
 * unsigned number, so one comparison tests both ends. */
INLINE uint holds_at(const nest_args *args, const point *at, int role) {
    bool holds = true;
    EACH_AFFINE(affine) {
        holds &= roles[affine] != role || (uint)at->value[affine] < args->affines[affine].limit;
    }
    return holds;
}

/* Where a vector's lanes lie. Each mask has a bit for each lane, and is a subset of the one above.
 */
typedef struct {
    point lanes[MOST_LANES];
    uint exists;     /* the lane lies within the iteration order */
    uint is_stored;  /* it passes the SKIP checks */
    uint is_element; /* it passes the ZERO checks, so it is no padding lane of the output */
    uint is_read;    /* it passes the FILL checks, so it lies inside the input */
} lane_coordinates;

/* The mask of the lanes in which every bounds check of that role passes. */
INLINE uint lanes_that_hold(const nest_args *args, const lane_coordinates *vector, int lanes,
                            int role) {
    if (!IS_RAGGED)
        return holds_at(args, &vector->lanes[0], role) ? ALL_OF(lanes) : 0;
    uint holding = 0;
    EACH_LANE(lane, lanes) {
        holding |= holds_at(args, &vector->lanes[lane], role) << lane;
    }
    return holding;
}

/* Sets the four masks, once the lanes' points are known. */
INLINE void apply_bounds_checks(const nest_args *args, lane_coordinates *vector, int lanes,
                                uint exists) {
    vector->exists = exists;
    vector->is_stored = exists & lanes_that_hold(args, vector, lanes, SKIP);
    vector->is_element = vector->is_stored & lanes_that_hold(args, vector, lanes, ZERO);
    vector->is_read = vector->is_element & lanes_that_hold(args, vector, lanes, FILL);
}

/* Finds the coordinates of a vector whose lanes are consecutive steps of one loop. The caller has
 * set the point of lane 0. */
INLINE void lanes_along(const nest_args *args, int loop, int lanes, uint exists,
                        lane_coordinates *vector) {
    UNROLLED(int lane = 1; lane < lanes; lane++) {
        vector->lanes[lane] = vector->lanes[0];
        step_along(args, &vector->lanes[lane], loop, lane);
    }
    apply_bounds_checks(args, vector, lanes, exists);
}

/* Defines load_1(), load_2() and so on, which load a vector of that input. Lanes outside `is_read`
 * hold zero or a neighbouring element, so callers must not use them. A run that would overhang the
 * operand's view is loaded lane by lane. */
#define DEFINE_LOAD(operand)                                                                       \
    INLINE vector_bits load_##operand(INPUT(operand) memory, const nest_args *args,                \
                                      const lane_coordinates *vector, int lanes) {                 \
        int first = address_at(args, &vector->lanes[0], operand);                                  \
        bool is_inside = first >= 0 && first <= args->affines[operand].limit - lanes;              \
        vector_bits loaded = 0;                                                                    \
        if (accesses[operand] == SAME) {                                                           \
            if (vector->is_read)                                                                   \
                loaded = with_loaded_lane(operand, 0, 0, LOAD_ONE(operand, memory, first));        \
        } else if (accesses[operand] == RUN && (!IS_RAGGED || IS_IMAGE(operand) || is_inside)) {   \
            if (vector->is_read)                                                                   \
                loaded = LOAD_RUN(operand, memory, first, lanes);                                  \
        } else {                                                                                   \
            EACH_LANE(lane, lanes) {                                                               \
                int address = address_at(args, &vector->lanes[lane], operand);                     \
                loaded = with_loaded_lane(                                                         \
                    operand, loaded, lane,                                                         \
                    vector->is_read >> lane & 1 ? LOAD_ONE(operand, memory, address) : (bits)0);   \
            }                                                                                      \
        }                                                                                          \
        return loaded;                                                                             \
    }

EACH_INPUT(DEFINE_LOAD)

/* Extracts one lane's element from what load_1() or one of its kind returned. */
INLINE bits bits_in(int operand, vector_bits loaded, int lane) {
    return lane_of(operand, loaded, accesses[operand] == SAME ? 0 : lane);
}

/* Stores the lanes in `is_stored`, with zero in the padding lanes. An image is only ever written in
 * whole texels, which the planner makes sure of. Unless IS_RAGGED, a run is stored whole or not at
 * all, so the last loop compiles to nothing for one. */
INLINE void store_lanes(OUTPUT output, const nest_args *args, const lane_coordinates *vector,
                        int lanes, result_bits *values) {
    EACH_LANE(lane, lanes) {
        values[lane] = (vector->is_stored ^ vector->is_element) >> lane & 1 ? 0 : values[lane];
    }
    if (accesses[0] == RUN && vector->is_stored == ALL_OF(lanes)) {
        STORE_RUN(output, address_at(args, &vector->lanes[0], 0), lanes, values);
        return;
    }
#if !IS_IMAGE(0)
    EACH_LANE(lane, lanes) {
        if ((IS_RAGGED || accesses[0] != RUN) && vector->is_stored >> lane & 1)
            store_one(output, address_at(args, &vector->lanes[lane], 0), values[lane]);
    }
#endif
}
