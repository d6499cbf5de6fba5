/* Elementwise ops and data movement, the `tile` variant: each work-item takes a run of tiles. */
#include "cl_kernels/tile_memory.cl"

#include "cl_kernels/functions.cl"

/* Only movement has padding, and it has one input. */
INLINE void load_padded(const tile *here, global const void *input, words *rows) {
    words fill = (WORD)fill_of(&here->plan->numbers);
    if (fails_throughout(here, FILL)) {
        EACH_ROW(row) {
            rows[row] = fill;
        }
        return;
    }
    load_tile(here, 1, input, rows);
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

#define LOAD(operand)                                                                              \
    if (operand <= INPUT_COUNT)                                                                    \
    load_tile(here, operand, inputs[operand - 1], rows[operand - 1])
#define DECODE(operand)                                                                            \
    if (operand <= INPUT_COUNT)                                                                    \
    x[operand - 1] = decode(operand, CONVERT(uint, rows[operand - 1][row]), numbers)

INLINE void map_one_tile(const tile *here, global void *output, global const void *const *inputs) {
    const numbers_plan *numbers = &here->plan->numbers;
    words rows[PLAN_OPERANDS - 1][ROWS];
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
        rows[0][row] = CONVERT(WORD, finish(FUNCTION(x, numbers->parameters), numbers));
    }
    store_tile(here, output, rows[0]);
}

OUT_OF_LINE void map_tiles(int item, global void *output, global const void *const *restrict inputs,
                           const tile_plan *restrict plan) {
    int counters[2][PLAN_LOOPS];
    walker walk = walker_of(plan, item, counters);
    ROLLED(int left = tiles_of(plan, item); left > 0; left--) {
        prefetch_tile(&walk.ahead, 0, output);
        prefetch_tile(&walk.ahead, 1, inputs[0]);
        prefetch_tile(&walk.ahead, 2, inputs[1]);
        if (!fails_throughout(&walk.here, SKIP))
            map_one_tile(&walk.here, output, inputs);
        walk_on(&walk);
    }
}

KERNEL map_tile(global void *output, global const void *input1, global const void *input2,
                global const void *input3, global const void *input4, global const void *input5,
                tile_plan plan) {
    global const void *inputs[] = {input1, input2, input3, input4, input5};
    map_tiles(get_global_id(0), output, inputs, &plan);
}
