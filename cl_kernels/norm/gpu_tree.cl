/* softmax and the norms on a GPU: the `tree` variant. norm/statistics.cl has the formulas. In the
 * words of gpu/tree.cl, a result is a normalization group (the elements that share their
 * statistics), and its terms are the group's elements.
 *
 * A work-item reads its share of the elements three times: for the centre (the mean, or a softmax's
 * largest element), for the spread (the sum of (x - centre)^2, or of exp(x - centre)), and to write
 * the normalized values. After each of the first two passes it merges with the other work-items of
 * its normalization group. A large group may be divided into splits, each for other work-items
 * (split-K). The main kernel then only makes the first two passes, and leaves a summary of each
 * split in scratch memory. Each work-item of the final kernel joins all the summaries of its
 * normalization group, and writes its share of its split.
 *
 * Options: those of gpu/tree.cl and of norm/statistics.cl, and
 * IN_TWO_STAGES  1 if there are several splits, and so a final kernel
 * IS_FINAL       1 in that final kernel */
#define IS_SPLIT IN_TWO_STAGES
#include "cl_kernels/gpu/tree.cl"
#include "cl_kernels/norm/merge_statistics.cl"

#define LOAD(operand) loaded[operand] = load_##operand(input##operand, args, &coordinates, LANES);
#define DECODE(operand)                                                                            \
    x[operand - 1] = decode(operand, bits_in(operand, loaded[operand], lane), &args->numbers);

/* Starts the running sums. A layer norm (HAS_MEAN) sums the distances from a pivot, the first
 * element of its normalization group, to lose less to rounding. The others need no pivot. */
INLINE void start_measures(EACH_ADDEND(DECLARE_INPUT) const nest_args *args,
                           const item_share *share, measures *norm_groups) {
    lane_coordinates coordinates;
    vector_bits loaded[MAX_OPERANDS];
    lanes_of_term(args, share, 0, &coordinates);
    EACH_ADDEND(LOAD);
    EACH_INDEX(lane, RESULT_LANES) {
        real x[ADDENDS];
        EACH_ADDEND(DECODE);
        norm_groups[lane] = measures_about(HAS_MEAN ? element_of(x) : 0);
    }
}

/* LOAD_RESIDUALS loads the residual's vectors beside a batch, and WITH_RESIDUAL adds one of their
 * lanes to a term. */
#ifdef ADDS_RESIDUAL
#define LOAD_RESIDUALS(batch)                                                                      \
    vector_bits residuals[TURNS];                                                                  \
    EACH_TURN(turn) residuals[turn] = load_2(input2, args, &(batch).coordinates[turn], LANES)
#define WITH_RESIDUAL(x, turn, lane)                                                               \
    ((x) + decode(RESIDUAL, bits_in(RESIDUAL, residuals[turn], lane), &args->numbers))
#else
#define LOAD_RESIDUALS(batch)
#define WITH_RESIDUAL(x, turn, lane) (x)
#endif

/* One pass over the work-item's elements, which hands each to `add_to`. */
#define PASS_OVER_TERMS(add_to)                                                                    \
    EACH_BATCH(term, share) {                                                                      \
        term_batch batch;                                                                          \
        load_batch(input1, args, share, term, &batch);                                             \
        LOAD_RESIDUALS(batch);                                                                     \
        EACH_TERM(args, batch, turn, lane) {                                                       \
            add_to(&norm_groups[RESULT_OF(lane)], WITH_RESIDUAL(batch.terms[lane], turn, lane));   \
        }                                                                                          \
    }

/* Makes the first two passes, and gives a summary for each of the work-item's normalization
 * groups. */
INLINE void measure(EACH_ADDEND(DECLARE_INPUT) const nest_args *args, const item_share *share,
                    item_merge items, summary *measured) {
    measures norm_groups[RESULT_LANES];
    start_measures(EACH_ADDEND(PASS_INPUT) args, share, norm_groups);
    if (HAS_CENTRE) {
        PASS_OVER_TERMS(add_to_centre);
        EACH_RESULT_IN_TURN {
            measures sums = norm_groups[0];
            settle_centre(&sums, &args->numbers, items);
            SHIFT_IN(norm_groups, sums);
        }
    }
    PASS_OVER_TERMS(add_to_spread);
    EACH_RESULT_IN_TURN {
        measures sums = norm_groups[0];
        summary joined = settle_spread(&sums, items);
        SHIFT_IN(norm_groups, sums);
        SHIFT_IN(measured, joined);
    }
}

/* Normalizes and stores the vector of elements that starts at `term`. */
INLINE void write_term(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const nest_args *args,
                       const item_share *share, uint term, const statistics *group_statistics,
                       peaks *seen) {
    lane_coordinates coordinates;
    vector_bits loaded[MAX_OPERANDS];
    result_bits values[LANES];
    lanes_of_term(args, share, term, &coordinates);
    EACH_INPUT(LOAD);
    EACH_INDEX(lane, LANES) {
        real x[MOST_INPUTS];
        EACH_INPUT(DECODE);
        values[lane] = normalized(x, group_statistics[RESULT_OF(lane)], &args->numbers,
                                  coordinates.is_element >> lane & 1, seen);
    }
    store_lanes(output, args, &coordinates, LANES, values);
}

#if IN_TWO_STAGES
#define DECLARE_SCRATCH global summary *scratch,
#else
#define DECLARE_SCRATCH
#endif

KERNEL norm_gpu_tree(OUTPUT output,
                     EACH_INPUT(DECLARE_INPUT) DECLARE_SCRATCH tree_args args DECLARE_STATUS) {
    DECLARE_MERGE(items, &args);
    const numbers_args *numbers = &args.nest.numbers;
    item_share share;
    find_share(&args, &share);
    summary measured[RESULT_LANES] = {{0}};
#if IS_FINAL
    if (!share.has_results)
        return;
    global const summary *splits = scratch + place_in_scratch(&args, &share, 0);
    EACH_RESULT_IN_TURN {
        summary joined =
            join_splits(splits++, args.split_count, args.nest.count[ORDER_RESULTS], numbers);
        SHIFT_IN(measured, joined);
    }
#else
    measure(EACH_ADDEND(PASS_INPUT)(&args.nest), &share, items, measured);
#endif
#if IN_TWO_STAGES && !IS_FINAL
    LEAVE_IN_SCRATCH(&args, &share, measured);
#else
    statistics group_statistics[RESULT_LANES];
    EACH_INDEX(lane, RESULT_LANES) {
        group_statistics[lane] = statistics_from(measured[lane], numbers);
    }
    peaks seen = NO_PEAKS;
    ROLLED(uint term = share.first_term; term < share.end_term; term += share.term_step) {
        write_term(output, EACH_INPUT(PASS_INPUT)(&args.nest), &share, term, group_statistics,
                   &seen);
    }
    REPORT_PEAKS(seen);
#endif
}
