/* How norm/cpu_rows.cl loops over the vectors of a row group, and loads and stores them. A row
 * group is one normalization group (the elements that share their statistics), or as many whole
 * ones as fit side by side in a vector. The vectors run along the last axis, the lane axis, which
 * the host has made the input's innermost. The axis before that is the loop axis.
 *
 * Options:
 * RANK     the number of axes
 * SPANS    for each operand, how many consecutive lanes are neighbours in memory: all 16, a
 *          block's, or 1; 0 if all lanes are the same element
 * BLOCKED  bit k is set if operand k has a blocked axis */
#include "cl_kernels/cpu/scattered_lanes.cl"

#include "cl_kernels/common/indices.cl"
#include "cl_kernels/norm/args.h"

enum { LOOP_AXIS = RANK - 2, LANE_AXIS };
constant int spans[MAX_OPERANDS] = {SPANS};

#define EACH_OPERAND(operand) UNROLLED(int operand = 0; operand <= INPUT_COUNT; operand++)

typedef struct {
    const norm_args *args;
    int corner[RANK];  /* the index of the row group's first element */
    int end;           /* one past its last index along the lane axis */
    int16 first_lanes; /* for each lane, the first lane of its normalization group */
} row_group;

/* One vector of a row group: the index of its first lane, and which of its lanes exist. */
typedef struct {
    int index[RANK];
    int base[MAX_OPERANDS]; /* each operand's address, without the last two axes */
    mask exists;
} cursor;

/* Declares the cursor `at`, and runs the next statement for each vector of the caller's `groups`.
 * The outer loop counts runs, which are the indices of all axes but the last two. */
#define EACH_VECTOR(at)                                                                            \
    cursor at;                                                                                     \
    ROLLED(uint run = 0; run < groups->args->terms.count && start_run(groups, run, &at); run++)    \
    ROLLED(int left = groups->args->rows.loop_length; left > 0; left--, at.index[LOOP_AXIS]++)     \
    ROLLED(at.index[LANE_AXIS] = groups->corner[LANE_AXIS]; update_exists(groups, &at);            \
           at.index[LANE_AXIS] += LANES)

/* What an index along one axis adds to the operand's address. */
INLINE int offset_in(const norm_args *args, int operand, int axis, int index) {
    const view_args *view = &args->general.views[operand];
    return BLOCKED >> operand & 1 ? offset_along(view, axis, index) : index * view->stride[axis];
}

/* Puts the cursor at the start of a run. It returns true so that it can stand in a loop's
 * condition. */
INLINE bool start_run(const row_group *groups, uint run, cursor *at) {
    int within[RANK] = {0};
    if (run > 0)
        index_of_number(&groups->args->terms, run, within);
    EACH_AXIS(axis) {
        at->index[axis] = groups->corner[axis] + within[axis];
    }
    EACH_OPERAND(operand) {
        at->base[operand] = groups->args->general.views[operand].offset;
        UNROLLED(int axis = 0; axis < LOOP_AXIS; axis++) {
            at->base[operand] += offset_in(groups->args, operand, axis, at->index[axis]);
        }
    }
    return true;
}

/* Sets the cursor's mask of the lanes that lie within the row group, and returns whether there are
 * any. */
INLINE bool update_exists(const row_group *groups, cursor *at) {
    at->exists = lanes_below(at->index[LANE_AXIS], groups->end);
    return at->index[LANE_AXIS] < groups->end;
}

/* The cursor's address in the operand, without the lane axis. */
INLINE int line_address(const norm_args *args, int operand, const cursor *at) {
    return at->base[operand] + offset_in(args, operand, LOOP_AXIS, at->index[LOOP_AXIS]);
}

/* The address of the cursor's first lane. */
INLINE int first_address(const norm_args *args, int operand, const cursor *at) {
    int index = at->index[LANE_AXIS];
    bool is_one_run = spans[operand] == LANES && !(BLOCKED >> operand & 1);
    return line_address(args, operand, at) +
           (is_one_run ? index : offset_in(args, operand, LANE_AXIS, index));
}

/* The addresses of all 16 lanes. */
INLINE place lane_addresses(const norm_args *args, int operand, const cursor *at) {
    return line_address(args, operand, at) + offsets_along(&args->general.views[operand], LANE_AXIS,
                                                           at->index[LANE_AXIS] + LANE_NUMBERS);
}

/* Whether all lanes exist and lie in whole blocks, so that each block moves as one. */
INLINE bool is_whole_blocks(int operand, const cursor *at) {
    return spans[operand] > 1 && !any_lane(~at->exists);
}

/* Loads the cursor's vector of an input, by the cheapest way that its layout allows. */
INLINE bits load_at(int operand, global const void *input, const norm_args *args,
                    const cursor *at) {
    int first = first_address(args, operand, at),
        step = args->general.views[operand].stride[LANE_AXIS];
    if (spans[operand] == 0)
        return load_one(operand, input, first);
    if (spans[operand] == LANES)
        return convert_uint16(load_masked_vector(operand, input, first, at->exists));
    if (is_whole_blocks(operand, at))
        return convert_uint16(load_spans16(operand, input, first, spans[operand], step));
    return load_lanes(operand, input, lane_addresses(args, operand, at), at->exists,
                      args->rows.end[operand]);
}

INLINE real read_at(int operand, global const void *input, const norm_args *args,
                    const cursor *at) {
    return decode(operand, load_at(operand, input, args, at), &args->general.numbers);
}

/* Prefetches `ahead` elements past this vector, if the operand's lanes are all neighbours. */
INLINE void prefetch_at(int operand, global const void *data, const norm_args *args,
                        const cursor *at, int ahead) {
    if (spans[operand] == LANES)
        prefetch_element(operand, data, (ptrdiff_t)first_address(args, operand, at) + ahead);
}

/* Zeroes the padding lanes that follow the last channel, if this vector has that channel. */
INLINE void write_padding(global void *output, const norm_args *args, const cursor *at) {
    mask is_last = 0;
    EACH_AXIS(axis) {
        if (axis == args->general.views[0].block_axis)
            is_last =
                at->index[axis] + (axis == LANE_AXIS ? LANE_NUMBERS : 0) == args->last_channel;
    }
    is_last &= at->exists;
    ROLLED(int lane = any_lane(is_last) ? args->padding_lanes : 0; lane > 0; lane--) {
        store_lanes(output, lane_addresses(args, 0, at) + lane, is_last, 0);
    }
}

INLINE void write_at(global void *output, const norm_args *args, const cursor *at,
                     result_bits results) {
    int first = first_address(args, 0, at), step = args->general.views[0].stride[LANE_AXIS];
    if (spans[0] == LANES)
        store_masked_vector(output, first, at->exists, CONVERT(WORD, results));
    else if (is_whole_blocks(0, at))
        store_spans16(output, first, spans[0], step, CONVERT(WORD, results));
    else
        store_lanes(output, lane_addresses(args, 0, at), at->exists, results);
    /* Bit 0 of BLOCKED is the output's. */
    if (BLOCKED & 1 && args->padding_lanes)
        write_padding(output, args, at);
}
