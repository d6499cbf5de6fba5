/* What the `tree` variants share: how a work-item finds and loads its terms, the numbers that are
 * combined into one result. reduce/gpu_tree.cl (reductions and pools) and norm/gpu_tree.cl include
 * it, and host/ops/gpu/tree.c plans them.
 *
 * The problem is a loop nest (gpu/lane_coordinates.cl) whose loops form two iteration orders:
 * ORDER_RESULTS over the results, and ORDER_TERMS over the terms of one result. ITEMS_PER_OUTPUT
 * work-items share one vector of results. They take turns at its terms, a vector at a time, and
 * then merge what they have through local memory, in the binary tree that names the variants.
 * ITEM_IN_MERGE is a work-item's number among them. Where the results are too few to fill the
 * device, the terms are also cut into ranges, called splits (split-K). Each split has work-items of
 * its own, which leave their partial results in scratch memory for a final kernel, compiled from
 * the same source.
 *
 * Options, besides those of gpu/lane_coordinates.cl and common/element.cl:
 * ITEMS_PER_OUTPUT  how many work-items share one vector of results; a power of two
 * ITEM_STRIDE       the distance between their ids. The work-items between them take neighbouring
 *                   results
 * LANES_ARE_TERMS   1 if a vector's lanes are neighbouring terms of one result, and 0 if they are
 *                   the same term of neighbouring results
 * IN_TWO_STAGES     1 if there are several splits, and so a final kernel
 * IS_FINAL          1 in that final kernel */
#include "cl_kernels/common/merge_items.cl"
#include "cl_kernels/gpu/lane_coordinates.cl"

enum {
    LANES = MOST_LANES,
    TERM_LANES = LANES_ARE_TERMS ? LANES : 1,
    RESULT_LANES = LANES / TERM_LANES,
    TURNS = 4, /* how many vectors a work-item loads before it uses any, to hide latency */
};

#define EACH_TURN(turn) UNROLLED(int turn = 0; turn < TURNS; turn++)
/* Which of the work-item's results a lane of a loaded vector belongs to. */
#define RESULT_OF(lane) ((lane) % RESULT_LANES)

/* A work-item's share: the results and the terms that it takes. Of the terms from `first_term` up
 * to `end_term`, it takes every ITEMS_PER_OUTPUT-th vector. */
typedef struct {
    uint split, first_result;
    bool has_results; /* if not, the work-item must still reach its work-group's barriers */
    point corner;     /* where term 0 of the first result lies in the nest */
    uint first_term, end_term;
} item_share;

INLINE item_share share_of(const tree_args *args) {
    uint item = get_global_id(0);
    /* `split` starts as the number of the work-item's vector of results, counted through all the
     * splits. take_index() divides it into the split and the number within that split. */
    item_share share = {item / (ITEMS_PER_OUTPUT * ITEM_STRIDE) * ITEM_STRIDE + item % ITEM_STRIDE};
    share.first_result = take_index(&share.split, args->result_vectors) * RESULT_LANES;
    share.has_results = share.first_result < args->nest.count[ORDER_RESULTS];
    share.corner = advanced(&args->nest, origin_of(&args->nest), ORDER_RESULTS, share.first_result);
    uint start = share.split * args->split_terms;
    share.first_term = start + ITEM_IN_MERGE * TERM_LANES;
    share.end_term =
        share.has_results ? min(start + args->split_terms, args->nest.count[ORDER_TERMS]) : 0;
    return share;
}

/* Loops over the work-item's terms, TURNS vectors at a time. */
#define EACH_BATCH(term, share)                                                                    \
    ROLLED(uint term = (share)->first_term; term < (share)->end_term;                              \
           term += TURNS * ITEMS_PER_OUTPUT * TERM_LANES)

/* The coordinates of the vector that starts at `term`. Past the share's end it has no lanes. */
INLINE void lanes_of_term(const nest_args *args, const item_share *share, uint term,
                          lane_coordinates *coordinates) {
    lanes_along(args, advanced(args, share->corner, ORDER_TERMS, term),
                first_loop(LANES_ARE_TERMS ? ORDER_TERMS : ORDER_RESULTS), LANES,
                term < share->end_term ? ALL_OF(LANES) : 0, coordinates);
}

/* The vectors of the first input that a work-item loads together. */
typedef struct {
    lane_coordinates coordinates[TURNS];
    vector_bits loaded[TURNS];
} term_batch;

INLINE void load_batch(INPUT(1) input, const nest_args *args, const item_share *share, uint term,
                       term_batch *batch) {
    EACH_TURN(turn) {
        lanes_of_term(args, share, term + turn * ITEMS_PER_OUTPUT * TERM_LANES,
                      &batch->coordinates[turn]);
        batch->loaded[turn] = load_1(input, args, &batch->coordinates[turn], LANES);
    }
}

/* Runs the next statement for each lane of the batch that holds a term. */
#define EACH_TERM(batch, turn, lane)                                                               \
    EACH_TURN(turn) EACH_LANE(lane, LANES) if ((batch).coordinates[turn].is_read >> lane & 1)

INLINE number term_in(const nest_args *args, const term_batch *batch, int turn, int lane) {
    return decode(1, bits_in(1, batch->loaded[turn], lane), &args->numbers);
}

/* Declares the kernel's scratch buffer, if it has one. */
#if IN_TWO_STAGES
#define DECLARE_SCRATCH(type) global type *scratch,
#else
#define DECLARE_SCRATCH(type)
#endif

/* Scratch memory is an array [split][result]. */
INLINE uint place_in_scratch(const tree_args *args, const item_share *share, uint split) {
    return split * args->nest.count[ORDER_RESULTS] + share->first_result;
}

/* Stores the split's merged values, from the first of the work-items that share them. */
#define LEAVE_IN_SCRATCH(args, share, values)                                                      \
    if ((share)->has_results && ITEM_IN_MERGE == 0)                                                \
        EACH_LANE(lane, RESULT_LANES)                                                              \
    scratch[place_in_scratch(args, share, (share)->split) + lane] = (values)[lane]
