/* The `resident` and `tree` variants of a recurrence, for GPUs. A work-group takes a share
 * (steps.cl) of ROWS rows. Under `resident` that has all the units, so the work-group runs tick
 * after tick with its states in local memory. Under `tree` many work-groups divide the units, the
 * states lie in the scratch memory, and each tick is a launch.
 *
 * A work-group takes its units in turns. The work-items that share a unit, its team, each sum a
 * part of the terms, four at a time, for all gates and rows. Then each adds up the team's sums for
 * one row, and advances it. Neighbouring work-items read neighbouring weights:
 *
 *     packed[gate][unit / 8][term / 4][unit % 8][term % 4]
 *
 * Options, besides those of steps.cl:
 *   ROWS  the rows of a share */
#include "cl_kernels/recurrent/steps.cl"

enum { BLOCK_UNITS = 8, RUN = 4 };
typedef JOIN(NUMBER, 4) run;

INLINE number weight_in(const recurrence_args *args, uint stored) {
    return decode(WEIGHTS, stored, &args->numbers);
}

/* Four weights in one load. `index` counts such runs. */
INLINE run load_weights(const recurrence_args *args, global const void *packed, int index) {
    uint4 stored;
    if (bytes_of(WEIGHTS) == 4) {
        stored = ((global const uint4 *)packed)[index];
    } else if (bytes_of(WEIGHTS) == 2) {
        uint2 pairs = ((global const uint2 *)packed)[index];
        stored = (uint4)(pairs.x & 0xffff, pairs.x >> 16, pairs.y & 0xffff, pairs.y >> 16);
    } else {
        uint bytes = ((global const uint *)packed)[index];
        stored = (uint4)(bytes, bytes >> 8, bytes >> 16, bytes >> 24);
    }
    return (run)(weight_in(args, stored.x), weight_in(args, stored.y), weight_in(args, stored.z),
                 weight_in(args, stored.w));
}

/* The integers have at most 10 bits, and a GPU multiplies 24 faster than 32. */
INLINE number plus_product(number sum, number weight, number value) {
#ifdef DOMAIN_INTEGRAL
    return mad24(weight, value, sum);
#else
    return weight * value + sum;
#endif
}

INLINE number plus_products(number sum, run weights, run values) {
    sum = plus_product(plus_product(sum, weights.x, values.x), weights.y, values.y);
    return plus_product(plus_product(sum, weights.z, values.z), weights.w, values.w);
}

INLINE int team_size(const recurrence_args *args) {
    return GROUP_SIZE >> args->schedule.turn_shift;
}

INLINE int place_in_team(const recurrence_args *args) {
    return (uint)get_local_id(0) >> args->schedule.turn_shift;
}

/* Where work-item `item` leaves its sum for a row and a gate. */
INLINE int partial_index(int row, int gate, int item) {
    return (row * GATES + gate) * GROUP_SIZE + item;
}

/* Sums this work-item's part of the terms. `at` is in the share's first row. */
INLINE void multiply(const recurrence_args *args, global const void *packed, place at, tick now,
                     product terms, local NUMBER *partials) {
    matrix_args matrix = matrix_of(args, terms, at.direction);
    STATE const run *factors = (STATE const run *)(at.state + factors_of(args, terms, now));
    uint runs = (uint)matrix.depth / RUN, unit = at.unit;
    uint first =
        (uint)matrix.first / RUN + unit / BLOCK_UNITS * BLOCK_UNITS * runs + unit % BLOCK_UNITS;
    uint end = at.unit < matrix.units ? runs : 0, row_runs = (uint)state_size(args) / RUN;
    number sums[ROWS * GATES];
    EACH_INDEX(index, ROWS * GATES) {
        sums[index] = 0;
    }
    ROLLED(uint term = place_in_team(args); term < end; term += team_size(args)) {
        run values[ROWS];
        EACH_INDEX(row, ROWS) {
            values[row] = factors[(uint)row * row_runs + term];
        }
        run weights[GATES];
        EACH_INDEX(gate, GATES) {
            uint index = first + (uint)gate * matrix.units * runs + term * BLOCK_UNITS;
            weights[gate] = gate < terms.gates ? load_weights(args, packed, index) : (run)0;
        }
        EACH_INDEX(index, ROWS * GATES) {
            if (index % GATES < terms.gates)
                sums[index] =
                    plus_products(sums[index], weights[index % GATES], values[index / GATES]);
        }
    }
    EACH_INDEX(index, ROWS * GATES) {
        partials[partial_index(0, index, get_local_id(0))] = sums[index];
    }
}

