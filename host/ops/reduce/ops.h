/* The reductions' variants, which a pool over whole planes runs on too. */
#ifndef WEFT_OPS_REDUCE_OPS_H
#define WEFT_OPS_REDUCE_OPS_H

#include "ops/core/problem.h"

/* Bit k of `axes` says that axis k is reduced. The output keeps those axes, with size 1. */
bool weft_reduce_general(const weft_problem *problem, unsigned axes, weft_launch *launch);
bool weft_reduce_tile(const weft_problem *problem, unsigned axes, weft_launch *launch);
bool weft_reduce_tree(const weft_problem *problem, unsigned axes, weft_launch *launch);

#endif
