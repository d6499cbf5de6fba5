/* Plans the reductions' `tile` variant, cl_kernels/reduce/cpu_tile.cl, for processors. This file
 * only spells the problem as a loop nest; ops/cpu/tile.c cuts the nest into tiles. */
#include "ops/cpu/tile.h"
#include "ops/reduce/planners.h"
#include "ops/reduce/terms.h"

bool weft_reduce_plan_tile(const weft_problem *problem, unsigned axes, weft_launch *launch) {
    weft_nest nest = weft_reduce_nest(problem, axes);
    return weft_problem_suits_cpu_tiles(problem) &&
           weft_tile_reduce(problem, &nest, weft_reduce_count_terms(problem, axes), launch);
}
