#include "tuning/expectation.h"

#include <math.h>

#include "base/integers.h"
#include "base/random.h"
#include "base/type.h"

bool weft_job_may_draw_input(const weft_job *job, int input) {
    weft_arithmetic arithmetic = job->call->op->arithmetic;
    return input == 0 || !(job->call->sums_integers || arithmetic == WEFT_QUANTIZES ||
                           arithmetic == WEFT_DEQUANTIZES || arithmetic == WEFT_LOOKS_UP);
}

/* Weights keep a sum as small as its terms, or an activation could flatten it and hide a fault. */
static double reach_of(const weft_call *call, int input) {
    if (input != 1 || !call->op->count_terms)
        return 4;
    double depth = call->op->count_terms(call) / (double)weft_shape_count(&call->output.shape);
    return 2 / sqrt(fmax(depth, 1));
}

void weft_job_draw_input(const weft_job *job, int input, void *data) {
    const weft_description *tensor = &job->call->inputs[input];
    const weft_type_facts *facts = weft_type_of(tensor->type);
    bool is_positive = job->call->op->positive_inputs >> input & 1;
    double highest = reach_of(job->call, input), lowest = is_positive ? 0.25 : -highest;
    int64_t least = is_positive ? 1 : weft_max(facts->lowest, -1000);
    weft_random random = {.seed = (uint64_t)input};
    for (int64_t at = 0, count = weft_shape_count(&tensor->shape); at < count; at++) {
        if (facts->is_float)
            weft_element_store(tensor->type, data, at,
                               lowest + (highest - lowest) * weft_random_fraction(&random));
        else
            weft_element_store_integer(
                tensor->type, data, at,
                weft_random_between(&random, least, weft_min(facts->highest, 1000)));
    }
}

static weft_status run(const weft_call *call, const void *const *inputs, weft_expected *expected) {
    return weft_reference_run(call, call->op->name, call->then ? call->then->name : NULL, inputs,
                              expected);
}

static weft_status run_with_chain(const weft_call *call, const void *const *inputs,
                                  weft_expected *expected) {
    weft_call head = *call;
    head.input_count -= call->chain->input_count;
    head.output.type = WEFT_F32;
    weft_step_op ops[WEFT_CHAIN_STEPS];
    for (int step = 0; step < call->chain->step_count; step++) {
        const weft_op *op = call->chain->steps[step].op;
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

weft_status weft_job_expect(const weft_job *job, const void *const *inputs,
                            weft_expected *expected) {
    weft_call call = *job->call;
    call.may_multiply_halves = job->multiplies_halves;
    WEFT_TRY(call.chain ? run_with_chain(&call, inputs, expected) : run(&call, inputs, expected));
    return call.shuffle ? shuffle_both(&call, expected) : WEFT_OK;
}
