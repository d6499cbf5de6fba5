/* Plans the `tile` variants, for CPUs with wide vectors, from a loop nest that an op's family has
 * built. Each planner chooses a tile (layouts/tiling.h), orders the loops (layouts/schedule.h) and
 * describes the launch (tile_launch.h). Both modify `nest`, and return false to decline the
 * problem. */
#ifndef WEFT_OPS_CPU_TILE_H
#define WEFT_OPS_CPU_TILE_H

#include "ops/core/problem.h"

/* Plans cl_kernels/elementwise/cpu_tile.cl, which applies the op's function at each point of the
 * nest. Elementwise ops use it, and so do transposes and all other copies, with the function
 * `copy`. */
bool weft_tile_elementwise(const weft_problem *problem, weft_nest *nest, weft_launch *launch);
/* Plans cl_kernels/reduce/cpu_tile.cl. The loops that do not move the output are reduced, and
 * `terms` is what a mean divides by. */
bool weft_tile_reduce(const weft_problem *problem, weft_nest *nest, int64_t terms,
                      weft_launch *launch);

#endif
