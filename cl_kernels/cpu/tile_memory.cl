/* Loads a tile of an input into one vector for each row, and stores such rows to the output.
 * elementwise/cpu_tile.cl and reduce/cpu_tile.cl use it. A tile is ROWS vectors of 16 lanes, and
 * cpu/tile_position.cl finds its addresses and bounds checks.
 *
 * A tile inside a tensor moves as whole vectors in memory's order, which cpu/transpose.cl shuffles
 * to or from rows. A tile at an edge moves with masks or lane by lane, and touches nothing outside
 * the tensor.
 *
 * A span is a run of consecutive elements that belong to one lane and to different rows. The rows
 * that share their spans are a span group, called `group` below, and a row's `place` is its offset
 * in the span. layouts/tiling.h has an example.
 *
 * Options, besides those of cpu/tile_position.cl:
 *   MODES        for each operand: BROADCAST if all lanes read one element, PACKED if the lanes'
 *                spans follow each other in memory, or STRIDED if they lie apart
 *   SPANS        for each operand, the length of a span
 *   INNER_STEPS  for each operand and each of the four row loops, the loop's step within a span, or
 *                0 if the loop moves from one span group to another
 *   SWEPT        bit k is set if operand k is prefetched by a sweep (cpu/sweep.cl) */
#include "cl_kernels/cpu/tile_position.cl"
#include "cl_kernels/cpu/transpose.cl"

enum { BROADCAST, PACKED, STRIDED };
constant int modes[MAX_OPERANDS] = {MODES};
constant int spans[MAX_OPERANDS] = {SPANS};
constant int inner_steps[MAX_OPERANDS * MAX_ROW_LOOPS] = {INNER_STEPS};

/* Clang optimises each function that an input's load may call, before it learns which input that
 * is. These conditions are constants, so it never sees the calls that no input needs. */
#define ANY_INPUT(table, test)                                                                     \
    (table[1] test || table[2] test || table[3] test || table[4] test || table[5] test)
#define HAS_STRIDED_INPUT ANY_INPUT(modes, == STRIDED)
#define HAS_TRANSPOSED_INPUT ANY_INPUT(spans, > 1)

#define INNER_STEP(operand, loop) inner_steps[(operand)*MAX_ROW_LOOPS + (loop)]
#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)

/* The rows in one span group. There are fewer than the span's length if it has unused elements. */
INLINE int rows_per_group(int operand) {
#define SIZE_IF_INNER(loop) (INNER_STEP(operand, loop) ? row_sizes[loop] : 1)
    return SIZE_IF_INNER(0) * SIZE_IF_INNER(1) * SIZE_IF_INNER(2) * SIZE_IF_INNER(3);
}

/* The row whose elements lie at `place` in the spans of that group. */
INLINE int row_at(int operand, int group, int place) {
    int row = 0, row_step = 1;
    EACH_ROW_LOOP(loop) {
        int size = row_sizes[loop], inner_step = INNER_STEP(operand, loop);
        row += (inner_step ? place / inner_step : group) % size * row_step;
        group /= inner_step ? 1 : size;
        row_step *= size;
    }
    return row;
}

/* Whether each row is 16 consecutive elements. */
INLINE bool is_contiguous(int operand) {
    return modes[operand] == PACKED && spans[operand] == 1;
}

/* Loads a tile in whole vectors. Unless the operand is broadcast, the tile must lie inside its
 * view. A broadcast operand's address is clamped to the view instead. */
INLINE void load_whole(const tile *current, int operand, global const void *data, words *rows) {
    int span = spans[operand], step = current->args->affines[operand].lane_step;
    uint last = current->args->affines[operand].limit - 1;
    UNROLLED(int group = 0; group < ROWS / rows_per_group(operand); group++) {
        int address = address_in(current, operand, row_at(operand, group, 0), 0);
        words vectors[LONGEST_SPAN];
        UNROLLED(int index = 0; index < span; index++) {
            if (modes[operand] == BROADCAST)
                vectors[index] = load_one(operand, data, min((uint)address, last));
            else if (modes[operand] == PACKED)
                vectors[index] = load_vector(operand, data, address + index * LANES);
            else if (HAS_STRIDED_INPUT)
                vectors[index] =
                    load_spans16(operand, data, address + index * LANES / span * step, span, step);
        }
        if (HAS_TRANSPOSED_INPUT)
            transpose(vectors, span, true);
        UNROLLED(int place = 0; place < rows_per_group(operand); place++) {
            rows[row_at(operand, group, place)] = vectors[place];
        }
    }
}

/* Loads a tile that crosses an end of the operand's view. Lanes outside the view get 0, which is
 * never used: a bounds check either replaces the value or skips its store. */
INLINE void load_edge(const tile *current, int operand, global const void *data, words *rows) {
    const tile_affine_args *affine = &current->args->affines[operand];
    word_lanes loaded[ROWS];
    ROLLED(int row = 0; row < ROWS; row++) {
        int address = address_in(current, operand, row, 0);
        if (is_contiguous(operand)) {
            loaded[row].vector =
                load_masked_vector(operand, data, address, lanes_below(address, affine->limit));
            continue;
        }
        int2 lanes = lanes_within((int2)(0, LANES), address, affine->lane_step, affine->limit);
        loaded[row].vector = 0;
        ROLLED(int lane = lanes.lo; lane < lanes.hi; lane++) {
            loaded[row].lanes[lane] = load_one(operand, data, address + lane * affine->lane_step);
        }
    }
    EACH_ROW(row) {
        rows[row] = loaded[row].vector;
    }
}

/* Whether every address that load_whole() would read lies between 0 and the end of the operand's
 * view. */
