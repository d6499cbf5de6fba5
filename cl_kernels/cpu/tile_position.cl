/* Steps through the tiles of a loop nest, and finds addresses and bounds checks within a tile.
 * elementwise/cpu_tile.cl and reduce/cpu_tile.cl use it through cpu/tile_memory.cl.
 *
 * A loop nest (layouts/nest.h) is the op and its layouts as nested loops, in which each address is
 * an affine index: a start plus the sum of each loop's index times a step. A tile is the piece of
 * it that is computed in registers.
 *
 * The nest has three kinds of loop here. One loop runs along the 16 lanes of a vector. Up to four
 * row loops count the tile's ROWS vectors. The outer loops count the tiles. The tile's shape comes
 * as options, so that loops over rows, affine indices and operands unroll and the tables below fold
 * away. Steps and the outer loops' sizes come in tile_args, so one program serves many shapes.
 *
 * Options, besides those of cpu/vectors.cl:
 *   AFFINES     the number of affine indices. The first ones are the operands' addresses.
 *   ROLES       each affine index's role: ADDRESS, CHANNEL, POSITION, FILL, ZERO or SKIP
 *   ROWS        the rows of a tile
 *   ROW_SIZES   the sizes of the four row loops, the fastest first. Their product is ROWS.
 *   CHANNELS    for each operand, the number of its CHANNEL index, or 0 if it has none
 *   PREFETCHED  bit k is set if operand k is prefetched a tile at a time */
#include "cl_kernels/cpu/sweep.cl"
#include "cl_kernels/cpu/tile_args.h"

/* What an affine index is for. FILL, ZERO and SKIP are bounds checks, which fail where the index is
 * outside [0, limit). */
enum {
    ADDRESS,  /* an operand's address; `limit` is one past its last */
    CHANNEL,  /* an index along a blocked axis; `limit` is the stride between blocks */
    POSITION, /* a term's number, for argmax */
    FILL,     /* if it fails, the element lies outside the input, as in the margin of a pad */
    ZERO,     /* if it fails, the output is a padding lane (a block's unused slot), and gets 0 */
    SKIP      /* if it fails, there is no such element, and nothing is stored */
};
constant int roles[AFFINES] = {ROLES};
constant int row_sizes[MAX_ROW_LOOPS] = {ROW_SIZES};
constant int channel_affines[MAX_OPERANDS] = {CHANNELS};

#define EACH_AFFINE(affine) UNROLLED(int affine = 0; affine < AFFINES; affine++)
#define EACH_ROW_LOOP(loop) UNROLLED(int loop = 0; loop < MAX_ROW_LOOPS; loop++)

/* A tile's position in the nest. */
typedef struct {
    const tile_args *args;
    int at[AFFINES]; /* each affine index's value at the tile's first element */
} tile;

/* Returns the tile with that number, and sets `counters` to its index in each outer loop. */
INLINE tile tile_numbered(const tile_args *args, uint number, int *counters) {
    tile current = {args};
    EACH_AFFINE(affine) {
        current.at[affine] = args->affines[affine].start;
    }
    ROLLED(int outer_loop = 0; outer_loop < MAX_OUTER_LOOPS; outer_loop++) {
        counters[outer_loop] = number % args->outer_loop_size[outer_loop];
        number /= args->outer_loop_size[outer_loop];
        EACH_AFFINE(affine) {
            current.at[affine] +=
                counters[outer_loop] * args->affines[affine].outer_loop_step[outer_loop];
        }
    }
    return current;
}

/* Moves to the next tile. The counters carry like an odometer's, so no division is needed. */
INLINE void advance(tile *current, int *counters) {
    const tile_args *args = current->args;
    int outer_loop = 0;
    ROLLED(; ++counters[outer_loop] == args->outer_loop_size[outer_loop] &&
             outer_loop < MAX_OUTER_LOOPS - 1;
           outer_loop++) {
        EACH_AFFINE(affine) {
            current->at[affine] -=
                (counters[outer_loop] - 1) * args->affines[affine].outer_loop_step[outer_loop];
        }
        counters[outer_loop] = 0;
    }
    EACH_AFFINE(affine) {
        current->at[affine] += args->affines[affine].outer_loop_step[outer_loop];
    }
}

