/* Elementwise ops and data movement, the `tile` variant: each work-item takes a run of tiles. */
#include "cl_kernels/tile_memory.cl"

#include "cl_kernels/functions.cl"

/* Only movement has padding, and it has one input. */
INLINE void load_padded(const tile *here, global const void *input, uint16 *rows) {
    uint fill = fill_of(&here->plan->numbers);
    if (fails_throughout(here, FILL)) {
        EACH_ROW(row) {
            rows[row] = fill;
        }
        return;
    }
    load_tile(here, 1, input, rows);
    if (!holds_throughout(here, FILL))
        EACH_ROW(row) {
            rows[row] = holds_in(here, FILL, row) ? rows[row] : fill;
        }
}

INLINE void store_tile(const tile *here, global void *output, uint16 *rows) {
    if (!holds_throughout(here, ZERO))
        EACH_ROW(row) {
            rows[row] &= as_uint16(holds_in(here, ZERO, row));
        }
    if (holds_throughout(here, SKIP)) {
        store_whole(here, output, STREAMS, rows);
        return;
    }
    result_lanes values[ROWS];
    EACH_ROW(row) {
        values[row].vector = rows[row];
    }
    ROLLED(int row = 0; row < ROWS; row++) {
        store_row(here, output, row, LANES, &values[row]);
    }
}

#define LOAD(operand)                                                                              \
    if (operand <= INPUT_COUNT)                                                                    \
    load_tile(here, operand, inputs[operand - 1], rows[operand - 1])
#define DECODE(operand)                                                                            \
    if (operand <= INPUT_COUNT)                                                                    \
    x[operand - 1] = decode(operand, rows[operand - 1][row], numbers)

INLINE void map_one_tile(const tile *here, global void *output, global const void *const *inputs) {
    const numbers_plan *numbers = &here->plan->numbers;
    uint16 rows[PLAN_OPERANDS - 1][ROWS];
    load_padded(here, inputs[0], rows[0]);
    LOAD(2);
    LOAD(3);
    LOAD(4);
    LOAD(5);
    EACH_ROW(row) {
        number x[PLAN_OPERANDS - 1];
        DECODE(1);
        DECODE(2);
        DECODE(3);
        DECODE(4);
        DECODE(5);
        rows[0][row] = finish(JOIN(op_, FUNCTION)(x, numbers->parameters), numbers);
    }
    store_tile(here, output, rows[0]);
}

KERNEL map_tile(global void *output, global const void *input1, global const void *input2,
                global const void *input3, global const void *input4, global const void *input5,
                tile_plan plan) {
    global const void *inputs[] = {input1, input2, input3, input4, input5};
    int first = get_global_id(0) * plan.tiles_per_item, counters[PLAN_LOOPS];
    tile here = tile_numbered(&plan, first, counters);
    ROLLED(int left = min(plan.tiles_per_item, plan.tile_count - first); left > 0; left--) {
        if (!fails_throughout(&here, SKIP))
            map_one_tile(&here, output, inputs);
        advance(&here, counters);
    }
}
