/* A tile's loads and stores. Inside a tensor they are whole vectors and shuffles; at its edges
 * they go a row at a time, and touch nothing outside it. */
#include "cl_kernels/cpu/tile_position.cl"
#include "cl_kernels/cpu/transpose.cl"

enum { BROADCAST, PACKED, STRIDED };
constant int modes[MAX_OPERANDS] = {MODES};
constant int spans[MAX_OPERANDS] = {SPANS};
/* How far each row digit moves within an operand's span; 0 if it moves between spans. */
constant int inner_steps[MAX_OPERANDS * MAX_ROW_LOOPS] = {INNER_STEPS};

#define INNER_STEP(operand, loop) inner_steps[(operand)*MAX_ROW_LOOPS + (loop)]
#define EACH_ROW(row) UNROLLED(int row = 0; row < ROWS; row++)

/* The rows that share a span are a group. */
INLINE int rows_per_group(int operand) {
#define SIZE_IF_INNER(loop) (INNER_STEP(operand, loop) ? row_sizes[loop] : 1)
    return SIZE_IF_INNER(0) * SIZE_IF_INNER(1) * SIZE_IF_INNER(2) * SIZE_IF_INNER(3);
}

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

INLINE bool is_contiguous(int operand) {
    return modes[operand] == PACKED && spans[operand] == 1;
}

INLINE void load_whole(const tile *here, int operand, global const void *data, words *rows) {
    int span = spans[operand], step = here->args->affines[operand].lane_step;
    uint last = here->args->affines[operand].limit - 1;
    UNROLLED(int group = 0; group < ROWS / rows_per_group(operand); group++) {
        int address = address_in(here, operand, row_at(operand, group, 0), 0);
        words vectors[LONGEST_SPAN];
        UNROLLED(int index = 0; index < span; index++) {
            if (modes[operand] == BROADCAST)
                vectors[index] = load_one(operand, data, min((uint)address, last));
            else if (modes[operand] == PACKED)
                vectors[index] = load_vector(operand, data, address + index * LANES);
            else
                vectors[index] =
                    load_spans16(operand, data, address + index * LANES / span * step, span, step);
        }
        transpose(vectors, span, true);
        UNROLLED(int place = 0; place < rows_per_group(operand); place++) {
            rows[row_at(operand, group, place)] = vectors[place];
        }
    }
}

/* What lies outside is never used: a guard replaces it, or skips its store. */
INLINE void load_edge(const tile *here, int operand, global const void *data, words *rows) {
    const tile_affine_args *affine = &here->args->affines[operand];
    word_lanes loaded[ROWS];
    ROLLED(int row = 0; row < ROWS; row++) {
        int address = address_in(here, operand, row, 0);
        if (is_contiguous(operand)) {
            loaded[row].vector =
                load_some(operand, data, address, lanes_below(address, affine->limit));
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

INLINE bool is_inside(const tile *here, int operand) {
    const tile_affine_args *affines = here->args->affines;
    int first = here->at[operand], last = first + affines[operand].reach;
    int affine = channel_affines[operand], lane_bits = (1 << here->args->block_shift[operand]) - 1;
    if (affine != 0) {
        first += channel_offset(here, operand, here->at[affine] & ~lane_bits);
        last +=
            channel_offset(here, operand, (here->at[affine] + affines[affine].reach) | lane_bits);
    }
    return (first >= 0) & (last < affines[operand].limit);
}

INLINE void load_tile(const tile *here, int operand, global const void *data, words *rows) {
    if (modes[operand] == BROADCAST || is_inside(here, operand))
        load_whole(here, operand, data, rows);
    else
        load_edge(here, operand, data, rows);
}

/* Asks for the cache lines of a tile to come, by the last element in each: where a run straddles
 * two lines, the tile before has had the first. */
INLINE void prefetch_tile(const tile *ahead, int operand, global const void *data) {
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

INLINE void group_in_memory_order(const words *rows, int group, words *vectors) {
    UNROLLED(int place = 0; place < spans[0]; place++) {
        vectors[place] = rows[row_at(0, group, place)];
    }
    transpose(vectors, spans[0], false);
}

INLINE void store_whole(const tile *here, global void *data, bool streams, const words *rows) {
    int span = spans[0], step = here->args->affines[0].lane_step;
    UNROLLED(int group = 0; group < ROWS / span; group++) {
        int address = address_in(here, 0, row_at(0, group, 0), 0);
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

/* For a packed output. Whether each element exists goes through the same shuffles as its value. */
INLINE void store_masked(const tile *here, global void *data, const words *rows) {
    words exists[ROWS];
    EACH_ROW(row) {
        exists[row] = CONVERT(WORD, holds_in(here, SKIP, row));
    }
    UNROLLED(int group = 0; group < ROWS / spans[0]; group++) {
        int address = address_in(here, 0, row_at(0, group, 0), 0);
        words vectors[LONGEST_SPAN], masks[LONGEST_SPAN];
        group_in_memory_order(rows, group, vectors);
        group_in_memory_order(exists, group, masks);
        UNROLLED(int index = 0; index < spans[0]; index++) {
            store_some(data, address + index * LANES, CONVERT(int, masks[index] != (words)0),
                       vectors[index]);
        }
    }
}

/* Stores those of the row's first `lane_count` lanes that exist. */
INLINE void store_row(const tile *here, global void *data, int row, int lane_count,
                      const result_lanes *values) {
    int2 lanes = (int2)(0, lane_count);
    EACH_AFFINE(affine) {
        const tile_affine_args *guard = &here->args->affines[affine];
        if (roles[affine] == SKIP)
            lanes =
                lanes_within(lanes, value_in(here, affine, row), guard->lane_step, guard->limit);
    }
    if (lane_count == LANES && here->args->affines[0].lane_step == 1 && channel_affines[0] == 0 &&
        bytes_of(0) <= 4)
        store_some(data, address_in(here, 0, row, 0), holds_in(here, SKIP, row),
                   CONVERT(WORD, values->vector));
    else
        ROLLED(int lane = lanes.lo; lane < lanes.hi; lane++) {
            store_one(data, address_in(here, 0, row, lane), values->lanes[lane]);
        }
}