/* The tile that a work-item is computing, and the later tile that it prefetches. The counters of
 * the two live outside this struct: they are indexed by a variable, which would keep the whole
 * struct out of registers. */
typedef struct {
    tile current, ahead;
    int (*counters)[MAX_OUTER_LOOPS];
    sweep sweeps[MAX_OPERANDS];
} tile_cursor;

/* Starts at the tile with the number `first`. */
INLINE tile_cursor tile_cursor_at(const tile_args *args, int first,
                                  int (*counters)[MAX_OUTER_LOOPS]) {
    tile_cursor cursor = {tile_numbered(args, first, counters[0]),
                          tile_numbered(args, first + args->tiles_ahead, counters[1]), counters};
    return cursor;
}

/* How many tiles the work-item takes. The last one may have fewer than the others. */
INLINE int tiles_of(const tile_args *args, int item) {
    return min(args->tiles_per_item, args->tile_count - item * args->tiles_per_item);
}

INLINE void advance_tile(tile_cursor *cursor) {
    advance(&cursor->current, cursor->counters[0]);
    if (PREFETCHED)
        advance(&cursor->ahead, cursor->counters[1]);
}

/* An affine index's value in the first lane of a row. */
INLINE int value_in(const tile *current, int affine, uint row) {
    int value = current->at[affine];
    EACH_ROW_LOOP(loop) {
        value += row % row_sizes[loop] * current->args->affines[affine].row_step[loop];
        row /= row_sizes[loop];
    }
    return value;
}

/* An affine index's values in all the lanes of a row. */
INLINE int16 values_in(const tile *current, int affine, int row) {
    return value_in(current, affine, row) + LANE_NUMBERS * current->args->affines[affine].lane_step;
}

/* What a channel adds to the address of a blocked operand that has a CHANNEL index. */
INLINE int channel_offset(const tile *current, int operand, int channel) {
    int shift = current->args->block_shift[operand];
    int block_stride = current->args->affines[channel_affines[operand]].limit;
    return (channel >> shift) * block_stride + (channel & ((1 << shift) - 1));
}

INLINE int address_in(const tile *current, int operand, int row, int lane) {
    int address =
        value_in(current, operand, row) + lane * current->args->affines[operand].lane_step;
    int affine = channel_affines[operand];
    if (affine == 0)
        return address;
    int channel = value_in(current, affine, row) + lane * current->args->affines[affine].lane_step;
    return address + channel_offset(current, operand, channel);
}

/* Whether every bounds check of that role passes for every element of the tile. Within a tile, an
 * index runs from `at` to at + reach. */
INLINE bool holds_throughout(const tile *current, int role) {
    bool holds = true;
    EACH_AFFINE(affine) {
        const tile_affine_args *check = &current->args->affines[affine];
        if (roles[affine] == role)
            holds &=
                (current->at[affine] >= 0) & (current->at[affine] + check->reach < check->limit);
    }
    return holds;
}

/* Whether some bounds check of that role fails for every element of the tile. */
INLINE bool fails_throughout(const tile *current, int role) {
    bool fails = false;
    EACH_AFFINE(affine) {
        const tile_affine_args *check = &current->args->affines[affine];
        if (roles[affine] == role)
            fails |=
                (current->at[affine] + check->reach < 0) | (current->at[affine] >= check->limit);
    }
    return fails;
}

/* The mask of the row's lanes in which every bounds check of that role passes. */
INLINE int16 holds_in(const tile *current, int role, int row) {
    int16 holds = -1;
    EACH_AFFINE(affine) {
        if (roles[affine] == role)
            holds &= as_uint16(values_in(current, affine, row)) <
                     (uint)current->args->affines[affine].limit;
    }
    return holds;
}

/* Narrows the range of lanes [lanes.lo, lanes.hi) to those where 0 <= first + lane * step <
 * limit. */
INLINE int2 lanes_within(int2 lanes, int first, int step, int limit) {
    if (first >= limit || first + (LANES - 1) * step < 0)
        return 0;
    if (first < 0)
        lanes.lo = max(lanes.lo, (step - 1 - first) / step);
    if (first + (LANES - 1) * step >= limit)
        lanes.hi = min(lanes.hi, (limit - 1 - first) / step + 1);
    return lanes;
}
