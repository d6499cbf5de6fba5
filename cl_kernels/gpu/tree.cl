/* What the `tree` variants share: how a work-item finds and loads its terms, the numbers that are
 * combined into one result. reduce/gpu_tree.cl (reductions and pools) and norm/gpu_tree.cl include
 * it, and host/ops/gpu/tree.c plans them.
 *
 * The problem is a loop nest (gpu/lane_coordinates.cl) whose loops form two iteration orders:
 * ORDER_RESULTS over the results, and ORDER_TERMS over the terms of one result. Several work-items,
 * the items per output, may share one vector of results. They take turns at its terms, a vector at
 * a time, and then merge what they have, in the binary tree that names the variants. Where they are
 * not neighbours, the work-items between them take neighbouring results. Their number and their
 * distance are arguments, so that one program serves all sizes.
 *
 * Where the results are too few to fill the device, the terms are also cut into ranges, called
 * splits (split-K). Each split has work-items of its own, which leave their partial results in
 * scratch memory for a final launch.
 *
 * Options, besides those of gpu/lane_coordinates.cl and gpu/subgroup_merge.cl:
 * SHARES_TERMS     0 if each work-item takes all the terms of its results, and nothing is merged
 * LANES_ARE_TERMS  1 if a vector's lanes are neighbouring terms of one result, and 0 if they are
 *                  the same term of neighbouring results */
#include "cl_kernels/gpu/lane_coordinates.cl"
#include "cl_kernels/gpu/subgroup_merge.cl"

enum {
    LANES = MOST_LANES,
    TERM_LANES = LANES_ARE_TERMS ? LANES : 1,
    RESULT_LANES = LANES / TERM_LANES,
    TURNS = 4, /* how many vectors a work-item loads before it uses any, to hide latency */
};

#define EACH_TURN(turn) EACH_INDEX(turn, TURNS)
/* Which of the work-item's results a lane of a loaded vector belongs to. */
#define RESULT_OF(lane) (LANES_ARE_TERMS ? 0 : (lane))

/* A loop over the results whose body has loops of its own, such as a merge. Mesa never unrolls such
 * a loop, and its counter as an index would put an array in private memory. So each round takes
 * element 0, and SHIFT_IN() then drops that element and appends the new one. */
#define EACH_RESULT_IN_TURN ROLLED(int done = 0; done < RESULT_LANES; done++)
#define SHIFT_IN(values, last)                                                                     \
    do {                                                                                           \
        EACH_LANE(lane, RESULT_LANES - 1) {                                                        \
            (values)[lane] = (values)[lane + 1];                                                   \
        }                                                                                          \
        (values)[RESULT_LANES - 1] = (last);                                                       \
    } while (0)

/* A work-item's share: the results and the terms that it takes. Of the terms from `first_term` up
 * to `end_term`, it takes a vector in every `term_step`. */
typedef struct {
    uint split, first_result;
    uint has_results; /* if not, the work-item must still reach its work-group's barriers */
    uint item, items; /* its number among the work-items that share its results, and their count */
    uint first_term, end_term, term_step;
    point corner; /* where term 0 of the first result lies in the nest */
} item_share;

/* log2 of the number of work-items that share an output, and of the distance between them. The
 * latter is the count of zeros below the lowest sharing bit, or 0 if there is none. */
#define ITEMS_SHIFT(args) (SHARES_TERMS ? popcount((args)->sharing_bits) : 0)
#define STRIDE_SHIFT(args)                                                                         \
    (SHARES_TERMS ? popcount(~(args)->sharing_bits & ((args)->sharing_bits - 1)) % 32 : 0)

/* Declares the item_merge `name`, with its local memory. */
#define DECLARE_MERGE(name, args)                                                                  \
    local partial name##_memory[SHARES_TERMS ? GROUP_SIZE : 1];                                    \
    item_merge name = {name##_memory, 1U << STRIDE_SHIFT(args),                                    \
                       1U << (STRIDE_SHIFT(args) + ITEMS_SHIFT(args)), SHARES_TERMS}

