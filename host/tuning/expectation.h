/* The inputs that the tuner gives a problem, and the result that the CPU reference expects. */
#ifndef WEFT_TUNING_EXPECTATION_H
#define WEFT_TUNING_EXPECTATION_H

#include "ops/core/problem.h"
#include "reference/reference.h"

/* The result includes any fused epilogue and shuffle. The inputs and the result are row-major. */
weft_status weft_problem_expect(const weft_problem *problem, const void *const *inputs,
                                weft_expected *expected);
/* Fills a row-major input with the same random numbers each time. */
void weft_problem_draw_input(const weft_problem *problem, int input, void *data);
/* Whether random numbers may replace the input. They may not for scales and indices, nor for the
 * weights and bias that were quantized to suit those scales. */
bool weft_problem_may_draw_input(const weft_problem *problem, int input);

#endif
