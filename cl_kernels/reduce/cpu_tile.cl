/* Reductions, the `tile` variant. The reduced loops are innermost, and each row and lane of the
 * tile folds its own terms. Then the first REDUCED_ROWS of every so many rows merge, and the lanes
 * too if they are reduced. */
#include "cl_kernels/cpu/tile_memory.cl"

#include "cl_kernels/common/reducers.cl"

enum { RESULT_ROWS = ROWS / REDUCED_ROWS, SHORT_RUN = 32 };

INLINE int16 positions_in(const tile *here, int row) {
    int16 positions = 0;
    EACH_AFFINE(affine) {
        if (roles[affine] == POSITION)
            positions = values_in(here, affine, row);
    }
    return positions;
}

INLINE void fold_tile(const tile *here, global const void *input, partial *folds) {
    words rows[ROWS];
    number terms[ROWS];
    int16 positions[ROWS];
    load_tile(here, 1, input, rows);
    EACH_ROW(row) {
        terms[row] = decode(1, CONVERT(uint, rows[row]), &here->args->numbers);
        positions[row] = positions_in(here, row);
    }
    if (!holds_throughout(here, FILL))
        EACH_ROW(row) {
            int16 exists = holds_in(here, FILL, row);
            terms[row] = exists ? terms[row] : neutral();
            positions[row] = exists ? positions[row] : INT_MAX;
        }
    EACH_ROW(row) {
        folds[row] = add_term(folds[row], terms[row], positions[row]);
    }
}

/* Lane 0 gets the whole. */
INLINE partial merge_lanes(partial all) {
#define MERGE_WITH(lanes) all = merge(all, (partial){all.value.lanes, all.aside.lanes})
    MERGE_WITH(s89abcdef01234567);
    MERGE_WITH(s45670123cdef89ab);
    MERGE_WITH(s23016745ab89efcd);
    MERGE_WITH(s1032547698badcfe);
    return all;
}

INLINE void store_results(const tile *here, global void *output, const partial *results) {
    const numbers_args *numbers = &here->args->numbers;
    ROLLED(int result = 0; result < RESULT_ROWS; result++) {
        int row = result * REDUCED_ROWS;
        partial all = REDUCES_LANES ? merge_lanes(results[result]) : results[result];
        result_lanes values = {conclude(all, numbers->terms, numbers) &
                               CONVERT(RESULT_BITS, holds_in(here, ZERO, row))};
        store_row(here, output, row, REDUCES_LANES ? 1 : LANES, &values);
    }
}

/* Folds the next few tiles in registers, and merges them into the results. */
INLINE void fold_run(walker *order, int count, global const void *input, partial *results) {
    partial folds[ROWS];
    EACH_ROW(row) {
        folds[row] = partial_of_nothing();
    }
    ROLLED(; count > 0; count--) {
        prefetch_tile(&order->ahead, 1, input);
        fold_tile(&order->here, input, folds);
        advance_tile(order);
    }
    EACH_ROW(row) {
        results[row / REDUCED_ROWS] = merge(results[row / REDUCED_ROWS], folds[row]);
    }
}

OUT_OF_LINE void reduce_tiles(int item, global void *output, global const void *input,
                              const tile_args *restrict args) {
    int counters[2][MAX_OUTER_LOOPS];
    walker order = walker_of(args, item, counters);
    ROLLED(int count = tiles_of(args, item); count > 0; count -= args->tiles_per_result) {
        tile start = order.here;
        partial results[RESULT_ROWS];
        UNROLLED(int result = 0; result < RESULT_ROWS; result++) {
            results[result] = partial_of_nothing();
        }
        ROLLED(int left = args->tiles_per_result; left > 0; left -= SHORT_RUN) {
            fold_run(&order, min(left, (int)SHORT_RUN), input, results);
        }
        store_results(&start, output, results);
    }
}

KERNEL reduce_cpu_tile(global void *output, global const void *input, tile_args args) {
    reduce_tiles(get_global_id(0), output, input, &args);
}
