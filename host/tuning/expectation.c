/* Draws the random inputs on which the tuner checks a problem's candidates, and has the reference
 * compute the result that they must give. */
#include "tuning/expectation.h"

#include <math.h>

#include "base/blocks.h"
#include "base/integers.h"
#include "base/random.h"
#include "base/type.h"
#include "verify/expected.h"

bool weft_problem_may_draw_input(const weft_problem *problem, int input) {
    weft_arithmetic arithmetic = problem->call->op->arithmetic;
    if (weft_call_has_blocks(problem->call) && problem->call->inputs[input].type == WEFT_I32)
        return false;
    return input == 0 ||
           !(problem->call->sums_integers || arithmetic == WEFT_QUANTIZES ||
             arithmetic == WEFT_DEQUANTIZES || input == weft_op_index_input(problem->call->op));
}

/* The largest magnitude of an input's random floats. Weights shrink with the square root of the
 * number of terms, to keep each sum small. An activation could flatten a large sum, and hide a
 * fault. */
static double largest_magnitude(const weft_call *call, int input) {
    if (input != 1 || !call->op->count_terms)
        return 4;
    double terms = call->op->count_terms(call) / (double)weft_shape_count(&call->output.shape);
    return 2 / sqrt(fmax(terms, 1));
}

void weft_problem_draw_input(const weft_problem *problem, int input, void *data) {
    const weft_description *tensor = &problem->call->inputs[input];
    const weft_type_info *info = weft_type_of(tensor->type);
    bool is_positive = problem->call->op->positive_inputs >> input & 1;
    double highest = largest_magnitude(problem->call, input),
           lowest = is_positive ? 0.25 : -highest;
    int64_t least = is_positive ? 1 : weft_max(info->lowest, -1000);
    weft_random random = {.seed = (uint64_t)input};
    for (int64_t at = 0, count = weft_shape_count(&tensor->shape); at < count; at++) {
        if (info->is_float)
            weft_element_store(tensor->type, data, at,
                               lowest + (highest - lowest) * weft_random_fraction(&random));
        else
            weft_element_store_integer(
                tensor->type, data, at,
                weft_random_between(&random, least, weft_min(info->highest, 1000)));
    }
}

weft_status weft_problem_expect(const weft_problem *problem, const void *const *inputs,
                                weft_expected *expected) {
    return weft_expect_call(problem->call, problem->multiplies_halves, inputs, expected);
}
