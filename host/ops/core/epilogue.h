/* The options and the numbers of what follows an op in its kernel: an activation, and a chain. */
#ifndef WEFT_OPS_CORE_EPILOGUE_H
#define WEFT_OPS_CORE_EPILOGUE_H

#include "ops/core/problem.h"

/* `numbers` has the parameters of the call's `then` already. */
void weft_epilogue_args(const weft_problem *problem, numbers_args *numbers, weft_text *options);

#endif
