/* An iteration order lists some of a nest's loops, the fastest first, and so numbers their
 * positions from 0. On a GPU, neighbouring work-items take neighbouring positions, and each takes a
 * few consecutive ones as the lanes of a vector. These functions tell a planner how the operands
 * lie along such an order. */
#ifndef WEFT_LAYOUTS_ITERATION_ORDER_H
#define WEFT_LAYOUTS_ITERATION_ORDER_H

#include "layouts/nest.h"

typedef struct {
    int count;
    int loops[WEFT_NEST_LOOPS];
} weft_iteration_order;

/* How an operand lies along the lanes of every vector. */
typedef enum {
    WEFT_LANES_RUN,   /* consecutive elements, from an address that is a multiple of the lanes */
    WEFT_LANES_SAME,  /* one element in all lanes */
    WEFT_LANES_APART, /* anything else, so each lane needs its own address */
} weft_lanes;

/* Orders a set of loops (bit k for loop k) by their steps in the operand's memory, the smallest
 * first. Loops that do not move the operand come last. */
weft_iteration_order weft_order_in_memory(const weft_nest *nest, unsigned loops, int operand);
/* The number of positions: the product of the loops' sizes. */
int64_t weft_order_positions(const weft_nest *nest, const weft_iteration_order *order);
/* How many consecutive elements of the operand the order starts with. Loops that only repeat
 * elements do not end the run. */
int64_t weft_order_run(const weft_nest *nest, const weft_iteration_order *order, int operand);
/* How the operand lies in vectors of `lanes` consecutive positions. The answer holds for all
 * indices of the nest's other loops too. A single lane counts as APART. */
weft_lanes weft_order_lanes(const weft_nest *nest, const weft_iteration_order *order, int operand,
                            int lanes);

/* The set of all the nest's loops, with bit k for loop k. */
static inline unsigned weft_nest_all_loops(const weft_nest *nest) {
    return (1U << nest->loop_count) - 1;
}

/* Whether all vectors have one shape: they cover up to two of the first loops whole, and a part of
 * the next. covered[0] and covered[1] get the sizes of the covered loops, or 1. */
bool weft_order_is_even(const weft_nest *nest, const weft_iteration_order *order, int lanes,
                        int *covered);
/* Whether the bounds check nest->affines[check] passes or fails for all lanes of a vector
 * together. */
bool weft_order_keeps_vectors_whole(const weft_nest *nest, const weft_iteration_order *order,
                                    int check, int lanes);

#endif
