/* A movement problem as a loop nest, which the planners for CPUs and GPUs both start from. */
#ifndef WEFT_OPS_MOVEMENT_NEST_H
#define WEFT_OPS_MOVEMENT_NEST_H

#include "ops/core/problem.h"

/* Fails for an empty input, and for a reshape that has no nest (see weft_movement_nest()). Only the
 * general variant can run those. */
static inline bool weft_movement_problem_nest(const weft_problem *problem, weft_nest *nest) {
    weft_movement movement = problem->call->op->movement(problem->call);
    return weft_problem_bytes(problem, 1) > 0 &&
           weft_movement_nest(&movement, &problem->views[1], &problem->views[0], nest);
}

#endif
