/* Reductions and pools on a GPU: the `tree` variant. In two stages, the first leaves a fold for
 * each part of each result in scratch memory, and the second, which FINISHES, merges them. */
#include "cl_kernels/gpu/tree.cl"

#ifdef HAS_WINDOWS
#include "cl_kernels/common/pool_window.cl"

/* The nest has the longest window, a stride from the last, and ends in these forms. */
enum { AFFINE_ROW = AFFINES - 4, AFFINE_COLUMN, AFFINE_ROW_TAP, AFFINE_COLUMN_TAP };

/* Moves the share to its own window, cut to its length, and returns what a mean divides by. */
INLINE float enter_window(const tree_args *args, share *own) {
    int *value = own->corner.value;
    window rows = window_at(&args->rows, value[AFFINE_ROW]);
    window columns = window_at(&args->columns, value[AFFINE_COLUMN]);
    value[1] += (rows.first - value[AFFINE_ROW] * args->rows.stride) * args->row_stride +
                (columns.first - value[AFFINE_COLUMN] * args->columns.stride) * args->column_stride;
    value[AFFINE_ROW_TAP] = args->nest.affines[AFFINE_ROW_TAP].limit - (rows.end - rows.first);
    value[AFFINE_COLUMN_TAP] =
        args->nest.affines[AFFINE_COLUMN_TAP].limit - (columns.end - columns.first);
    return (float)rows.counted * columns.counted;
}
#else
#define enter_window(args, own) (args)->nest.numbers.terms
#endif

INLINE int position_at(const point *at) {
    int position = 0;
    EACH_AFFINE(affine) {
        position = roles[affine] == POSITION ? at->value[affine] : position;
    }
    return position;
}

INLINE void fold_terms(INPUT(1) input, const nest_args *args, const share *own, partial *folds) {
    EACH_BATCH(term, own) {
        batch some;
        partial few[RESULT_LANES];
        load_batch(input, args, own, term, &some);
        EACH_LANE(lane, RESULT_LANES) {
            few[lane] = partial_of_nothing();
        }
        EACH_TERM(some, turn, lane) {
            few[RESULT_OF(lane)] = add_term(few[RESULT_OF(lane)], term_in(args, &some, turn, lane),
                                            position_at(&some.spots[turn].lanes[lane]));
        }
        EACH_LANE(lane, RESULT_LANES) {
            folds[lane] = merge(folds[lane], few[lane]);
        }
    }
}

INLINE void fold_parts(global const partial *scratch, const tree_args *args, const share *own,
                       partial *folds) {
    uint count = own->has_results ? args->part_count : 0;
    _Pragma("unroll 4") for (uint part = RANK_IN_OUTPUT; part < count; part += ITEMS_PER_OUTPUT) {
        EACH_LANE(lane, RESULT_LANES) {
            folds[lane] = merge(folds[lane], scratch[place_in_scratch(args, own, part) + lane]);
        }
    }
}

INLINE void store_results(OUTPUT output, const nest_args *args, const share *own,
                          const partial *folds, float terms) {
    lane_coordinates here;
    result_bits values[RESULT_LANES];
    lanes_along(args, own->corner, first_loop(ORDER_RESULTS), RESULT_LANES, ALL_OF(RESULT_LANES),
                &here);
    EACH_LANE(lane, RESULT_LANES) {
        values[lane] = conclude(folds[lane], terms, &args->numbers);
    }
    store_lanes(output, args, &here, RESULT_LANES, values);
}

KERNEL reduce_gpu_tree(OUTPUT output, INPUT(1) input, DECLARE_SCRATCH(partial) tree_args args) {
    MERGE_MEMORY(shared);
    share own = share_of(&args);
    float terms = enter_window(&args, &own);
    partial folds[RESULT_LANES];
    EACH_LANE(lane, RESULT_LANES) {
        folds[lane] = partial_of_nothing();
    }
#if FINISHES
    fold_parts(scratch, &args, &own, folds);
#else
    fold_terms(input, &args.nest, &own, folds);
#endif
    EACH_LANE(lane, RESULT_LANES) {
        folds[lane] = merge_items(folds[lane], shared);
    }
#if IN_TWO_STAGES && !FINISHES
    LEAVE_IN_SCRATCH(&args, &own, folds);
#else
    if (own.has_results && RANK_IN_OUTPUT == 0)
        store_results(output, &args.nest, &own, folds, terms);
#endif
}
