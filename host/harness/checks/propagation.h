/* Runs the reference for one node whose inputs are only known to within an error, and bounds the
 * error of its result. */
#ifndef WEFT_HARNESS_CHECKS_PROPAGATION_H
#define WEFT_HARNESS_CHECKS_PROPAGATION_H

#include "graph/ir/net.h"
#include "verify/array.h"

/* An array with an error bound for each element: the values that a device may hold. Starts as
 * {0}. */
typedef struct {
    weft_array array; /* floats are always f32 */
    float *errors;    /* the bound of each element; NULL if all are exact */
} weft_bounded_array;

void weft_bounded_array_free(weft_bounded_array *range);
/* Adds relative * |value| + absolute to the bound of each finite float. */
weft_status weft_bounded_array_loosen(weft_bounded_array *range, double relative, double absolute);

/* Computes the node's result. Each bound is the effect of the inputs' errors, plus twice the op's
 * own bound. The doubling lets a kernel that stands for several nodes round differently from them.
 * Free the result even after a failure. */
weft_status weft_propagate(const weft_node *node, const weft_bounded_array *inputs,
                           weft_bounded_array *result);

#endif