/* Adds up the team's sums for the rows that fall to this work-item, and advances them. */
INLINE void advance_rows(const recurrence_args *args, DECLARE_OPERANDS, place first, tick now,
                         local const NUMBER *partials) {
    int turn_units = 1 << args->schedule.turn_shift, rows = min(ROWS, args->batch - first.row);
    ROLLED(int row = place_in_team(args); row < rows; row += team_size(args)) {
        number sums[GATES];
        EACH_INDEX(gate, GATES) {
            sums[gate] = 0;
        }
        if (has_product(now)) {
            ROLLED(int item = get_local_id(0) & (turn_units - 1); item < GROUP_SIZE;
                   item += turn_units) {
                EACH_INDEX(gate, GATES) {
                    sums[gate] += partials[partial_index(row, gate, item)];
                }
            }
        }
        place at = {first.state + row * state_size(args), first.direction, first.row + row,
                    first.unit};
        advance(args, OPERANDS, at, now, sums);
    }
}

/* A loop over the elements of the share's states that this work-item copies, if `is_needed`. */
#define EACH_STATE_ELEMENT(index, is_needed)                                                       \
    ROLLED(int index = get_local_id(0); index < ((is_needed) ? ROWS * state_size(&args) : 0);      \
           index += GROUP_SIZE)

INLINE void move_multiplier(multiplier_args *multiplier) {
    TO_VECTOR_REGISTER(multiplier->exponent);
    if (HAS_NORM)
        TO_VECTOR_REGISTER(multiplier->fraction);
}

/* The loop over the ticks needs more arguments than AMD's GPUs have scalar registers, and with a
 * norm more still. This moves some that the products don't read. */
INLINE void spare_scalar_registers(recurrence_args *args) {
    UNROLLED(int operand = 0; operand <= LENGTHS; operand++) {
        TO_VECTOR_REGISTER(args->views[operand].block_shift);
        EACH_AXIS(axis) {
            if (operand == X || HAS_NORM)
                TO_VECTOR_REGISTER(args->views[operand].stride[axis]);
        }
    }
#ifdef DOMAIN_INTEGRAL
    fixed_point_args *fixed = &args->fixed;
    UNROLLED(int gate = 0; gate < GATES; gate++) {
        move_multiplier(&fixed->input[gate]);
        move_multiplier(&fixed->recurrent[gate]);
        move_multiplier(&fixed->peephole[gate]);
        move_multiplier(&fixed->norm[gate]);
        TO_VECTOR_REGISTER(fixed->least_variance[gate]);
    }
    move_multiplier(&fixed->hidden);
    move_multiplier(&fixed->projection);
    TO_VECTOR_REGISTER(fixed->output_zero_point);
    TO_VECTOR_REGISTER(fixed->cell_bits);
    if (HAS_NORM) {
        TO_VECTOR_REGISTER(fixed->hidden_size.magic);
        TO_VECTOR_REGISTER(fixed->hidden_size.shift);
        TO_VECTOR_REGISTER(fixed->share_of_unit);
        TO_VECTOR_REGISTER(args->cell_limit);
        TO_VECTOR_REGISTER(args->first_norm);
        TO_VECTOR_REGISTER(args->result_units);
        TO_VECTOR_REGISTER(fixed->hidden_size.size);
        TO_VECTOR_REGISTER(args->outputs);
        TO_VECTOR_REGISTER(args->hidden);
    }
#endif
}

KERNEL recurrent_gpu_tree(OUTPUT output, EACH_INPUT(DECLARE_INPUT) global const void *packed,
                          global NUMBER *scratch, recurrence_args args) {
    local NUMBER partials[ROWS * GATES * GROUP_SIZE];
    spare_scalar_registers(&args);
    share mine = share_numbered(&args, scratch, (uint)get_global_id(0) / GROUP_SIZE);
#ifdef LOCAL_STATE
    local run state_runs[LOCAL_STATE / RUN];
    local NUMBER *states = (local NUMBER *)state_runs;
    EACH_STATE_ELEMENT(index, args.pass > 0) {
        states[index] = mine.state[index];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    global NUMBER *states = mine.state;
#endif
    int turn_units = 1 << args.schedule.turn_shift;
    EACH_TICK(number, &args) {
        tick now = tick_numbered(number);
        ROLLED(int done = 0; done < args.schedule.share_units; done += turn_units) {
            place at = {states, mine.direction, mine.row,
                        mine.unit + done + (get_local_id(0) & (turn_units - 1))};
            WITH_PRODUCT(terms, now, multiply(&args, packed, at, now, terms, partials));
            barrier(CLK_LOCAL_MEM_FENCE);
            if (at.unit < args.plane_size)
                advance_rows(&args, OPERANDS, at, now, partials);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
#ifdef LOCAL_STATE
    EACH_STATE_ELEMENT(index,
                       (args.pass + 1) * args.schedule.ticks_per_pass < args.schedule.ticks) {
        mine.state[index] = states[index];
    }
#endif
}
