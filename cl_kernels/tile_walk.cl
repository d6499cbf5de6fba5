/* Where a tile is. The host gives its shape as constants (layouts/tiling.h), so loops over rows,
 * forms and operands unroll and their tables fold away. Sizes and steps come in the plan. */
#include "cl_kernels/vectors.cl"

enum { ADDRESS, CHANNEL, POSITION, FILL, ZERO, SKIP };
constant int roles[FORMS] = {ROLES};
constant int row_sizes[PLAN_ROW_DIGITS] = {ROW_SIZES};
constant int channel_forms[PLAN_OPERANDS] = {CHANNELS};

#define EACH_FORM(form) UNROLLED(int form = 0; form < FORMS; form++)
#define EACH_ROW_DIGIT(digit) UNROLLED(int digit = 0; digit < PLAN_ROW_DIGITS; digit++)

/* Each form's value at the tile's first element. */
typedef struct {
    const tile_plan *plan;
    int at[FORMS];
} tile;

INLINE tile tile_numbered(const tile_plan *plan, uint number, int *counters) {
    tile here = {plan};
    EACH_FORM(form) {
        here.at[form] = plan->forms[form].start;
    }
    ROLLED(int loop = 0; loop < PLAN_LOOPS; loop++) {
        counters[loop] = number % plan->loop_size[loop];
        number /= plan->loop_size[loop];
        EACH_FORM(form) {
            here.at[form] += counters[loop] * plan->forms[form].loop_step[loop];
        }
    }
    return here;
}

/* Counts on like an odometer, with no division. */
INLINE void advance(tile *here, int *counters) {
    const tile_plan *plan = here->plan;
    int loop = 0;
    ROLLED(; ++counters[loop] == plan->loop_size[loop] && loop < PLAN_LOOPS - 1; loop++) {
        EACH_FORM(form) {
            here->at[form] -= (counters[loop] - 1) * plan->forms[form].loop_step[loop];
        }
        counters[loop] = 0;
    }
    EACH_FORM(form) {
        here->at[form] += plan->forms[form].loop_step[loop];
    }
}

/* A work-item's place, and the place whose memory it asks for meanwhile. The counters are kept
 * apart, since they are indexed by a variable and the rest belongs in registers. */
typedef struct {
    tile here, ahead;
    int (*counters)[PLAN_LOOPS];
} walker;

INLINE walker walker_of(const tile_plan *plan, int item, int (*counters)[PLAN_LOOPS]) {
    int first = item * plan->tiles_per_item;
    walker walk = {tile_numbered(plan, first, counters[0]),
                   tile_numbered(plan, first + plan->tiles_ahead, counters[1]), counters};
    return walk;
}

INLINE int tiles_of(const tile_plan *plan, int item) {
    return min(plan->tiles_per_item, plan->tile_count - item * plan->tiles_per_item);
}

INLINE void walk_on(walker *walk) {
    advance(&walk->here, walk->counters[0]);
    if (PREFETCHED)
        advance(&walk->ahead, walk->counters[1]);
}

/* A form's value in a row's first lane. */
INLINE int value_in(const tile *here, int form, uint row) {
    int value = here->at[form];
    EACH_ROW_DIGIT(digit) {
        value += row % row_sizes[digit] * here->plan->forms[form].row_step[digit];
        row /= row_sizes[digit];
    }
    return value;
}

INLINE int16 values_in(const tile *here, int form, int row) {
    return value_in(here, form, row) + LANE_NUMBERS * here->plan->forms[form].lane_step;
}

/* What an operand's blocked index adds to its address, where digits could not spell that. */
INLINE int channel_offset(const tile *here, int operand, int channel) {
    int shift = here->plan->block_shift[operand];
    int block_stride = here->plan->forms[channel_forms[operand]].limit;
    return (channel >> shift) * block_stride + (channel & ((1 << shift) - 1));
}

INLINE int address_in(const tile *here, int operand, int row, int lane) {
    int address = value_in(here, operand, row) + lane * here->plan->forms[operand].lane_step;
    int form = channel_forms[operand];
    if (form == 0)
        return address;
    int channel = value_in(here, form, row) + lane * here->plan->forms[form].lane_step;
    return address + channel_offset(here, operand, channel);
}

/* Whether all the guards of a role hold in the whole tile. */
INLINE bool holds_throughout(const tile *here, int role) {
    bool holds = true;
    EACH_FORM(form) {
        const form_plan *guard = &here->plan->forms[form];
        if (roles[form] == role)
            holds &= (here->at[form] >= 0) & (here->at[form] + guard->reach < guard->limit);
    }
    return holds;
}

/* Whether one of them fails in the whole tile. */
INLINE bool fails_throughout(const tile *here, int role) {
    bool fails = false;
    EACH_FORM(form) {
        const form_plan *guard = &here->plan->forms[form];
        if (roles[form] == role)
            fails |= (here->at[form] + guard->reach < 0) | (here->at[form] >= guard->limit);
    }
    return fails;
}

/* All bits set in the row's lanes where they hold. */
INLINE int16 holds_in(const tile *here, int role, int row) {
    int16 holds = -1;
    EACH_FORM(form) {
        if (roles[form] == role)
            holds &= as_uint16(values_in(here, form, row)) < (uint)here->plan->forms[form].limit;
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
