/* The `tile` variants, for processors with wide vectors: one kernel for maps and movement, and one
 * for reductions. Both run any nest, in the tiles that layouts/tiling.h chooses for it. */
#ifndef WEFT_OPS_CPU_TILE_H
#define WEFT_OPS_CPU_TILE_H

#include "ops/core/problem.h"

bool weft_tile_map(const weft_problem *problem, weft_nest *nest, weft_launch *launch);
/* The digits that don't move the output are reduced; `terms` is what a mean divides by. */
bool weft_tile_reduce(const weft_problem *problem, weft_nest *nest, int64_t terms,
                      weft_launch *launch);

#endif
