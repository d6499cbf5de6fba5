/* Where a tile is. The host gives its shape as constants (layouts/tiling.h), so loops over rows,
 * forms and operands unroll and their tables fold away. Sizes and steps come in the plan. */
#include "cl_kernels/cpu/tile_args.h"
#include "cl_kernels/cpu/vectors.cl"

enum { ADDRESS, CHANNEL, POSITION, FILL, ZERO, SKIP };
constant int roles[AFFINES] = {ROLES};
constant int row_sizes[MAX_ROW_LOOPS] = {ROW_SIZES};
constant int channel_affines[MAX_OPERANDS] = {CHANNELS};

#define EACH_AFFINE(affine) UNROLLED(int affine = 0; affine < AFFINES; affine++)
#define EACH_ROW_LOOP(loop) UNROLLED(int loop = 0; loop < MAX_ROW_LOOPS; loop++)

/* Each form's value at the tile's first element. */
typedef struct {
    const tile_args *args;
    int at[AFFINES];
} tile;

INLINE tile tile_numbered(const tile_args *args, uint number, int *counters) {
    tile here = {args};
    EACH_AFFINE(affine) {
        here.at[affine] = args->affines[affine].start;
    }
    ROLLED(int outer_loop = 0; outer_loop < MAX_OUTER_LOOPS; outer_loop++) {
        counters[outer_loop] = number % args->outer_loop_size[outer_loop];
        number /= args->outer_loop_size[outer_loop];
        EACH_AFFINE(affine) {
            here.at[affine] +=
                counters[outer_loop] * args->affines[affine].outer_loop_step[outer_loop];
        }
    }
    return here;
}

/* Counts on like an odometer, with no division. */
INLINE void advance(tile *here, int *counters) {
    const tile_args *args = here->args;
    int outer_loop = 0;
    ROLLED(; ++counters[outer_loop] == args->outer_loop_size[outer_loop] &&
             outer_loop < MAX_OUTER_LOOPS - 1;
           outer_loop++) {
        EACH_AFFINE(affine) {
            here->at[affine] -=
                (counters[outer_loop] - 1) * args->affines[affine].outer_loop_step[outer_loop];
        }
        counters[outer_loop] = 0;
    }
    EACH_AFFINE(affine) {
        here->at[affine] += args->affines[affine].outer_loop_step[outer_loop];
    }
}

/* A work-item's place, and the place whose memory it asks for meanwhile. The counters are kept
 * apart, since they are indexed by a variable and the rest belongs in registers. */
typedef struct {
    tile here, ahead;
    int (*counters)[MAX_OUTER_LOOPS];
} walker;

INLINE walker walker_of(const tile_args *args, int item, int (*counters)[MAX_OUTER_LOOPS]) {
    int first = item * args->tiles_per_item;
    walker order = {tile_numbered(args, first, counters[0]),
                    tile_numbered(args, first + args->tiles_ahead, counters[1]), counters};
    return order;
}

INLINE int tiles_of(const tile_args *args, int item) {
    return min(args->tiles_per_item, args->tile_count - item * args->tiles_per_item);
}

INLINE void advance_tile(walker *order) {
    advance(&order->here, order->counters[0]);
    if (PREFETCHED)
        advance(&order->ahead, order->counters[1]);
}

/* A form's value in a row's first lane. */
INLINE int value_in(const tile *here, int affine, uint row) {
    int value = here->at[affine];
    EACH_ROW_LOOP(loop) {
        value += row % row_sizes[loop] * here->args->affines[affine].row_step[loop];
        row /= row_sizes[loop];
    }
    return value;
}

INLINE int16 values_in(const tile *here, int affine, int row) {
    return value_in(here, affine, row) + LANE_NUMBERS * here->args->affines[affine].lane_step;
}

/* What an operand's blocked index adds to its address, where digits could not spell that. */
INLINE int channel_offset(const tile *here, int operand, int channel) {
    int shift = here->args->block_shift[operand];
    int block_stride = here->args->affines[channel_affines[operand]].limit;
    return (channel >> shift) * block_stride + (channel & ((1 << shift) - 1));
}

INLINE int address_in(const tile *here, int operand, int row, int lane) {
    int address = value_in(here, operand, row) + lane * here->args->affines[operand].lane_step;
    int affine = channel_affines[operand];
    if (affine == 0)
        return address;
    int channel = value_in(here, affine, row) + lane * here->args->affines[affine].lane_step;
    return address + channel_offset(here, operand, channel);
}

/* Whether all the guards of a role hold in the whole tile. */
INLINE bool holds_throughout(const tile *here, int role) {
    bool holds = true;
    EACH_AFFINE(affine) {
        const tile_affine_args *guard = &here->args->affines[affine];
        if (roles[affine] == role)
            holds &= (here->at[affine] >= 0) & (here->at[affine] + guard->reach < guard->limit);
    }
    return holds;
}

/* Whether one of them fails in the whole tile. */
INLINE bool fails_throughout(const tile *here, int role) {
    bool fails = false;
    EACH_AFFINE(affine) {
        const tile_affine_args *guard = &here->args->affines[affine];
        if (roles[affine] == role)
            fails |= (here->at[affine] + guard->reach < 0) | (here->at[affine] >= guard->limit);
    }
    return fails;
}

/* All bits set in the row's lanes where they hold. */
INLINE int16 holds_in(const tile *here, int role, int row) {
    int16 holds = -1;
    EACH_AFFINE(affine) {
        if (roles[affine] == role)
            holds &=
                as_uint16(values_in(here, affine, row)) < (uint)here->args->affines[affine].limit;
    }
    return holds;
}

/* The part of a range of lanes in which first + lane * step stays within [0, limit). */
INLINE int2 lanes_within(int2 lanes, int first, int step, int limit) {
    if (first >= limit || first + (LANES - 1) * step < 0)
        return 0;
    if (first < 0)
        lanes.lo = max(lanes.lo, (step - 1 - first) / step);
    if (first + (LANES - 1) * step >= limit)
        lanes.hi = min(lanes.hi, (limit - 1 - first) / step + 1);
    return lanes;
}
