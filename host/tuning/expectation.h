/* What a job must give, by the CPU reference. */
#ifndef WEFT_TUNING_EXPECTATION_H
#define WEFT_TUNING_EXPECTATION_H

#include "ops/core/problem.h"
#include "reference/reference.h"

/* With its chain and its shuffle. `inputs` are row-major, and so is the result. */
weft_status weft_problem_expect(const weft_problem *problem, const void *const *inputs,
                                weft_expected *expected);
/* Fills a row-major input with the same random numbers each time. */
void weft_problem_draw_input(const weft_problem *problem, int input, void *data);
/* False for scales and indices, and for what was quantized to suit them. */
bool weft_problem_may_draw_input(const weft_problem *problem, int input);

#endif
