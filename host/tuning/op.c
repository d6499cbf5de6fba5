/* Tunes one call of an op: searches for its fastest variant and knobs, and stores the winner. */
#include "ops/core/bind.h"
#include "ops/dispatch/dispatch.h"
#include "runtime/memory/growth.h"
#include "tuning/search.h"

static weft_status search_call(weft_sweep *sweep, const weft_call *call, weft_tensor *const *inputs,
                               const weft_tensor *output, weft_tuning_gain *gain) {
    weft_subject subject = weft_subject_of_call(call, inputs, output);
    weft_search search;
    weft_status status = weft_search_create(sweep, &subject, &search);
    if (!status)
        status = weft_search_run(&search, sweep->end_ms, &(weft_hints){0});
    if (!status)
        status = weft_search_conclude(&search);
    *gain = search.finding.gain;
    weft_search_release(&search);
    return status;
}

/* Only a call that is a single problem is tuned. A view and an empty result launch nothing, and a
 * concat of many inputs is several problems. `is_given` says that the caller gave the output. */
static bool is_one_problem(const weft_call *call, weft_tensor *const *inputs,
                           const weft_tensor *output, bool is_given) {
    /* A concat, the op with its own `launch`, drops empty inputs and sets some apart, which changes
     * its problem. */
    for (int input = 0; call->op->launch && input < call->input_count; input++)
        if (weft_shape_count(&call->inputs[input].shape) == 0 ||
            (call->input_count > 1 && weft_dispatch_joins_alone(inputs[input], output)))
            return false;
    return call->input_count <= WEFT_KERNEL_INPUTS && weft_shape_count(&output->view.shape) > 0 &&
           (is_given || !weft_tensor_shares_buffer(output, inputs[0]));
}

/* Makes the tensor that the call would write. A view op is run, since only that tells whether its
 * result shares its input's buffer. */
static weft_status make_output(const weft_call *call, weft_tensor *const *inputs,
                               const weft_argument *arguments, const weft_result *result,
                               weft_tensor **output) {
    weft_tensor *into = weft_result_read(result).into;
    if (into) {
        WEFT_TRY(weft_tensor_make_writable(into));
        return weft_tensor_create_view(into, &into->view, output);
    }
    return call->op->as_view
               ? weft_run(call->op->name, inputs, call->input_count, arguments, result, output)
               : weft_tensor_allocate(inputs[0]->context, &call->output, output);
}

weft_status weft_sweep_op(const char *op, weft_tensor *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_result *result,
                          const weft_tuning_options *options, weft_finding_reader *on_finding,
                          weft_tuning_gain *gain) {
    weft_call call;
    weft_tuning_gain found = {0};
    WEFT_TRY(weft_call_bind_tensors(op, inputs, input_count, arguments, result, &call));
    for (int index = 0; index < input_count; index++)
        WEFT_TRY(weft_tensor_check_has_data(inputs[index]));
    weft_sweep sweep;
    weft_tensor *output = NULL;
    weft_status status = weft_sweep_start(inputs[0]->context, options, on_finding, &sweep);
    if (!status)
        status = make_output(&call, inputs, arguments, result, &output);
    if (!status && is_one_problem(&call, inputs, output, weft_result_read(result).into != NULL))
        status = search_call(&sweep, &call, inputs, output, &found);
    weft_tensor_release(output);
    weft_sweep_end(&sweep);
    if (gain)
        *gain = found;
    return status;
}

weft_status weft_tune(const char *op, weft_tensor *const *inputs, int input_count,
                      const weft_argument *arguments, const weft_result *result,
                      const weft_tuning_options *options, weft_tuning_gain *gain) {
    return weft_sweep_op(op, inputs, input_count, arguments, result, options, NULL, gain);
}
