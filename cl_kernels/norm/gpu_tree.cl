/* softmax and the norms on a GPU: the `tree` variant. Its results are the sets. In two stages, the
 * first leaves a summary of each part in scratch memory, and each team of the second joins those
 * and writes its own part. */
#define IS_A_PART IN_TWO_STAGES
#include "cl_kernels/gpu/tree.cl"
#include "cl_kernels/norm/merge_statistics.cl"

INLINE void start_measures(INPUT(1) input, const nest_args *args, const share *own,
                           measures *sets) {
    lane_coordinates first;
    lanes_of_term(args, own, 0, &first);
    vector_bits pivots = HAS_MOMENTS ? load_1(input, args, &first, LANES) : 0;
    EACH_LANE(lane, RESULT_LANES) {
        sets[lane] = measures_about(decode(1, bits_in(1, pivots, lane), &args->numbers));
    }
}

#define PASS_OVER_TERMS(add_to)                                                                    \
    EACH_BATCH(term, own) {                                                                        \
        batch some;                                                                                \
        load_batch(input, args, own, term, &some);                                                 \
        EACH_TERM(some, turn, lane) {                                                              \
            add_to(&sets[RESULT_OF(lane)], term_in(args, &some, turn, lane));                      \
        }                                                                                          \
    }

INLINE void measure(INPUT(1) input, const nest_args *args, const share *own, local partial *shared,
                    summary *all) {
    measures sets[RESULT_LANES];
    start_measures(input, args, own, sets);
    PASS_OVER_TERMS(add_to_centre);
    EACH_LANE(lane, RESULT_LANES) {
        settle_centre(&sets[lane], &args->numbers, shared);
    }
    PASS_OVER_TERMS(add_to_spread);
    EACH_LANE(lane, RESULT_LANES) {
        all[lane] = settle_spread(&sets[lane], shared);
    }
}

#define LOAD(operand) loaded[operand] = load_##operand(input##operand, args, &here, LANES);
#define DECODE(operand)                                                                            \
    x[operand - 1] = decode(operand, bits_in(operand, loaded[operand], lane), &args->numbers);

INLINE void write_term(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const nest_args *args,
                       const share *own, uint term, const statistics *all, peaks *seen) {
    lane_coordinates here;
    vector_bits loaded[MAX_OPERANDS];
    result_bits values[LANES];
    lanes_of_term(args, own, term, &here);
    EACH_INPUT(LOAD);
    EACH_LANE(lane, LANES) {
        real x[BIAS];
        EACH_INPUT(DECODE);
        values[lane] =
            normalized(x, all[RESULT_OF(lane)], &args->numbers, here.is_element >> lane & 1, seen);
    }
    store_lanes(output, args, &here, LANES, values);
}

KERNEL norm_gpu_tree(OUTPUT output, EACH_INPUT(DECLARE_INPUT) DECLARE_SCRATCH(summary)
                                        tree_args args DECLARE_STATUS) {
    MERGE_MEMORY(shared);
    const numbers_args *numbers = &args.nest.numbers;
    share own = share_of(&args);
    summary measured[RESULT_LANES];
#if FINISHES
    if (!own.has_results)
        return;
    EACH_LANE(lane, RESULT_LANES) {
        measured[lane] = join_parts(scratch + place_in_scratch(&args, &own, 0) + lane,
                                    args.part_count, args.nest.count[ORDER_RESULTS], numbers);
    }
#else
    measure(input1, &args.nest, &own, shared, measured);
#endif
#if IN_TWO_STAGES && !FINISHES
    LEAVE_IN_SCRATCH(&args, &own, measured);
#else
    statistics all[RESULT_LANES];
    EACH_LANE(lane, RESULT_LANES) {
        all[lane] = statistics_from(measured[lane], numbers);
    }
    peaks seen = NO_PEAKS;
    ROLLED(uint term = own.first_term; term < own.end_term; term += ITEMS_PER_OUTPUT * TERM_LANES) {
        write_term(output, EACH_INPUT(PASS_INPUT) & args.nest, &own, term, all, &seen);
    }
    REPORT_PEAKS(seen);
#endif
}
