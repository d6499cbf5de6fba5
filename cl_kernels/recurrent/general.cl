/* The `general` variant of a recurrence. Each tick (steps.cl) is a launch, in which a work-item
 * takes one unit of one row and direction, and reads the weights where they lie.
 *
 * Options: those of steps.cl */
#include "cl_kernels/recurrent/steps.cl"

/* The weights have a row for each unit of each gate. The projection follows them transposed, so its
 * units are the columns. */
INLINE void multiply(const recurrence_args *args, INPUT(WEIGHTS) weights, place at, tick now,
                     product terms, number *sums) {
    const view_args *view = &args->views[WEIGHTS];
    global const NUMBER *factors = at.state + factors_of(args, terms, now);
    int units = terms.is_projection ? args->outputs : args->hidden;
    int depth = terms.is_projection ? args->hidden : args->outputs;
    int first_row = (terms.is_projection ? GATES : terms.first_gate) * args->hidden;
    ROLLED(int term = 0; term < depth && at.unit < units; term++) {
        int row = first_row + (terms.is_projection ? term : at.unit);
        int column = offset_along(view, 3, terms.is_projection ? at.unit : term);
        EACH_INDEX(gate, GATES) {
            int address = start_of(view, 0, at.direction, row + (int)gate * args->hidden) + column;
            if (gate < terms.gates)
                sums[gate] +=
                    LOAD_NUMBER(WEIGHTS, weights, address, &args->numbers) * factors[term];
        }
    }
}

KERNEL recurrent_general(DECLARE_OPERANDS, recurrence_args args) {
    share mine = share_numbered(&args, scratch, get_global_id(0));
    if (mine.row >= args.batch)
        return;
    place at = {mine.state, mine.direction, mine.row, mine.unit};
    tick now = tick_numbered(args.pass);
    number sums[GATES];
    EACH_INDEX(gate, GATES) {
        sums[gate] = 0;
    }
    WITH_PRODUCT(terms, now, multiply(&args, input2, at, now, terms, sums));
    advance(&args, OPERANDS, at, now, sums);
}
