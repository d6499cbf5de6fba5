/* Runs a composite's case, and judges each of its calls as soon as it is queued. */
#include "harness/checks/composite.h"

#include "harness/device/device_case.h"
#include "ops/core/bind.h"
#include "runtime/probe.h"
#include "verify/expected.h"

typedef struct {
    const weft_context *context;
    weft_verdict worst;
} composite_check;

/* A failure ranks above any pass, and a pass by the share of its bound that it uses. */
static double rank_of(const weft_verdict *verdict) {
    return weft_verdict_passes(verdict) ? weft_verdict_share_of_bound(verdict) : 2;
}

/* `arrays` has the call's inputs, and then its result. */
static weft_status judge_arrays(composite_check *check, const weft_call *call,
                                const weft_array *arrays) {
    const void *inputs[WEFT_MAX_INPUTS] = {0};
    for (int input = 0; input < call->input_count; input++)
        inputs[input] = arrays[input].data;
    weft_expected expected;
    WEFT_TRY(
        weft_expect_call(call, weft_context_multiplies_halves(check->context), inputs, &expected));
    weft_verdict verdict =
        weft_compare_by(&arrays[call->input_count], &expected, weft_rules_of(call));
    weft_expected_free(&expected);
    verdict.call = call->op->name;
    verdict.call_shape = call->output.shape;
    if (rank_of(&verdict) > rank_of(&check->worst))
        check->worst = verdict;
    return WEFT_OK;
}

static weft_status judge_call(void *owner, const char *op, weft_tensor *const *inputs,
                              int input_count, const weft_argument *arguments,
                              const weft_result *result, weft_tensor *y) {
    weft_call call;
    weft_array arrays[WEFT_MAX_INPUTS + 1] = {0};
    weft_status status = weft_call_bind_tensors(op, inputs, input_count, arguments, result, &call);
    for (int index = 0; !status && index <= input_count; index++)
        status = weft_fetch_array(index < input_count ? inputs[index] : y, &arrays[index]);
    if (!status)
        status = judge_arrays(owner, &call, arrays);
    for (int index = 0; index <= input_count; index++)
        weft_array_free(&arrays[index]);
    return status;
}

static weft_status run_and_read(const weft_device_case *device_case, weft_tensor **results,
                                weft_outcome *outcomes, weft_verdict *verdict) {
    composite_check check = {device_case->context, {.worst = -1}};
    const weft_call_observer observer = {judge_call, &check};
    WEFT_TRY(weft_device_case_run_composite(device_case, verdict ? &observer : NULL, results));
    for (int index = 0; index < weft_op_output_count(device_case->test_case->op); index++) {
        WEFT_TRY(weft_outcome_read(results[index], &outcomes[index]));
        outcomes[index].variant = WEFT_COMPOSITE_VARIANT;
        check.worst.dirty_lanes += outcomes[index].dirty_lanes;
    }
    if (verdict)
        *verdict = check.worst;
    return weft_context_finish(device_case->context);
}

weft_status weft_execute_composite(weft_context *context, const weft_case *test_case,
                                   weft_outcome outcomes[WEFT_MAX_OUTPUTS], weft_verdict *verdict) {
    weft_device_case device_case;
    weft_tensor *results[WEFT_MAX_OUTPUTS] = {0};
    memset(outcomes, 0, WEFT_MAX_OUTPUTS * sizeof *outcomes);
    weft_status status = weft_device_case_create(context, test_case, NULL, &device_case);
    if (status == WEFT_OK)
        status = run_and_read(&device_case, results, outcomes, verdict);
    for (int index = 0; index < WEFT_MAX_OUTPUTS; index++)
        weft_tensor_release(results[index]);
    weft_device_case_release(&device_case);
    return status;
}

void weft_outcomes_free(weft_outcome outcomes[WEFT_MAX_OUTPUTS]) {
    for (int index = 0; index < WEFT_MAX_OUTPUTS; index++)
        weft_outcome_free(&outcomes[index]);
}
