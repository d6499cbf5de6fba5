/* The reference for one node whose inputs are themselves only known to within an error. */
#ifndef WEFT_HARNESS_CHECKS_PROPAGATION_H
#define WEFT_HARNESS_CHECKS_PROPAGATION_H

#include "graph/ir/net.h"
#include "verify/array.h"

/* What a device may hold for a value. Starts as {0}. */
typedef struct {
    weft_array array; /* floats are always f32 */
    float *errors;    /* how far each element may be off; NULL if none may */
} weft_range;

void weft_range_free(weft_range *range);
/* Lets each float be off by `share` of its magnitude and by `least`, more than it may be now. */
weft_status weft_range_widen(weft_range *range, double share, double least);

/* The node's result. Its errors are twice the op's own, so that a kernel may stand for several
 * nodes and round otherwise than they do, and what the op makes of its inputs' errors. Whether or
 * not this succeeds, the result must be freed. */
weft_status weft_propagate(const weft_node *node, const weft_range *inputs, weft_range *result);

#endif
