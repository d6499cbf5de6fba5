/* Plans the elementwise ops for a CPU: the `tile` variant. This file turns the problem into a loop
 * nest. weft_tile_elementwise() in host/ops/cpu/tile.c then chooses the tiles and describes the
 * launch of cl_kernels/elementwise/cpu_tile.cl. The movement family runs the same kernel with the
 * function `copy` (host/ops/movement/cpu.c). */
#include "ops/cpu/tile.h"
#include "ops/elementwise/nest.h"
#include "ops/elementwise/planners.h"

bool weft_elementwise_plan_tile(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest = weft_elementwise_nest(problem);
    return weft_problem_suits_cpu_tiles(problem) && weft_tile_elementwise(problem, &nest, launch);
}
