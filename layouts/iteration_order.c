/* Sorts the loops of a nest (layouts/nest.h) into an iteration order, the fastest loop first, and
 * tests how an operand lies along one. A position is one iteration of the order's loops, and a
 * vector is `lanes` consecutive positions. */
#include "layouts/iteration_order.h"

#include "base/integers.h"

/* How far the loop's first step moves the operand's address, or INT64_MAX, which sorts last, if it
 * does not move it. */
static int64_t first_step(const weft_nest *nest, int operand, int loop) {
    int64_t step = nest->affines[operand].step[loop];
    int affine = weft_nest_channel(nest, operand);
    if (affine) {
        const weft_affine_index *channel = &nest->affines[affine];
        /* The operand is blocked. A CHANNEL index's `limit` is the stride between blocks. */
        step += channel->step[loop] / channel->block * channel->limit +
                channel->step[loop] % channel->block;
    }
    return step ? step : INT64_MAX;
}

weft_iteration_order weft_order_in_memory(const weft_nest *nest, unsigned loops, int operand) {
    weft_iteration_order order = {0};
    for (int loop = 0; loop < nest->loop_count; loop++) {
        if (!(loops >> loop & 1))
            continue;
        int place = order.count++;
        for (; place > 0 &&
               first_step(nest, operand, order.loops[place - 1]) > first_step(nest, operand, loop);
             place--)
            order.loops[place] = order.loops[place - 1];
        order.loops[place] = loop;
    }
    return order;
}

int64_t weft_order_positions(const weft_nest *nest, const weft_iteration_order *order) {
    int64_t positions = 1;
    for (int place = 0; place < order->count; place++)
        positions = weft_multiply(positions, nest->size[order->loops[place]]);
    return positions;
}

int64_t weft_order_run(const weft_nest *nest, const weft_iteration_order *order, int operand) {
    int64_t run = 1, typical = 1;
    for (const int *loop = order->loops; loop < order->loops + order->count; loop++) {
        if (!weft_nest_moves(nest, operand, *loop))
            continue;
        if (!weft_nest_is_linear(nest, operand, *loop) || nest->affines[operand].step[*loop] != run)
            break;
        run *= nest->size[*loop];
        typical = weft_multiply(typical, weft_nest_typical_size(nest, *loop));
    }
    return typical;
}

/* Returns the set of the order's first loops along which the operand's address grows by `spacing`
 * with each position, and sets `positions` to the product of their sizes. */
static unsigned leading_loops(const weft_nest *nest, const weft_iteration_order *order, int operand,
                              int spacing, int64_t *positions) {
    unsigned loops = 0;
    *positions = 1;
    for (const int *loop = order->loops; loop < order->loops + order->count; loop++) {
        if (!weft_nest_is_linear(nest, operand, *loop) ||
            nest->affines[operand].step[*loop] != spacing * *positions)
            break;
        loops |= 1U << *loop;
        *positions *= nest->size[*loop];
    }
    return loops;
}

/* Whether the start, and each loop outside `run_loops`, keeps the address a multiple of `lanes`. */
static bool stays_aligned(const weft_nest *nest, int operand, unsigned run_loops, int lanes) {
    const weft_affine_index *address = &nest->affines[operand];
    for (int loop = 0; loop < nest->loop_count; loop++)
        if (!(run_loops >> loop & 1) && address->step[loop] % lanes != 0)
            return false;
    return address->start % lanes == 0 && address->fixed_run % lanes == 0 &&
           !weft_nest_channel(nest, operand);
}

weft_lanes weft_order_lanes(const weft_nest *nest, const weft_iteration_order *order, int operand,
                            int lanes) {
    if (lanes == 1)
        return WEFT_LANES_APART;
    /* A spacing of 0 tests for one element in all lanes, and 1 for consecutive elements. */
    for (int spacing = 0; spacing <= 1; spacing++) {
        int64_t positions;
        unsigned loops = leading_loops(nest, order, operand, spacing, &positions);
        /* Only the very last vector of the nest may be cut short. */
        if (positions % lanes != 0 && loops != weft_nest_all_loops(nest))
            continue;
        if (spacing == 0)
            return WEFT_LANES_SAME;
        if (stays_aligned(nest, operand, loops, lanes))
            return WEFT_LANES_RUN;
    }
    return WEFT_LANES_APART;
}

bool weft_order_is_even(const weft_nest *nest, const weft_iteration_order *order, int lanes,
                        int *covered) {
    covered[0] = covered[1] = 1;
    for (int place = 0; place < order->count; place++) {
        int64_t size = nest->size[order->loops[place]];
        if (size % lanes == 0 || order->count == place + 1)
            return true;
        /* The loop is covered whole, so it must divide the lanes. `covered` has room for two such
         * loops, and a size of 1 there means that there is none. */
        if (place == 2 || size == 1 || lanes % size != 0)
            return false;
        covered[place] = (int)size;
        lanes /= covered[place];
    }
    return true;
}

bool weft_order_keeps_vectors_whole(const weft_nest *nest, const weft_iteration_order *order,
                                    int check, int lanes) {
    /* A bounds check is an affine index like an address, so the same test applies. An aligned run
     * can't straddle 0, nor a limit that is a multiple of the lanes. */
    weft_lanes along = weft_order_lanes(nest, order, check, lanes);
    return lanes == 1 || along == WEFT_LANES_SAME ||
           (along == WEFT_LANES_RUN && nest->affines[check].limit % lanes == 0);
}
