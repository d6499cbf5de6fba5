/* Plans transposes (the op `permute`) and the other movement ops for a CPU: the `tile` variant.
 *
 * This file turns the problem into a loop nest (layouts/nest.h), in which a transpose is just a
 * copy whose input and output have different strides. Planning continues in weft_tile_elementwise()
 * in host/ops/cpu/tile.c, which chooses a tile that can be loaded in whole vectors, transposed in
 * registers and stored in whole vectors. The variant has no kernel of its own: it runs
 * cl_kernels/elementwise/cpu_tile.cl with the function `copy`. */
#include "ops/cpu/tile.h"
#include "ops/movement/nest.h"
#include "ops/movement/planners.h"

bool weft_movement_plan_tile(const weft_problem *problem, weft_launch *launch) {
    weft_nest nest;
    return weft_problem_suits_cpu_tiles(problem) && weft_movement_problem_nest(problem, &nest) &&
           weft_tile_elementwise(problem, &nest, launch);
}
