/* Reductions and pools on a GPU: the `tree` variant of both families. The pools have no GPU kernel
 * of their own; host/ops/pool/gpu.c expresses a pool as a reduction over its windows' taps.
 *
 * Each result is the sum, mean, product, largest, smallest or argmax of its terms. A work-item
 * combines its share of the terms of one vector of results into a partial result for each, its
 * fold. The ITEMS_PER_OUTPUT work-items that share those results then merge their folds in a binary
 * tree through local memory, and the first of them stores. The terms may also be divided into
 * splits, each for other work-items (split-K). The main kernel then leaves a fold for each split of
 * each result in scratch memory, and the final kernel merges those folds in place of the terms.
 *
 * Options: those of gpu/tree.cl, the REDUCE_ option of common/reducers.cl, and
 * IN_TWO_STAGES  1 if there are several splits, and so a final kernel
 * IS_FINAL       1 in that final kernel
 * HAS_WINDOWS    defined for a pool whose windows differ in length or in divisor, which also takes
 *                the options of common/pool_window.cl */
#include "cl_kernels/gpu/tree.cl"

#ifdef HAS_WINDOWS
#include "cl_kernels/common/pool_window.cl"

/* The loop nest (gpu/lane_coordinates.cl) gives every output the longest window, a fixed stride
 * from the one before. Its last four affine indices are the output's row and column, and the bounds
 * checks of the two tap loops. */
enum { AFFINE_ROW = AFFINES - 4, AFFINE_COLUMN, AFFINE_ROW_TAP, AFFINE_COLUMN_TAP };

/* Moves the input's address, which is affine index 1, to the output's true window. Starts each
 * tap's bounds check so late that it fails past the window's end. Returns what a mean divides
 * by. */
INLINE float enter_window(const tree_args *args, item_share *share) {
    int *value = share->corner.value;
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
#define enter_window(args, share) (args)->nest.numbers.terms
#endif

/* For argmax, the term's number among the terms of its result. Other reductions have no POSITION
 * index, and get 0. */
INLINE int position_at(const point *at) {
    int position = 0;
    EACH_AFFINE(affine) {
        position = roles[affine] == POSITION ? at->value[affine] : position;
    }
    return position;
}

/* Folds the work-item's terms into `folds`. A batch of a few vectors is folded with the cheap
 * add_term(), and only then merged, which compensates a sum's rounding. */
INLINE void fold_terms(INPUT(1) input, const nest_args *args, const item_share *share,
                       partial *folds) {
    EACH_BATCH(term, share) {
        term_batch batch;
        partial batch_folds[RESULT_LANES];
        load_batch(input, args, share, term, &batch);
        EACH_LANE(lane, RESULT_LANES) {
            batch_folds[lane] = partial_of_nothing();
        }
        EACH_TERM(batch, turn, lane) {
            batch_folds[RESULT_OF(lane)] =
                add_term(batch_folds[RESULT_OF(lane)], term_in(args, &batch, turn, lane),
                         position_at(&batch.coordinates[turn].lanes[lane]));
        }
        EACH_LANE(lane, RESULT_LANES) {
            folds[lane] = merge(folds[lane], batch_folds[lane]);
        }
    }
}

/* In the final kernel, merges the work-item's share of the folds that the splits left. */
INLINE void fold_splits(global const partial *scratch, const tree_args *args,
                        const item_share *share, partial *folds) {
    uint count = share->has_results ? args->split_count : 0;
    _Pragma("unroll 4") for (uint split = ITEM_IN_MERGE; split < count; split += ITEMS_PER_OUTPUT) {
        EACH_LANE(lane, RESULT_LANES) {
            folds[lane] = merge(folds[lane], scratch[place_in_scratch(args, share, split) + lane]);
        }
    }
}

INLINE void store_results(OUTPUT output, const nest_args *args, const item_share *share,
                          const partial *folds, float terms) {
    lane_coordinates coordinates;
    result_bits values[RESULT_LANES];
    lanes_along(args, share->corner, first_loop(ORDER_RESULTS), RESULT_LANES, ALL_OF(RESULT_LANES),
                &coordinates);
    EACH_LANE(lane, RESULT_LANES) {
        values[lane] = conclude(folds[lane], terms, &args->numbers);
    }
    store_lanes(output, args, &coordinates, RESULT_LANES, values);
}

KERNEL reduce_gpu_tree(OUTPUT output, INPUT(1) input, DECLARE_SCRATCH(partial) tree_args args) {
    MERGE_MEMORY(merge_memory);
    item_share share = share_of(&args);
    float terms = enter_window(&args, &share);
    partial folds[RESULT_LANES];
    EACH_LANE(lane, RESULT_LANES) {
        folds[lane] = partial_of_nothing();
    }
#if IS_FINAL
    fold_splits(scratch, &args, &share, folds);
#else
    fold_terms(input, &args.nest, &share, folds);
#endif
    EACH_LANE(lane, RESULT_LANES) {
        folds[lane] = merge_items(folds[lane], merge_memory);
    }
#if IN_TWO_STAGES && !IS_FINAL
    LEAVE_IN_SCRATCH(&args, &share, folds);
#else
    if (share.has_results && ITEM_IN_MERGE == 0)
        store_results(output, &args.nest, &share, folds, terms);
#endif
}
