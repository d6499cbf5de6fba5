/* What a recurrent kernel loads and stores: the operands' units, and the state between phases. The
 * text serves scalars and vectors alike. A `number` holds UNIT_LANES neighbouring units.
 *
 * Each row of the batch has a state for each direction, which is a few planes with an element for
 * each unit. A plane holds zeros past its last unit, since the products read that padding.
 *
 * Options, besides those of common/functions.cl and layouts/accessors.cl:
 *   LOCAL_STATE        if defined, the states lie in local memory, and it is the room for them
 *   STORES_IN_SCRATCH  defined if the results go to the scratch memory, for store_results.cl */
#include "cl_kernels/common/functions.cl"
#include "cl_kernels/recurrent/args.h"
#include "layouts/accessors.cl"

/* The operands. They are macros, since common/memory.cl pastes their numbers into names. */
#define X 1
#define WEIGHTS 2
#define VECTORS 3
#define INITIAL 4
#define LENGTHS 5

#ifdef LOCAL_STATE
#define STATE local
#else
#define STATE global
#endif

/* The units that a work-item is working on. */
typedef struct {
    STATE NUMBER *state; /* of their direction and row */
    int direction, row, unit;
} place;

/* The address at which the last axis starts, for these indices of the other three. */
INLINE int start_of(const view_args *view, int first, int second, int third) {
    return view->offset + offset_along(view, 0, first) + offset_along(view, 1, second) +
           offset_along(view, 2, third);
}

/* LOAD_UNITS gives the elements from `first` on along an operand's last axis, which starts at the
 * address `start`. Only `count` of them exist, and the others are 0. */
#ifdef IS_SCALAR
#define UNIT_LANES 1
#define UNIT_NUMBERS 0
#define UNITS_AT(pointer) (*(pointer))
#define LOAD_UNITS(operand, memory, start, first, count)                                           \
    ((count) > 0                                                                                   \
         ? LOAD_NUMBER(operand, memory, (start) + offset_along(&args->views[operand], 3, first),   \
                       &args->numbers)                                                             \
         : 0)
#else
#define UNIT_LANES LANES
#define UNIT_NUMBERS LANE_NUMBERS
#define UNITS_AT(pointer) UNALIGNED(global, number, pointer)
#define LOAD_UNITS(...) load_units(args, __VA_ARGS__)

OUT_OF_LINE word gather_units(const view_args *view, int operand, global const void *memory,
                              int start, int first, int count) {
    word_lanes gathered = {(words)0};
    ROLLED(int lane = 0; lane < min(count, LANES); lane++) {
        gathered.lanes[lane] =
            load_one(operand, memory, start + offset_along(view, 3, first + lane));
    }
    return gathered.vector;
}

INLINE number load_units(const recurrence_args *args, int operand, global const void *memory,
                         int start, int first, int count) {
    const view_args *view = &args->views[operand];
    word stored = view->stride[3] == 1 && view->block_axis != 3
                      ? load_masked_vector(operand, memory, start + first, LANE_NUMBERS < count)
                      : gather_units(view, operand, memory, start, first, count);
    return decode(operand, stored, &args->numbers);
}
#endif

/* The place's units of the vector of `size` elements that starts at `first` in `vectors`. */
INLINE number load_parameters(const recurrence_args *args, INPUT(VECTORS) vectors, place at,
                              int first, int size) {
    int start = start_of(&args->views[VECTORS], 0, 0, at.direction);
    return LOAD_UNITS(VECTORS, vectors, start, first + at.unit, size - at.unit);
}

/* Replaces the units from `size` on by zeros. */
INLINE number without_padding(place at, int size, number value) {
    return at.unit + UNIT_NUMBERS < size ? value : 0;
}

INLINE number load_plane(const recurrence_args *args, place at, int plane) {
    return UNITS_AT(at.state + plane * args->plane_size + at.unit);
}

INLINE void store_plane(const recurrence_args *args, place at, int plane, int size, number value) {
    UNITS_AT(at.state + plane * args->plane_size + at.unit) = without_padding(at, size, value);
}

/* Stores the place's units at the index `time` of the output's first axis. */
INLINE void store_result(const recurrence_args *args, OUTPUT output, global NUMBER *scratch,
                         place at, int time, number value) {
    int address = start_of(&args->views[0], time, at.row, at.direction) + at.unit;
    int count = args->result_units - at.unit;
#if defined(STORES_IN_SCRATCH)
    if (count > 0)
        UNITS_AT(scratch + address) = value;
#elif defined(IS_SCALAR)
    if (count > 0)
        store_one(output, address, finish(value, &args->numbers));
#else
    store_masked_vector(output, address, LANE_NUMBERS < count, finish(value, &args->numbers));
#endif
}

/* The product that a phase starts with: each unit's sum over the state's `plane`, for the weights
 * of `gates` gates from `first_gate` on, or for those of the projection. */
typedef struct {
    int plane, first_gate, gates;
    bool is_projection;
} product;

/* The `plane` of a product that reads the last step's hidden state. */
enum { LAST_HIDDEN = -1 };
