/* An elementwise problem as its planners need it: with the inputs broadcast, and as a loop nest. */
#ifndef WEFT_OPS_ELEMENTWISE_NEST_H
#define WEFT_OPS_ELEMENTWISE_NEST_H

#include "ops/core/problem.h"

/* Returns the problem with each input's view broadcast to the output's shape. Per-channel inputs,
 * such as batch_norm's statistics and prelu's weights, are lined up with axis 1. */
weft_problem weft_elementwise_broadcast(const weft_problem *problem);
/* Returns a nest with one loop for each axis of the output. */
weft_nest weft_elementwise_nest(const weft_problem *problem);

#endif
