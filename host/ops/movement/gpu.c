/* Plans transposes (the op `permute`) and the other movement ops for a GPU. The `vector` variant
 * reads the input in the output's order. The `transpose` variant is for an input that lies in
 * another order, and passes it through local memory.
 *
 * This file turns the problem into a loop nest (layouts/nest.h), and planning continues in
 * host/ops/gpu/vector.c. The variants have no kernel of their own: both run
 * cl_kernels/elementwise/gpu_vector.cl with the function `copy`. */
#include "ops/gpu/nest.h"
#include "ops/movement/nest.h"
#include "ops/movement/planners.h"

bool weft_movement_plan_vector(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return weft_movement_problem_nest(problem, &nest) &&
           weft_gpu_plan_vector(problem, &nest, launch);
}

bool weft_movement_plan_transpose(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return weft_movement_problem_nest(problem, &nest) &&
           weft_gpu_plan_transpose(problem, &nest, launch);
}
