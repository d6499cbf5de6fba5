/* Plans the elementwise ops for a GPU. The `vector` variant reads the inputs in the output's order.
 * The `transpose` variant is for inputs that lie in another order, and passes them through local
 * memory. This file turns the problem into a loop nest, and host/ops/gpu/vector.c then describes
 * the launch of cl_kernels/elementwise/gpu_vector.cl. The movement family runs the same kernel with
 * the function `copy` (host/ops/movement/gpu.c). */
#include "ops/elementwise/nest.h"
#include "ops/elementwise/planners.h"
#include "ops/gpu/nest.h"

bool weft_elementwise_plan_vector(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest = weft_elementwise_nest(problem);
    return weft_gpu_plan_vector(problem, &nest, launch);
}

bool weft_elementwise_plan_transpose(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest = weft_elementwise_nest(problem);
    return weft_gpu_plan_transpose(problem, &nest, launch);
}
