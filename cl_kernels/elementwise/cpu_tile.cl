/* Elementwise ops and data movement, the `tile` variant: each work-item takes a run of tiles. */
#include "cl_kernels/cpu/tile_memory.cl"

#include "cl_kernels/common/functions.cl"

INLINE void load_padded(const tile *here, int operand, global const void *input, words *rows) {
    words fill = (WORD)fill_of(&here->args->numbers);
    if (fails_throughout(here, FILL)) {
        EACH_ROW(row) {
            rows[row] = fill;
        }
        return;
    }
    load_tile(here, operand, input, rows);
    if (!holds_throughout(here, FILL))
        EACH_ROW(row) {
            rows[row] = CONVERT(WORD, holds_in(here, FILL, row)) != (words)0 ? rows[row] : fill;
        }
}

INLINE void store_tile(const tile *here, global void *output, words *rows) {
    if (!holds_throughout(here, ZERO))
        EACH_ROW(row) {
            rows[row] &= CONVERT(WORD, holds_in(here, ZERO, row));
        }
    if (holds_throughout(here, SKIP)) {
        store_whole(here, output, STREAMS, rows);
        return;
    }
    if (modes[0] == PACKED && spans[0] <= 4) {
        store_masked(here, output, rows);
        return;
    }
    result_lanes values[ROWS];
    EACH_ROW(row) {
        values[row].vector = CONVERT(uint, rows[row]);
    }
    ROLLED(int row = 0; row < ROWS; row++) {
        store_row(here, output, row, LANES, &values[row]);
    }
}

#define PREFETCH_INPUT(operand) prefetch_tile(&order.ahead, operand, input##operand);
#define LOAD(operand) load_padded(here, operand, input##operand, rows[operand - 1]);
/* What is computed from inputs that all rows share, such as a norm's factor, is computed once. */
#define ROW_OF(operand) (SHARED_BY_ROWS >> operand & 1 ? 0 : row)
#define DECODE(operand)                                                                            \
    x[operand - 1] = decode(operand, CONVERT(uint, rows[operand - 1][ROW_OF(operand)]), numbers);

INLINE void map_one_tile(global void *output, EACH_INPUT(DECLARE_INPUT) const tile *here,
                         peaks *seen) {
    const numbers_args *numbers = &here->args->numbers;
    words rows[INPUT_COUNT][ROWS], results[ROWS];
    bool is_inside = holds_throughout(here, SKIP) && holds_throughout(here, ZERO);
    EACH_INPUT(LOAD);
    EACH_ROW(row) {
        number x[MAX_OPERANDS - 1];
        EACH_INPUT(DECODE);
        whole is_result =
            is_inside ? ALL_LANES : holds_in(here, SKIP, row) & holds_in(here, ZERO, row);
        results[row] = CONVERT(
            WORD, finish_with(FUNCTION(x, numbers->parameters), x, numbers, is_result, seen));
    }
    store_tile(here, output, results);
}

OUT_OF_LINE void map_tiles(int item, global void *output,
                           EACH_INPUT(DECLARE_INPUT) const tile_args *restrict args, peaks *found) {
    peaks seen = NO_PEAKS;
    int counters[2][MAX_OUTER_LOOPS];
    walker order = walker_of(args, item, counters);
    ROLLED(int left = tiles_of(args, item); left > 0; left--) {
        prefetch_tile(&order.ahead, 0, output);
        EACH_INPUT(PREFETCH_INPUT);
        if (!fails_throughout(&order.here, SKIP))
            map_one_tile(output, EACH_INPUT(PASS_INPUT)(&order.here), &seen);
        advance_tile(&order);
    }
    *found = seen;
}

KERNEL elementwise_cpu_tile(global void *output,
                            EACH_INPUT(DECLARE_INPUT) tile_args args DECLARE_STATUS) {
    peaks seen;
    map_tiles(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&args), &seen);
    REPORT_PEAKS(seen);
}
