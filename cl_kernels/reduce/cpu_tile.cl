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
 * Options: those of cpu/tile_position.cl and cpu/tile_memory.cl, the REDUCE_ option of
 * common/reducers.cl, and
 * REDUCED_ROWS   how many consecutive rows of a tile belong to the same results
 * REDUCES_LANES  1 if a row's lanes are terms of one result, and 0 if they are 16 results */
#include "cl_kernels/cpu/tile_memory.cl"

#include "cl_kernels/common/reducers.cl"

/* SHORT_RUN tiles are summed without compensation, and then merged into the compensated total. */
enum { RESULT_ROWS = ROWS / REDUCED_ROWS, SHORT_RUN = 32 };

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

/* Adds each row of the tile to its fold. A lane outside the input, where a FILL check fails,
 * changes nothing. */
INLINE void fold_tile(const tile *current, global const void *input, partial *folds) {
    words rows[ROWS];
    number terms[ROWS];
    int16 positions[ROWS];
    load_tile(current, 1, input, rows);
    EACH_ROW(row) {
        terms[row] = decode(1, CONVERT(INPUT_BITS, rows[row]), &current->args->numbers);
        positions[row] = positions_in(current, row);
    }
    if (!holds_throughout(current, FILL))
        EACH_ROW(row) {
            int16 exists = holds_in(current, FILL, row);
            terms[row] = number_mask_of(exists) ? terms[row] : neutral();
            positions[row] = exists ? positions[row] : INT_MAX;
        }
    EACH_ROW(row) {
        folds[row] = add_term(folds[row], terms[row], positions[row]);
    }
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
INLINE void fold_run(tile_cursor *cursor, int count, global const void *input, partial *results) {
    partial folds[ROWS];
    EACH_ROW(row) {
        folds[row] = partial_of_nothing();
    }
    ROLLED(; count > 0; count--) {
        prefetch_tile(&cursor->ahead, 1, input);
        fold_tile(&cursor->current, input, folds);
        advance_tile(cursor);
    }
    EACH_ROW(row) {
        results[row / REDUCED_ROWS] = merge(results[row / REDUCED_ROWS], folds[row]);
    }
}

OUT_OF_LINE void reduce_tiles(int item, global void *output, global const void *input,
                              const tile_args *restrict args) {
    int counters[2][MAX_OUTER_LOOPS];
    tile_cursor cursor = tile_cursor_of(args, item, counters);
    ROLLED(int count = tiles_of(args, item); count > 0; count -= args->tiles_per_result) {
        tile start = cursor.current;
        partial results[RESULT_ROWS];
        UNROLLED(int result = 0; result < RESULT_ROWS; result++) {
            results[result] = partial_of_nothing();
        }
        ROLLED(int left = args->tiles_per_result; left > 0; left -= SHORT_RUN) {
            fold_run(&cursor, min(left, (int)SHORT_RUN), input, results);
        }
        store_results(&start, output, results);
    }
}

KERNEL reduce_cpu_tile(global void *output, global const void *input, tile_args args) {
    reduce_tiles(get_global_id(0), output, input, &args);
}
