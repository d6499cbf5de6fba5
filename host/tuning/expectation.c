#include "tuning/expectation.h"

#include <math.h>

#include "base/integers.h"
#include "base/random.h"
#include "base/type.h"

bool weft_problem_may_draw_input(const weft_problem *problem, int input) {
    weft_arithmetic arithmetic = problem->call->op->arithmetic;
    return input == 0 || !(problem->call->sums_integers || arithmetic == WEFT_QUANTIZES ||
                           arithmetic == WEFT_DEQUANTIZES || arithmetic == WEFT_LOOKS_UP);
}

/* Weights keep a sum as small as its terms, or an activation could flatten it and hide a fault. */
static double reach_of(const weft_call *call, int input) {
    if (input != 1 || !call->op->count_terms)
        return 4;
    double depth = call->op->count_terms(call) / (double)weft_shape_count(&call->output.shape);
    return 2 / sqrt(fmax(depth, 1));
}

void weft_problem_draw_input(const weft_problem *problem, int input, void *data) {
    const weft_description *tensor = &problem->call->inputs[input];
    const weft_type_info *info = weft_type_of(tensor->type);
    bool is_positive = problem->call->op->positive_inputs >> input & 1;
    double highest = reach_of(problem->call, input), lowest = is_positive ? 0.25 : -highest;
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

static weft_status run(const weft_call *call, const void *const *inputs, weft_expected *expected) {
    return weft_reference_run(call, call->op->name, call->then ? call->then->name : NULL, inputs,
                              expected);
}

static weft_status run_with_epilogue(const weft_call *call, const void *const *inputs,
                                     weft_expected *expected) {
    weft_call head = *call;
    head.input_count -= call->epilogue->input_count;
    head.output.type = WEFT_F32;
    weft_step_op ops[WEFT_EPILOGUE_STEPS];
    for (int step = 0; step < call->epilogue->step_count; step++) {
        const weft_op *op = call->epilogue->steps[step].op;
        ops[step] = (weft_step_op){op->name, op->parameters, op->most_inputs};
    }
    weft_expected own;
    WEFT_TRY(run(&head, inputs, &own));
    weft_status status = weft_reference_follow(call, ops, inputs, &own, expected);
    weft_expected_free(&own);
    return status;
}

static weft_status shuffle_array(weft_call shuffle, weft_type type, const void *data,
                                 weft_expected *moved) {
    shuffle.inputs[0].type = shuffle.output.type = type;
    return run(&shuffle, &data, moved);
}

/* The bounds move with their values. */
static weft_status shuffle_both(const weft_call *call, weft_expected *expected) {
    weft_expected values = {0}, bounds = {0};
    weft_status status =
        shuffle_array(*call->shuffle, call->output.type, expected->values, &values);
    if (!status && expected->allowed)
        status = shuffle_array(*call->shuffle, WEFT_F32, expected->allowed, &bounds);
    weft_expected_free(expected);
    *expected = (weft_expected){values.values, bounds.values};
    if (status)
        weft_expected_free(expected);
    return status;
}

weft_status weft_problem_expect(const weft_problem *problem, const void *const *inputs,
                                weft_expected *expected) {
    weft_call call = *problem->call;
    call.may_multiply_halves = problem->multiplies_halves;
    WEFT_TRY(call.epilogue ? run_with_epilogue(&call, inputs, expected)
                           : run(&call, inputs, expected));
    return call.shuffle ? shuffle_both(&call, expected) : WEFT_OK;
}
