/* Has the reference compute what a fused call must give, with a bound on each element's error. It
 * runs the call's own op (the head), then the elementwise ops of its epilogue, and then the shuffle
 * that it stores through. */
#include "verify/expected.h"

#include "ops/core/op.h"

static weft_status run(const weft_call *call, const void *const *inputs, weft_expected *expected) {
    return weft_reference_run(call, call->op->name, call->then ? call->then->name : NULL, inputs,
                              expected);
}

static weft_status run_with_epilogue(const weft_call *call, const void *const *inputs,
                                     weft_expected *expected) {
    weft_call head = *call;
    head.input_count -= call->epilogue->input_count;
    head.output.type = WEFT_F32;
    head.output.quantization = (weft_quantization){0};
    weft_step_op ops[WEFT_EPILOGUE_STEPS];
    for (int step = 0; step < call->epilogue->step_count; step++) {
        const weft_op *op = call->epilogue->steps[step].op;
        ops[step] = (weft_step_op){op->name, op->parameters, op->most_inputs};
    }
    weft_expected head_result;
    WEFT_TRY(run(&head, inputs, &head_result));
    weft_status status = weft_reference_run_epilogue(call, ops, inputs, &head_result, expected);
    weft_expected_free(&head_result);
    return status;
}

static weft_status shuffle_array(weft_call shuffle, weft_type type, const void *data,
                                 weft_expected *moved) {
    shuffle.inputs[0].type = shuffle.output.type = type;
    return run(&shuffle, &data, moved);
}

/* Applies the fused shuffle to the values and to their bounds. */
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

weft_status weft_expect_call(const weft_call *bound, bool multiplies_halves,
                             const void *const *inputs, weft_expected *expected) {
    weft_call call = *bound;
    call.may_multiply_halves = multiplies_halves;
    WEFT_TRY(call.epilogue ? run_with_epilogue(&call, inputs, expected)
                           : run(&call, inputs, expected));
    return call.shuffle ? shuffle_both(&call, expected) : WEFT_OK;
}
