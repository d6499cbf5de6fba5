/* The course of a recurrence, which all its variants share.
 *
 * A step is one or more phases. A phase takes a product of the weights and one plane of the state,
 * and then works on each unit by itself. All units must end a phase before any starts the next. So
 * a variant runs ticks, with a barrier or a new launch between them: first one that sets the
 * initial state, and then each phase of each step. It computes a tick's product in its own way, and
 * calls advance() with the sums.
 *
 * A cell's file gives GATES, product_in() and run_phase(), which in the last phase returns the new
 * hidden state. Only the first INPUT_PHASES phases are given x.
 *
 * Options, besides those of state.cl and of the cell:
 *   IS_RNN, IS_GRU or IS_LSTM  the cell
 *   PHASES, PLANES             the phases of a step, and the planes of a state */
#include "cl_kernels/recurrent/state.cl"

#ifdef DOMAIN_FLOATING
#include "cl_kernels/recurrent/activations.cl"
#endif

#if defined(IS_RNN)
#include "cl_kernels/recurrent/rnn.cl"
#elif defined(IS_GRU)
#include "cl_kernels/recurrent/gru.cl"
#else
#ifdef DOMAIN_FLOATING
#include "cl_kernels/recurrent/lstm_floats.cl"
#else
#include "cl_kernels/recurrent/lstm_integers.cl"
#endif
#include "cl_kernels/recurrent/lstm.cl"
#endif

/* The output starts with the final hidden state and any final cell state, and the steps follow. */
#ifdef IS_LSTM
enum { FINAL_STATES = 2 };
#else
enum { FINAL_STATES = 1 };
#endif

/* The integer LSTM keeps its hidden state without the zero point. It saturates a given state, so
 * that no product can overflow. */
#ifdef DOMAIN_INTEGRAL
#define HIDDEN_FROM(given) (as_saturated_byte(given, 0) - args->fixed.output_zero_point)
#define CELL_FROM(given) as_saturated_short(given)
#define RESULT_FROM(hidden) ((hidden) + args->fixed.output_zero_point)
#else
#define HIDDEN_FROM(given) (given)
#define CELL_FROM(given) (given)
#define RESULT_FROM(hidden) (hidden)
#endif

/* The tick that sets the initial state counts as the last phase of the step -1. */
typedef struct {
    int step, phase;
} tick;

INLINE tick tick_numbered(uint number) {
    return (tick){(int)((number + PHASES - 1) / PHASES) - 1, (number + PHASES - 1) % PHASES};
}

/* A loop over the numbers of the ticks of a pass, which is one launch. */
#define EACH_TICK(number, args)                                                                    \
    ROLLED(int number = (args)->pass * (args)->schedule.ticks_per_pass;                            \
           number <                                                                                \
           min(((args)->pass + 1) * (args)->schedule.ticks_per_pass, (args)->schedule.ticks);      \
           number++)

INLINE bool has_product(tick now) {
    return now.step >= 0 && product_in(now.phase).gates > 0;
}

/* Runs a statement with `terms` as the tick's product, if it has one. Only a step's first and last
 * phases can, and each gets a copy of the statement, in which `terms` is a constant. */
