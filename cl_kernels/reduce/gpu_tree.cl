/* Reductions and pools on a GPU: the `tree` variant of both families. The pools have no GPU kernel
 * of their own; host/ops/pool/gpu.c expresses a pool as a reduction over its windows' taps.
 *
 * Each result is the sum, mean, product, largest, smallest or argmax of its terms. A work-item
 * combines its share of the terms of one vector of results into a partial result for each, its
 * fold. The work-items that share those results then merge their folds, and the first of them
 * stores. The terms may also be divided into splits, each for other work-items (split-K). The first
 * launch then leaves a fold for each split of each result in scratch memory, and a final launch of
 * the same program merges those folds in place of the terms.
 *
 * Options: those of gpu/tree.cl, the REDUCE_ option of common/reducers.cl, and
 * HAS_WINDOWS  defined for a pool whose windows differ in length or in divisor, which also takes
 *              the options of common/pool_window.cl
 * SCRATCH_OPERAND, UNUSED_KIND
 *              defined for a pool that takes a launch for each side. The first has scratch memory
 *              for operand 0 and the second for operand 1, and the op's own tensor of that number,
 *              which is of that kind, goes unused */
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
        EACH_TERM(args, batch, turn, lane) {
            batch_folds[RESULT_OF(lane)] =
                add_term(batch_folds[RESULT_OF(lane)], batch.terms[lane],
                         position_at(&batch.coordinates[turn].lanes[lane]));
        }
        EACH_INDEX(lane, RESULT_LANES) {
            folds[lane] = merge(folds[lane], batch_folds[lane]);
        }
    }
}

/* In the final launch, merges the work-item's share of the folds that the splits left. */
INLINE void fold_splits(global const partial *scratch, const tree_args *args,
                        const item_share *share, partial *folds) {
    uint count = share->has_results ? args->split_count : 0;
    _Pragma("unroll 4") for (uint split = share->item; split < count; split += share->items) {
        EACH_INDEX(lane, RESULT_LANES) {
            folds[lane] = merge(folds[lane], scratch[place_in_scratch(args, share, split) + lane]);
        }
    }
}

INLINE void store_results(OUTPUT output, const nest_args *args, const item_share *share,
                          const partial *folds, float terms) {
    lane_coordinates coordinates;
    result_bits values[RESULT_LANES];
    coordinates.lanes[0] = share->corner;
    lanes_along(args, first_loop(ORDER_RESULTS), RESULT_LANES, ALL_OF(RESULT_LANES), &coordinates);
    EACH_INDEX(lane, RESULT_LANES) {
        values[lane] = conclude(folds[lane], terms, &args->numbers);
    }
    store_lanes(output, args, &coordinates, RESULT_LANES, values);
}

#if defined(SCRATCH_OPERAND) && SCRATCH_OPERAND == 0
#define DECLARE_BUFFERS JOIN(WRITABLE_, UNUSED_KIND) unused, INPUT(1) input, OUTPUT output
#elif defined(SCRATCH_OPERAND)
#define DECLARE_BUFFERS OUTPUT output, JOIN(READABLE_, UNUSED_KIND) unused, INPUT(1) input
#elif SHARES_TERMS
#define MAY_SPLIT
#define DECLARE_BUFFERS OUTPUT output, INPUT(1) input, global partial *scratch
#else
#define DECLARE_BUFFERS OUTPUT output, INPUT(1) input
#endif

KERNEL reduce_gpu_tree(DECLARE_BUFFERS, tree_args args) {
    DECLARE_MERGE(items, &args);
    item_share share;
    find_share(&args, &share);
    float terms = enter_window(&args, &share);
    partial folds[RESULT_LANES];
    EACH_LANE(lane, RESULT_LANES) {
        folds[lane] = partial_of_nothing();
    }
#ifdef MAY_SPLIT
    bool is_final = args.split_terms == 0;
    if (is_final)
        fold_splits(scratch, &args, &share, folds);
    else
#endif
        fold_terms(input, &args.nest, &share, folds);
#if SHARES_TERMS
    EACH_RESULT_IN_TURN {
        partial total = merge_items(folds[0], items);
        SHIFT_IN(folds, total);
    }
#endif
#ifdef MAY_SPLIT
    if (args.split_count > 1 && !is_final) {
        LEAVE_IN_SCRATCH(&args, &share, folds);
        return;
    }
#endif
    if (share.has_results && share.item == 0)
        store_results(output, &args.nest, &share, folds, terms);
}
