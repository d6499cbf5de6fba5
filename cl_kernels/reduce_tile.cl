/* Reductions, the `tile` variant. The reduced loops are innermost, and each row and lane of the
 * tile folds its own terms. Then the first REDUCED_ROWS of every so many rows merge, and the lanes
 * too if they are reduced. */
#include "cl_kernels/tile_memory.cl"

#include "cl_kernels/reducers.cl"

enum { RESULT_ROWS = ROWS / REDUCED_ROWS };

INLINE int16 positions_in(const tile *here, int row) {
    int16 positions = 0;
    EACH_FORM(form) {
        if (roles[form] == POSITION)
            positions = values_in(here, form, row);
    }
    return positions;
}

INLINE void fold_tile(const tile *here, global const void *input, partial *folds) {
    uint16 rows[ROWS];
    number terms[ROWS];
    int16 positions[ROWS];
    load_tile(here, 1, input, rows);
    EACH_ROW(row) {
        terms[row] = decode(1, rows[row], &here->plan->numbers);
        positions[row] = positions_in(here, row);
    }
    if (!holds_throughout(here, FILL))
        EACH_ROW(row) {
            int16 exists = holds_in(here, FILL, row);
            terms[row] = exists ? terms[row] : neutral();
            positions[row] = exists ? positions[row] : INT_MAX;
        }
    EACH_ROW(row) {
        folds[row] = merge(folds[row], partial_of(terms[row], positions[row]));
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

INLINE void store_results(const tile *here, global void *output, const partial *folds) {
    const numbers_plan *numbers = &here->plan->numbers;
    partial merged[RESULT_ROWS];
    EACH_ROW(row) {
        partial *result = &merged[row / REDUCED_ROWS];
        *result = row % REDUCED_ROWS ? merge(*result, folds[row]) : folds[row];
    }
    ROLLED(int result = 0; result < RESULT_ROWS; result++) {
        int row = result * REDUCED_ROWS;
        partial all = REDUCES_LANES ? merge_lanes(merged[result]) : merged[result];
        result_lanes values = {conclude(all, numbers->terms, numbers) &
                               CONVERT(RESULT_BITS, holds_in(here, ZERO, row))};
        store_row(here, output, row, REDUCES_LANES ? 1 : LANES, &values);
    }
}

KERNEL reduce_tile(global void *output, global const void *input, tile_plan plan) {
    int first = get_global_id(0) * plan.tiles_per_item, counters[PLAN_LOOPS];
    tile here = tile_numbered(&plan, first, counters);
    int count = min(plan.tiles_per_item, plan.tile_count - first);
    ROLLED(; count > 0; count -= plan.tiles_per_result) {
        tile start = here;
        partial folds[ROWS];
        EACH_ROW(row) {
            folds[row] = partial_of_nothing();
        }
        ROLLED(int left = plan.tiles_per_result; left > 0; left--) {
            fold_tile(&here, input, folds);
            advance(&here, counters);
        }
        store_results(&start, output, folds);
    }
}
