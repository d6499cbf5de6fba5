/* A walk counts through some of a nest's digits, the first of them fastest. On a GPU, neighbouring
 * work-items take neighbouring places of a walk, and each takes a few as the lanes of a pack. */
#ifndef WEFT_LAYOUTS_ITERATION_ORDER_H
#define WEFT_LAYOUTS_ITERATION_ORDER_H

#include "layouts/nest.h"

typedef struct {
    int count;
    int loops[WEFT_NEST_LOOPS];
} weft_iteration_order;

/* How an operand lies along the lanes of every pack. */
typedef enum { WEFT_LANES_RUN, WEFT_LANES_SAME, WEFT_LANES_APART } weft_lanes;

/* Bit k of `digits` stands for digit k. They come as they lie in the operand's memory, and those
 * that don't move it last. */
weft_iteration_order weft_order_in_memory(const weft_nest *nest, unsigned loops, int operand);
int64_t weft_order_places(const weft_nest *nest, const weft_iteration_order *order);
/* How many of the operand's elements in a row the walk starts with. Repeats don't end a run. */
int64_t weft_order_run(const weft_nest *nest, const weft_iteration_order *order, int operand);
/* A run starts at a multiple of the lanes, wherever the nest's other digits are. */
weft_lanes weft_order_lanes(const weft_nest *nest, const weft_iteration_order *order, int operand,
                            int lanes);

static inline unsigned weft_nest_all_loops(const weft_nest *nest) {
    return (1U << nest->loop_count) - 1;
}

/* Whether all packs have one shape: they cover the first digits, up to two, and a part of the next.
 * `covered` gets the sizes of those two, or 1. */
bool weft_order_is_even(const weft_nest *nest, const weft_iteration_order *order, int lanes,
                        int *covered);
/* Whether the guard passes or fails for all the lanes of each pack together. */
bool weft_order_keeps_vectors_whole(const weft_nest *nest, const weft_iteration_order *order,
                                    int guard, int lanes);

#endif
