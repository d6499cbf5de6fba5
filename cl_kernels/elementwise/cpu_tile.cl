/* The `tile` variant, for CPUs: output = FUNCTION(input1, input2, ...) at each point of a loop nest
 * (layouts/nest.h). It runs the elementwise ops. With the function `copy` it also runs the movement
 * ops, such as transposes, and the resample ops that have a nest, since their nests alone say where
 * each element goes. host/ops/cpu/tile.c plans it.
 *
 * One work-item takes args.tiles_per_item consecutive tiles of ROWS vectors. It loads each input's
 * tile and shuffles it into rows, applies the function to each row, and shuffles and stores the
 * results.
 *
 * A nest is the op and its layouts as nested loops. At a tensor's edges its bounds checks apply.
 * Where a FILL check fails, the input counts as the op's padding value. Where a ZERO check fails,
 * the output is an unused lane of a block and gets 0. Where a SKIP check fails, nothing is stored.
 *
 * Options, besides those of cpu/tile_memory.cl and common/functions.cl:
 *   FUNCTION        the op's function in common/functions.cl, such as op_add
 *   STREAMS         1 to store whole tiles past the cache
 *   SHARED_BY_ROWS  bit k is set if operand k is the same in every row of a tile */
#include "cl_kernels/cpu/tile_memory.cl"

#include "cl_kernels/common/functions.cl"

/* Loads a tile of an input, with the padding value wherever a FILL check fails. */
INLINE void load_padded(const tile *current, int operand, global const void *input, words *rows) {
    words fill = (WORD)fill_of(&current->args->numbers);
    if (fails_throughout(current, FILL)) {
        EACH_ROW(row) {
            rows[row] = fill;
        }
        return;
    }
    load_tile(current, operand, input, rows);
    if (!holds_throughout(current, FILL))
        EACH_ROW(row) {
            rows[row] = CONVERT(WORD, holds_in(current, FILL, row)) != (words)0 ? rows[row] : fill;
        }
}

/* Stores a tile, with zeros in the padding lanes and nothing where a SKIP check fails. */
INLINE void store_tile(const tile *current, global void *output, words *rows) {
    if (!holds_throughout(current, ZERO))
        EACH_ROW(row) {
            rows[row] &= CONVERT(WORD, holds_in(current, ZERO, row));
        }
    if (holds_throughout(current, SKIP)) {
        store_whole(current, output, STREAMS, rows);
        return;
    }
    /* Masks must be shuffled like the values, which pays only if few rows interleave in memory. */
    if (modes[0] == PACKED && spans[0] <= 4) {
        store_masked(current, output, rows);
        return;
    }
    result_lanes values[ROWS];
    EACH_ROW(row) {
        values[row].vector = CONVERT(RESULT_BITS, rows[row]);
    }
    ROLLED(int row = 0; row < ROWS; row++) {
        store_row(current, output, row, LANES, &values[row]);
    }
}

#define PREFETCH_INPUT(operand) prefetch_tile(&cursor, operand, input##operand);
#define LOAD(operand) load_padded(current, operand, input##operand, rows[operand - 1]);
/* An input that all rows share is always read from row 0. The compiler then computes what depends
 * only on such inputs, such as batch_norm's factor, once for the tile. */
#define ROW_OF(operand) (SHARED_BY_ROWS >> operand & 1 ? 0 : row)
#define DECODE(operand)                                                                            \
    x[operand - 1] =                                                                               \
        decode(operand, CONVERT(INPUT_BITS, rows[operand - 1][ROW_OF(operand)]), numbers);

/* Computes and stores one tile. `seen` collects the largest results, so that the host can tell if
 * halves overflow (common/faults.cl). */
INLINE void compute_tile(global void *output, EACH_INPUT(DECLARE_INPUT) const tile *current,
                         peaks *seen) {
    const numbers_args *numbers = &current->args->numbers;
    words rows[INPUT_COUNT][ROWS], results[ROWS];
    bool is_inside = holds_throughout(current, SKIP) && holds_throughout(current, ZERO);
    EACH_INPUT(LOAD);
    EACH_ROW(row) {
        number x[MAX_OPERANDS - 1];
        EACH_INPUT(DECODE);
        whole is_result =
            is_inside ? ALL_LANES : holds_in(current, SKIP, row) & holds_in(current, ZERO, row);
        results[row] = CONVERT(
            WORD, finish_with(FUNCTION(x, numbers->parameters), x, numbers, is_result, seen));
    }
    store_tile(current, output, results);
}

OUT_OF_LINE void compute_tiles(int item, global void *output,
                               EACH_INPUT(DECLARE_INPUT) const tile_args *restrict args,
                               peaks *found) {
    peaks seen = NO_PEAKS;
    int counters[2][MAX_OUTER_LOOPS];
    tile_cursor cursor = tile_cursor_at(args, item * args->tiles_per_item, counters);
    ROLLED(int left = tiles_of(args, item); left > 0; left--) {
        prefetch_tile(&cursor, 0, output);
        EACH_INPUT(PREFETCH_INPUT);
        if (!fails_throughout(&cursor.current, SKIP))
            compute_tile(output, EACH_INPUT(PASS_INPUT)(&cursor.current), &seen);
        advance_tile(&cursor);
    }
    *found = seen;
}

KERNEL elementwise_cpu_tile(global void *output,
                            EACH_INPUT(DECLARE_INPUT) tile_args args DECLARE_STATUS) {
    peaks seen;
    compute_tiles(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&args), &seen);
    REPORT_PEAKS(seen);
}
