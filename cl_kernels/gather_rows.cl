/* The gather family, the `rows` variant. A vector is 16 neighbours in the output's memory, which
 * runs along INNER_AXIS and then along OUTER_AXIS, if that is not -1. The other axes are the same
 * all along a row, so the compiler moves what follows from them out of the loop. */
#include "cl_kernels/lanes.cl"

#include "cl_kernels/sources_of_concat.cl"
#include "cl_kernels/sources_of_pad.cl"
#include "cl_kernels/sources_of_pool_gradient.cl"
#include "cl_kernels/sources_of_resize.cl"

/* Where each lane is along the row's two axes. */
typedef struct {
    place inner, outer;
} position;

INLINE position moved(position at, position by, int depth) {
    place inner = at.inner + by.inner;
    mask carries = inner >= depth;
    position next = {carries ? inner - depth : inner, at.outer + by.outer - carries};
    return next;
}

INLINE void gather_vector(global void *output, EACH_INPUT(DECLARE_INPUT) const gather_plan *plan,
                          const int *row, position at, int address, mask exists) {
    place index[RANK];
    EACH_AXIS(axis) {
        index[axis] = row[axis] + (axis == INNER_AXIS   ? at.inner
                                   : axis == OUTER_AXIS ? at.outer
                                                        : 0);
    }
    mask wanted = exists & (index[INNER_AXIS] < plan->map.walk.size[INNER_AXIS]);
    number value = gathered(EACH_INPUT(PASS_INPUT) plan, index, wanted);
    words result = CONVERT(WORD, wanted ? finish(value, &plan->map.numbers) : 0);
    mask is_stored = exists & IS_OURS(plan, index);
    if (STREAMS && !any_lane(~is_stored))
        store_vector(output, address, true, result);
    else
        store_some(output, address, is_stored, result);
}

/* `lanes` is the position of a row's first vector. */
INLINE void gather_piece(global void *output, EACH_INPUT(DECLARE_INPUT) const gather_plan *plan,
                         int piece, position lanes) {
    const gather_rows_plan *rows = &plan->rows;
    int row[RANK], depth = rows->depth;
    walk_to(&plan->map.walk, piece / rows->pieces_per_row << plan->map.walk.block_shift, row);
    int first = piece % rows->pieces_per_row * PLAN_PIECE_LENGTH;
    int length = min((int)PLAN_PIECE_LENGTH, rows->length - first);
    int address = address_of(&plan->map.views[0], row) + first;
    position at = moved(lanes, (position){first % depth, first / depth}, depth);
    position step = {LANES % depth, LANES / depth};
    ROLLED(int done = 0; done < length; done += LANES) {
        gather_vector(output, EACH_INPUT(PASS_INPUT) plan, row, at, address + done,
                      lanes_below(done, length));
        at = moved(at, step, depth);
    }
}

OUT_OF_LINE void gather_item(int item, global void *output,
                             EACH_INPUT(DECLARE_INPUT) const gather_plan *restrict plan) {
    const gather_rows_plan *rows = &plan->rows;
    position lanes = {LANE_NUMBERS % rows->depth, LANE_NUMBERS / rows->depth};
    int first = item * rows->pieces_per_item;
    int end = first + min(rows->pieces_per_item, rows->piece_count - first);
    ROLLED(int piece = first; piece < end; piece++) {
        gather_piece(output, EACH_INPUT(PASS_INPUT) plan, piece, lanes);
    }
}

KERNEL gather_rows(global void *output, EACH_INPUT(DECLARE_INPUT) gather_plan plan) {
    gather_item(get_global_id(0), output, EACH_INPUT(PASS_INPUT)(&plan));
}