#define WITH_PRODUCT(terms, now, ...)                                                              \
    if (has_product(now)) {                                                                        \
        if (product_in(PHASES - 1).gates == 0 || (now).phase == 0) {                               \
            const product terms = product_in(0);                                                   \
            __VA_ARGS__;                                                                           \
        } else {                                                                                   \
            const product terms = product_in(PHASES - 1);                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }

/* Where the plane that a product reads starts in a state. */
INLINE int factors_of(const recurrence_args *args, product terms, tick now) {
    return (terms.plane == LAST_HIDDEN ? now.step & 1 : terms.plane) * args->plane_size;
}

/* The packed weights of a product's first gate, with `first` as an address in all of them. */
INLINE matrix_args matrix_of(const recurrence_args *args, product terms, int direction) {
    const packed_args *packed = &args->packed;
    matrix_args matrix = terms.is_projection ? packed->projection : packed->gate;
    matrix.first +=
        direction * packed->direction_size + terms.first_gate * matrix.units * matrix.depth;
    return matrix;
}

INLINE int state_size(const recurrence_args *args) {
    return PLANES * args->plane_size;
}

/* The first row and unit of a share, with that row's state in the scratch memory. */
typedef struct {
    global NUMBER *state;
    int direction, row, unit;
} share;

INLINE share share_numbered(const recurrence_args *args, global NUMBER *scratch, uint number) {
    const schedule_args *schedule = &args->schedule;
    int unit = take_index(&number, schedule->unit_shares) * schedule->share_units;
    int direction = take_index(&number, schedule->directions), row = number * schedule->share_rows;
    return (share){scratch + (direction * args->state_rows + row) * state_size(args), direction,
                   row, unit};
}

#define DECLARE_OPERANDS OUTPUT output, EACH_INPUT(DECLARE_INPUT) global NUMBER *scratch
#define OPERANDS output, EACH_INPUT(PASS_INPUT) scratch

/* The steps of the place's row. */
INLINE int length_of(const recurrence_args *args, DECLARE_OPERANDS, place at) {
#if INPUT_COUNT >= LENGTHS
    const view_args *view = &args->views[LENGTHS];
    if (args->has_lengths)
        return clamp(((global const int *)input5)[view->offset + offset_along(view, 3, at.row)], 0,
                     args->steps);
#endif
    return args->steps;
}

/* Sets any cell state, and returns the initial hidden state. */
INLINE number start_states(const recurrence_args *args, DECLARE_OPERANDS, place at) {
    int start = start_of(&args->views[INITIAL], 0, at.row, at.direction);
    number hidden = 0, cell = 0;
    if (args->has_state) {
        hidden = HIDDEN_FROM(LOAD_UNITS(INITIAL, input4, start, at.unit, args->outputs - at.unit));
        if (FINAL_STATES > 1)
            cell = CELL_FROM(LOAD_UNITS(INITIAL, input4, start, args->outputs + at.unit,
                                        args->hidden - at.unit));
    }
#ifdef IS_LSTM
    store_plane(args, at, CELL_PLANE, args->hidden, cell);
#endif
    return hidden;
}

INLINE number take_step(const recurrence_args *args, DECLARE_OPERANDS, place at, tick now, int time,
                        const number *sums) {
    int start = start_of(&args->views[X], time, at.row, at.direction);
    number x[GATES];
    EACH_INDEX(gate, GATES) {
        x[gate] = now.phase < INPUT_PHASES
                      ? LOAD_UNITS(X, input1, start, (int)gate * args->hidden + at.unit,
                                   args->hidden - at.unit)
                      : (number)0;
    }
    return run_phase(args, input3, at, now.phase, now.step & 1, x, sums);
}

/* Stores a row's final states. As in ONNX Runtime, they are 0 if it was given the length 0. */
INLINE void store_final_states(const recurrence_args *args, DECLARE_OPERANDS, place at, tick now,
                               number hidden) {
    bool is_cleared = now.step < 0 && args->has_lengths;
    store_result(args, output, scratch, at, 0, is_cleared ? (number)0 : hidden);
#ifdef IS_LSTM
    store_result(args, output, scratch, at, 1,
                 is_cleared ? (number)0 : load_plane(args, at, CELL_PLANE));
#endif
}

/* Runs a tick for the place's units. `sums` are those of its product. */
INLINE void advance(const recurrence_args *args, DECLARE_OPERANDS, place at, tick now,
                    const number *sums) {
    int length = length_of(args, OPERANDS, at), time = now.step;
    number hidden = 0;
    if (now.step < 0) {
        hidden = start_states(args, OPERANDS, at);
    } else if (now.step < length) {
        time = args->is_reverse || at.direction == 1 ? length - 1 - now.step : now.step;
        hidden = take_step(args, OPERANDS, at, now, time, sums);
    }
    if (now.phase < PHASES - 1)
        return;
    store_plane(args, at, ~now.step & 1, args->outputs, hidden);
    number result = without_padding(at, args->outputs, RESULT_FROM(hidden));
    if (now.step >= 0)
        store_result(args, output, scratch, at, FINAL_STATES + time, result);
    if (now.step == length - 1)
        store_final_states(args, OPERANDS, at, now, result);
}
