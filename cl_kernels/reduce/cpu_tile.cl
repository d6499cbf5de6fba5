/* Reductions on a processor: the `tile` variant. Each result is the sum, mean, product, largest,
 * smallest or argmax of its terms. A pool whose window is the whole plane runs here too.
 *
 * A tile is ROWS vectors of 16 lanes, cut from the problem's loop nest, which is the op and its
 * layouts as nested loops (layouts/nest.h). The reduced loops are innermost, so `tiles_per_result`
 * consecutive tiles feed the same results. A work-item takes a range of such runs of tiles. Each
 * lane of each row folds its own terms, that is, combines them into one `partial` result, its fold.
 * Then every REDUCED_ROWS consecutive rows merge into one, and so do the lanes if they are terms of
 * one result.
 *
 * Where the results lie innermost and are more than a tile holds, one run would read only a little
 * of each page. Several runs then take turns of a few tiles each, with their folds in private
 * memory, and `tiles_per_result` counts the tiles of them all.
 *
 * If there are too few results for the cores, each run of tiles is divided into splits, one for
 * each work-item, which leaves its folds in scratch memory. A final launch of the same program,
 * whose `tiles_per_item` is 0, merges those.
 *
 * Options: those of cpu/tile_position.cl and cpu/tile_memory.cl, the REDUCE_ option of
 * common/reducers.cl, and
 * REDUCED_ROWS   how many consecutive rows of a tile belong to the same results
 * REDUCES_LANES  1 if a row's lanes are terms of one result, and 0 if they are 16 results
 * TAKES_TURNS    1 if runs take turns
 * SPLITS_TERMS   defined if there are splits */
#include "cl_kernels/cpu/tile_memory.cl"

#include "cl_kernels/common/reducers.cl"

/* SHORT_RUN tiles are summed without compensation, and then merged into the compensated total. */
enum { RESULT_ROWS = ROWS / REDUCED_ROWS, SHORT_RUN = 32 };

/* The rows of one result take turns among its folds. Each has its own, except in an argmax, whose
 * folds would then overflow the registers. */
#ifdef REDUCE_argmax
enum { FOLDS_PER_RESULT = REDUCED_ROWS < 4 ? REDUCED_ROWS : 4 };
#else
enum { FOLDS_PER_RESULT = REDUCED_ROWS };
#endif
enum { FOLDS = RESULT_ROWS * FOLDS_PER_RESULT };

#define EACH_FOLD(fold) UNROLLED(int fold = 0; fold < FOLDS; fold++)
#define EACH_RESULT(result) UNROLLED(int result = 0; result < RESULT_ROWS; result++)

/* For argmax, the number of each lane's term among the terms of its result. Other reductions have
 * no POSITION index, and get 0. */
INLINE int16 positions_in(const tile *current, int row) {
    int16 positions = 0;
    EACH_AFFINE(affine) {
        if (roles[affine] == POSITION)
            positions = values_in(current, affine, row);
    }
    return positions;
}

/* Adds each row of the tile to its fold. Unless the tile `is_whole`, it has lanes outside the
 * input, where a FILL check fails, and those change nothing. */
INLINE void fold_rows(const tile *current, const words *rows, bool is_whole, partial *folds) {
    EACH_ROW(row) {
        int16 exists = is_whole ? -1 : holds_in(current, FILL, row);
        number term = decode(1, CONVERT(INPUT_BITS, rows[row]), &current->args->numbers);
        int fold = row / REDUCED_ROWS * FOLDS_PER_RESULT + row % FOLDS_PER_RESULT;
        folds[fold] = add_term(folds[fold], number_mask_of(exists) ? term : neutral(),
                               exists ? positions_in(current, row) : INT_MAX);
    }
}

INLINE void fold_tile(const tile *current, global const void *input, partial *folds) {
    words rows[ROWS];
    load_tile(current, 1, input, rows);
    if (holds_throughout(current, FILL))
        fold_rows(current, rows, true, folds);
    else
        fold_rows(current, rows, false, folds);
}

/* Merges the 16 lanes, by swapping halves, quarters, pairs and neighbours. Lane 0 has the
 * result. */
INLINE partial merge_lanes(partial fold) {
#define MERGE_WITH(lanes) fold = merge(fold, (partial){fold.value.lanes, fold.aside.lanes})
    MERGE_WITH(s89abcdef01234567);
    MERGE_WITH(s45670123cdef89ab);
    MERGE_WITH(s23016745ab89efcd);
    MERGE_WITH(s1032547698badcfe);
    return fold;
}