INLINE void find_share(const tree_args *args, item_share *share) {
    uint id = (uint)get_global_id(0) / GROUP_SIZE * GROUP_SIZE + LOCAL_ITEM;
    uint above = id >> STRIDE_SHIFT(args), below = id - (above << STRIDE_SHIFT(args));
    share->items = 1U << ITEMS_SHIFT(args);
    share->item = above & (share->items - 1);
    /* The number of the work-item's vector of results, counted through all the splits.
     * take_index() divides it into the split and the number within that split. */
    uint number = (above >> ITEMS_SHIFT(args) << STRIDE_SHIFT(args)) + below;
    share->first_result =
        (SHARES_TERMS ? take_index(&number, args->result_vectors) : number) * RESULT_LANES;
    share->split = SHARES_TERMS ? number : 0;
    share->has_results = share->first_result < args->nest.count[ORDER_RESULTS];
    go_to_origin(&args->nest, &share->corner);
    advance(&args->nest, &share->corner, ORDER_RESULTS, share->first_result);
    uint start = share->split * args->split_terms;
    share->first_term = start + share->item * TERM_LANES;
    share->end_term =
        share->has_results ? min(start + args->split_terms, args->nest.count[ORDER_TERMS]) : 0;
    share->term_step = share->items * TERM_LANES;
}

/* Loops over the work-item's terms, TURNS vectors at a time. */
#define EACH_BATCH(term, share)                                                                    \
    ROLLED(uint term = (share)->first_term; term < (share)->end_term;                              \
           term += TURNS * (share)->term_step)

/* The coordinates of the vector that starts at `term`. Past the share's end it has no lanes. */
INLINE void lanes_of_term(const nest_args *args, const item_share *share, uint term,
                          lane_coordinates *coordinates) {
    coordinates->lanes[0] = share->corner;
    advance(args, &coordinates->lanes[0], ORDER_TERMS, term);
    lanes_along(args, first_loop(LANES_ARE_TERMS ? ORDER_TERMS : ORDER_RESULTS), LANES,
                term < share->end_term ? ALL_OF(LANES) : 0, coordinates);
}

/* The vectors of the first input that a work-item loads together. */
typedef struct {
    lane_coordinates coordinates[TURNS];
    vector_bits loaded[TURNS];
    number terms[LANES]; /* the decoded lanes of one of them */
} term_batch;

INLINE void load_batch(INPUT(1) input, const nest_args *args, const item_share *share, uint term,
                       term_batch *batch) {
    EACH_TURN(turn) {
        lanes_of_term(args, share, term + (uint)turn * share->term_step, &batch->coordinates[turn]);
        batch->loaded[turn] = load_1(input, args, &batch->coordinates[turn], LANES);
    }
}

/* Decodes one turn's vector into `terms`. Returns false if none of its lanes holds a term. */
INLINE bool decode_turn(const nest_args *args, term_batch *batch, ptrdiff_t turn) {
    if (!batch->coordinates[turn].is_read)
        return false;
    EACH_INDEX(lane, LANES) {
        batch->terms[lane] = decode(1, bits_in(1, batch->loaded[turn], lane), &args->numbers);
    }
    return true;
}

/* Runs the next statement for each term of the batch, which is batch.terms[lane]. Unless IS_RAGGED,
 * one test serves all the lanes of a vector. */
#define EACH_TERM(args, batch, turn, lane)                                                         \
    EACH_TURN(turn)                                                                                \
    if (decode_turn(args, &(batch), turn))                                                         \
    EACH_INDEX(lane, LANES) if (!IS_RAGGED || (batch).coordinates[turn].is_read >> lane & 1)

/* Scratch memory is an array [split][result]. */
INLINE uint place_in_scratch(const tree_args *args, const item_share *share, uint split) {
    return split * args->nest.count[ORDER_RESULTS] + share->first_result;
}

/* Stores the split's merged values, from the first of the work-items that share them. */
#define LEAVE_IN_SCRATCH(args, share, values)                                                      \
    if ((share)->has_results && (share)->item == 0)                                                \
        EACH_LANE(lane, RESULT_LANES)                                                              \
    scratch[place_in_scratch(args, share, (share)->split) + lane] = (values)[lane]
