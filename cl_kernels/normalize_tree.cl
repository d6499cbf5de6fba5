/* softmax and the norms on a GPU: the `tree` variant. Its results are the sets. In two stages, the
 * first leaves a summary of each part in scratch memory, and each team of the second joins those
 * and writes its own part. */
#define IS_A_PART IN_TWO_STAGES
#include "cl_kernels/team_statistics.cl"
#include "cl_kernels/tree.cl"

INLINE void start_measures(INPUT(1) input, const nest_plan *plan, const share *own,
                           measures *sets) {
    spot first;
    spot_of_term(plan, own, 0, &first);
    pack pivots = HAS_MOMENTS ? load_1(input, plan, &first, LANES) : 0;
    EACH_LANE(lane, RESULT_LANES) {
        sets[lane] = measures_about(decode(1, bits_in(1, pivots, lane), &plan->numbers));
    }
}

#define PASS_OVER_TERMS(add_to)                                                                    \
    EACH_BATCH(term, own) {                                                                        \
        batch some;                                                                                \
        load_batch(input, plan, own, term, &some);                                                 \
        EACH_TERM(some, turn, lane) {                                                              \
            add_to(&sets[RESULT_OF(lane)], term_in(plan, &some, turn, lane));                      \
        }                                                                                          \
    }

INLINE void measure(INPUT(1) input, const nest_plan *plan, const share *own, local partial *shared,
                    summary *all) {
    measures sets[RESULT_LANES];
    start_measures(input, plan, own, sets);
    PASS_OVER_TERMS(add_to_centre);
    EACH_LANE(lane, RESULT_LANES) {
        settle_centre(&sets[lane], &plan->numbers, shared);
    }
    PASS_OVER_TERMS(add_to_spread);
    EACH_LANE(lane, RESULT_LANES) {
        all[lane] = settle_spread(&sets[lane], shared);
    }
}

#define LOAD(operand) loaded[operand] = load_##operand(input##operand, plan, &here, LANES);
#define DECODE(operand)                                                                            \
    x[operand - 1] = decode(operand, bits_in(operand, loaded[operand], lane), &plan->numbers);

INLINE void write_term(OUTPUT output, EACH_INPUT(DECLARE_INPUT) const nest_plan *plan,
                       const share *own, uint term, const statistics *all, peaks *seen) {
    spot here;
    pack loaded[PLAN_OPERANDS];
    result_bits values[LANES];
    spot_of_term(plan, own, term, &here);
    EACH_INPUT(LOAD);
    EACH_LANE(lane, LANES) {
        real x[BIAS];
        EACH_INPUT(DECODE);
        values[lane] =
            normalized(x, all[RESULT_OF(lane)], &plan->numbers, here.is_element >> lane & 1, seen);
    }
    store_spot(output, plan, &here, LANES, values);
}

KERNEL normalize_tree(OUTPUT output, EACH_INPUT(DECLARE_INPUT) DECLARE_SCRATCH(summary)
                                         tree_plan plan DECLARE_STATUS) {
    TEAM_MEMORY(shared);
    const numbers_plan *numbers = &plan.nest.numbers;
    share own = share_of(&plan);
    summary measured[RESULT_LANES];
#if FINISHES
    if (!own.has_results)
        return;
    EACH_LANE(lane, RESULT_LANES) {
        measured[lane] = join_parts(scratch + place_in_scratch(&plan, &own, 0) + lane,
                                    plan.part_count, plan.nest.count[WALK_RESULTS], numbers);
    }
#else
    measure(input1, &plan.nest, &own, shared, measured);
#endif
#if IN_TWO_STAGES && !FINISHES
    LEAVE_IN_SCRATCH(&plan, &own, measured);
#else
    statistics all[RESULT_LANES];
    EACH_LANE(lane, RESULT_LANES) {
        all[lane] = statistics_from(measured[lane], numbers);
    }
    peaks seen = NO_PEAKS;
    ROLLED(uint term = own.first_term; term < own.end_term; term += TEAM_SIZE * TERM_LANES) {
        write_term(output, EACH_INPUT(PASS_INPUT) & plan.nest, &own, term, all, &seen);
    }
    REPORT_PEAKS(seen);
#endif
}