/* Finishes and stores the results of a run of tiles, of which `current` is the first. */
INLINE void store_results(const tile *current, global void *output, const partial *results) {
    const numbers_args *numbers = &current->args->numbers;
    ROLLED(int result = 0; result < RESULT_ROWS; result++) {
        int row = result * REDUCED_ROWS;
        partial fold = REDUCES_LANES ? merge_lanes(results[result]) : results[result];
        /* The mask zeroes the output's padding lanes. */
        result_lanes values = {conclude(fold, numbers->terms, numbers) &
                               CONVERT(RESULT_BITS, holds_in(current, ZERO, row))};
        store_row(current, output, row, REDUCES_LANES ? 1 : LANES, &values);
    }
}

/* Folds the next `count` tiles in registers, and merges them into the results. */
INLINE void fold_short_run(tile_cursor *cursor, int count, global const void *input,
                           partial *results) {
    partial folds[FOLDS];
    EACH_FOLD(fold) {
        folds[fold] = partial_of_nothing();
    }
    ROLLED(; count > 0; count--) {
        prefetch_tile(cursor, 1, input);
        fold_tile(&cursor->current, input, folds);
        advance_tile(cursor);
    }
    EACH_FOLD(fold) {
        int result = fold / FOLDS_PER_RESULT;
        results[result] = merge(results[result], folds[fold]);
    }
}

/* The folds of the runs that are under way. */
typedef partial run_results[TAKES_TURNS ? MOST_RUNS_AT_ONCE : 1][RESULT_ROWS];

#define RUNS (TAKES_TURNS ? args->runs_at_once : 1)
#define EACH_RUN(run) ROLLED(int run = 0; run < RUNS; run++)

/* Sets the results to the folds of the next `count` tiles. */
INLINE void fold_runs(tile_cursor *cursor, int count, global const void *input,
                      run_results results) {
    const tile_args *args = cursor->current.args;
    EACH_RUN(run) {
        EACH_RESULT(result) {
            results[run][result] = partial_of_nothing();
        }
    }
    ROLLED(int turn = TAKES_TURNS ? args->tiles_per_turn : count; count > 0; count -= RUNS * turn) {
        EACH_RUN(run) {
            ROLLED(int left = turn; left > 0; left -= SHORT_RUN) {
                fold_short_run(cursor, min(left, (int)SHORT_RUN), input, results[run]);
            }
        }
    }
}

/* The first tile of one of the runs that start together at the tile `first`. */
INLINE tile start_of_run(const tile_args *args, int first, int run) {
    int counters[MAX_OUTER_LOOPS];
    return tile_numbered(args, first + run * args->tiles_per_turn, counters);
}

#ifdef SPLITS_TERMS
#define IN_SCRATCH(item, run, result) scratch[((item)*RUNS + (run)) * RESULT_ROWS + (result)]

OUT_OF_LINE void fold_split(int item, global const void *input, global partial *scratch,
                            const tile_args *restrict args) {
    int counters[2][MAX_OUTER_LOOPS], before = item % args->splits * args->tiles_per_item;
    tile_cursor cursor =
        tile_cursor_at(args, item / args->splits * args->tiles_per_result + before, counters);
    run_results results;
    fold_runs(&cursor, min(args->tiles_per_item, args->tiles_per_result - before), input, results);
    EACH_RUN(run) {
        EACH_RESULT(result) {
            IN_SCRATCH(item, run, result) = results[run][result];
        }
    }
}

OUT_OF_LINE void merge_splits(int item, global void *output, global const partial *scratch,
                              const tile_args *restrict args) {
    EACH_RUN(run) {
        partial results[RESULT_ROWS];
        ROLLED(int result = 0; result < RESULT_ROWS; result++) {
            results[result] = partial_of_nothing();
            ROLLED(int split = 0; split < args->splits; split++) {
                results[result] =
                    merge(results[result], IN_SCRATCH(item * args->splits + split, run, result));
            }
        }
        tile start = start_of_run(args, item * args->tiles_per_result, run);
        store_results(&start, output, results);
    }
}

KERNEL reduce_cpu_tile(global void *output, global const void *input, global partial *scratch,
                       tile_args args) {
    if (args.tiles_per_item > 0)
        fold_split(get_global_id(0), input, scratch, &args);
    else
        merge_splits(get_global_id(0), output, scratch, &args);
}
#else
OUT_OF_LINE void reduce_tiles(int item, global void *output, global const void *input,
                              const tile_args *restrict args) {
    int counters[2][MAX_OUTER_LOOPS], first = item * args->tiles_per_item;
    tile_cursor cursor = tile_cursor_at(args, first, counters);
    ROLLED(int end = first + tiles_of(args, item); first < end; first += args->tiles_per_result) {
        tile start = cursor.current;
        run_results results;
        fold_runs(&cursor, args->tiles_per_result, input, results);
        EACH_RUN(run) {
            if (TAKES_TURNS)
                start = start_of_run(args, first, run);
            store_results(&start, output, results[run]);
        }
    }
}

KERNEL reduce_cpu_tile(global void *output, global const void *input, tile_args args) {
    reduce_tiles(get_global_id(0), output, input, &args);
}
#endif
