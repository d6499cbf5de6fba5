/* The terms of a reduction: the elements of the input that one result combines. Bit k of `axes`
 * says that the input's axis k is reduced. */
#ifndef WEFT_OPS_REDUCE_TERMS_H
#define WEFT_OPS_REDUCE_TERMS_H

#include "ops/core/problem.h"

static inline bool weft_axes_include(unsigned axes, int axis) {
    return axes >> axis & 1;
}

/* Whether the result is the position of a term, as in argmax, and not a value. */
static inline bool weft_reduce_finds_indices(const weft_problem *problem) {
    return problem->call->op->arithmetic == WEFT_FINDS_INDICES;
}

/* The shape of one result's terms: `shape` with size 1 on the axes that are not reduced. */
weft_shape weft_reduce_terms_shape(const weft_shape *shape, unsigned axes);
int64_t weft_reduce_count_terms(const weft_problem *problem, unsigned axes);
/* The problem as a loop nest, in which the reduced loops leave the output's address alone. The
 * problem's output must keep the reduced axes, with size 1. */
weft_nest weft_reduce_nest(const weft_problem *problem, unsigned axes);

#endif
