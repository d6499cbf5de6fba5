/* What the `tree` variants share. A team takes some results and its members share the terms, a pack
 * at a time. The lanes of a pack are neighbouring terms if LANES_ARE_TERMS, and else neighbouring
 * results. Where results are too few to fill the device, each has a team for each part of its
 * terms.
 */
#include "cl_kernels/common/merge_items.cl"
#include "cl_kernels/gpu/lane_coordinates.cl"

enum {
    LANES = MOST_LANES,
    TERM_LANES = LANES_ARE_TERMS ? LANES : 1,
    RESULT_LANES = LANES / TERM_LANES,
    TURNS = 4, /* packs that a member asks for at once */
};

#define EACH_TURN(turn) UNROLLED(int turn = 0; turn < TURNS; turn++)
#define RESULT_OF(lane) ((lane) % RESULT_LANES)

/* A member's share of the work. */
typedef struct {
    uint part, first_result;
    bool has_results; /* the last group's teams may have none, and still meet its barriers */
    point corner;     /* at the first term of the first result */
    uint first_term, end_term;
} share;

INLINE share share_of(const tree_args *args) {
    uint item = get_global_id(0);
    share own = {item / (ITEMS_PER_OUTPUT * ITEM_STRIDE) * ITEM_STRIDE + item % ITEM_STRIDE};
    own.first_result = take_index(&own.part, args->teams) * RESULT_LANES;
    own.has_results = own.first_result < args->nest.count[ORDER_RESULTS];
    own.corner = advanced(&args->nest, origin_of(&args->nest), ORDER_RESULTS, own.first_result);
    uint start = own.part * args->part_terms;
    own.first_term = start + RANK_IN_OUTPUT * TERM_LANES;
    own.end_term =
        own.has_results ? min(start + args->part_terms, args->nest.count[ORDER_TERMS]) : 0;
    return own;
}

#define EACH_BATCH(term, own)                                                                      \
    ROLLED(uint term = (own)->first_term; term < (own)->end_term;                                  \
           term += TURNS * ITEMS_PER_OUTPUT * TERM_LANES)

INLINE void lanes_of_term(const nest_args *args, const share *own, uint term,
                          lane_coordinates *here) {
    lanes_along(args, advanced(args, own->corner, ORDER_TERMS, term),
                first_loop(LANES_ARE_TERMS ? ORDER_TERMS : ORDER_RESULTS), LANES,
                term < own->end_term ? ALL_OF(LANES) : 0, here);
}

/* The packs of the first input that a member takes together. */
typedef struct {
    lane_coordinates spots[TURNS];
    vector_bits loaded[TURNS];
} batch;

INLINE void load_batch(INPUT(1) input, const nest_args *args, const share *own, uint term,
                       batch *some) {
    EACH_TURN(turn) {
        lanes_of_term(args, own, term + turn * ITEMS_PER_OUTPUT * TERM_LANES, &some->spots[turn]);
        some->loaded[turn] = load_1(input, args, &some->spots[turn], LANES);
    }
}

/* Runs the statement after it for each term of the batch that exists. */
#define EACH_TERM(some, turn, lane)                                                                \
    EACH_TURN(turn) EACH_LANE(lane, LANES) if ((some).spots[turn].is_read >> lane & 1)

INLINE number term_in(const nest_args *args, const batch *some, int turn, int lane) {
    return decode(1, bits_in(1, some->loaded[turn], lane), &args->numbers);
}

#if IN_TWO_STAGES
#define DECLARE_SCRATCH(type) global type *scratch,
#else
#define DECLARE_SCRATCH(type)
#endif

INLINE uint place_in_scratch(const tree_args *args, const share *own, uint part) {
    return part * args->nest.count[ORDER_RESULTS] + own->first_result;
}

#define LEAVE_IN_SCRATCH(args, own, values)                                                        \
    if ((own)->has_results && RANK_IN_OUTPUT == 0)                                                 \
        EACH_LANE(lane, RESULT_LANES)                                                              \
    scratch[place_in_scratch(args, own, (own)->part) + lane] = (values)[lane]
