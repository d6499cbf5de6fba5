/* The -D options and the kernel arguments for what a kernel applies to each result of its op: the
 * call's `then`, and its epilogue. */
#ifndef WEFT_OPS_CORE_EPILOGUE_H
#define WEFT_OPS_CORE_EPILOGUE_H

#include "ops/core/problem.h"

/* Adds to `options` and to `numbers`, which must already have the parameters of the call's
 * `then`. */
void weft_epilogue_args(const weft_problem *problem, numbers_args *numbers, weft_text *options);

#endif