INLINE bool is_inside(const tile *current, int operand) {
    const tile_affine_args *affines = current->args->affines;
    int first = current->at[operand], last = first + affines[operand].reach;
    int affine = channel_affines[operand],
        lane_bits = (1 << current->args->block_shift[operand]) - 1;
    /* A blocked operand is tested from the start of the tile's first block to the end of its
     * last. */
    if (affine != 0) {
        first += channel_offset(current, operand, current->at[affine] & ~lane_bits);
        last += channel_offset(current, operand,
                               (current->at[affine] + affines[affine].reach) | lane_bits);
    }
    return (first >= 0) & (last < affines[operand].limit);
}

INLINE void load_tile(const tile *current, int operand, global const void *data, words *rows) {
    if (modes[operand] == BROADCAST || is_inside(current, operand))
        load_whole(current, operand, data, rows);
    else
        load_edge(current, operand, data, rows);
}

/* Advances the operand's sweep, or prefetches the cache lines of a later tile. There each span, or
 * each line's length of packed spans, is asked for by its last element: if it straddles two lines,
 * the tile before has already fetched the first. */
INLINE void prefetch_tile(tile_cursor *cursor, int operand, global const void *data) {
    const tile *ahead = &cursor->ahead;
    if (SWEPT >> operand & 1)
        sweep_on(&cursor->sweeps[operand], operand, data, cursor->current.at[operand],
                 LANES * spans[operand] * ROWS / rows_per_group(operand),
                 ahead->args->sweep_reach[operand]);
    if ((PREFETCHED >> operand & 1) == 0)
        return;
    int span = spans[operand], bytes = bytes_of(operand), per_line = CACHE_LINE_BYTES / bytes;
    bool is_packed = modes[operand] == PACKED;
    int lines = is_packed ? (LANES * span + per_line - 1) / per_line : LANES;
    int step = is_packed ? per_line : ahead->args->affines[operand].lane_step;
    int last = is_packed ? LANES * span - 1 - (lines - 1) * step : span - 1;
    UNROLLED(int group = 0; group < ROWS / rows_per_group(operand); group++) {
        long address = address_in(ahead, operand, row_at(operand, group, 0), 0) + last;
        UNROLLED(int line = 0; line < lines; line++) {
            PREFETCH((global const uchar *)data + (address + (long)line * step) * bytes);
        }
    }
}

/* Shuffles the rows of one span group into the vectors that the output's memory holds. */
INLINE void group_in_memory_order(const words *rows, int group, words *vectors) {
    UNROLLED(int place = 0; place < spans[0]; place++) {
        vectors[place] = rows[row_at(0, group, place)];
    }
    if (spans[0] > 1)
        transpose(vectors, spans[0], false);
}

/* Stores a tile whose elements all exist. If `streams`, whole vectors bypass the cache. */
INLINE void store_whole(const tile *current, global void *data, bool streams, const words *rows) {
    int span = spans[0], step = current->args->affines[0].lane_step;
    UNROLLED(int group = 0; group < ROWS / span; group++) {
        int address = address_in(current, 0, row_at(0, group, 0), 0);
        words vectors[LONGEST_SPAN];
        group_in_memory_order(rows, group, vectors);
        UNROLLED(int index = 0; index < span; index++) {
            if (modes[0] == PACKED)
                store_vector(data, address + index * LANES, streams, vectors[index]);
            else if (span == LANES)
                store_vector(data, address + index * step, streams, vectors[index]);
            else
                store_spans16(data, address + index * LANES / span * step, span, step,
                              vectors[index]);
        }
    }
}

/* Stores a tile at an edge of a PACKED output. The masks that say which elements exist go through
 * the same shuffles as the values. */
INLINE void store_masked(const tile *current, global void *data, const words *rows) {
    words exists[ROWS];
    EACH_ROW(row) {
        exists[row] = CONVERT(WORD, holds_in(current, SKIP, row));
    }
    UNROLLED(int group = 0; group < ROWS / spans[0]; group++) {
        int address = address_in(current, 0, row_at(0, group, 0), 0);
        words vectors[LONGEST_SPAN], masks[LONGEST_SPAN];
        group_in_memory_order(rows, group, vectors);
        group_in_memory_order(exists, group, masks);
        UNROLLED(int index = 0; index < spans[0]; index++) {
            store_masked_vector(data, address + index * LANES,
                                CONVERT(int, masks[index] != (words)0), vectors[index]);
        }
    }
}

/* Stores one row's first `lane_count` lanes, except where a SKIP check says that there is no such
 * element. One store serves if the lanes are consecutive in the output, and either all exist or
 * are no wider than 32 bits. */
INLINE void store_row(const tile *current, global void *data, int row, int lane_count,
                      const result_lanes *values) {
    int2 lanes = (int2)(0, lane_count);
    EACH_AFFINE(affine) {
        const tile_affine_args *check = &current->args->affines[affine];
        if (roles[affine] == SKIP)
            lanes =
                lanes_within(lanes, value_in(current, affine, row), check->lane_step, check->limit);
    }
    bool is_run =
        lane_count == LANES && current->args->affines[0].lane_step == 1 && channel_affines[0] == 0;
    int address = address_in(current, 0, row, 0);
    if (is_run && bytes_of(0) <= 4)
        store_masked_vector(data, address, holds_in(current, SKIP, row),
                            CONVERT(WORD, values->vector));
    else if (is_run && lanes.hi - lanes.lo == LANES)
        UNALIGNED(global, result_bits, (global RESULT_BITS *)data + address) = values->vector;
    else
        ROLLED(int lane = lanes.lo; lane < lanes.hi; lane++) {
            store_one(data, address_in(current, 0, row, lane), values->lanes[lane]);
        }
}
