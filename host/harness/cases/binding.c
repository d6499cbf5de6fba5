/* Binds a parsed case, which means checking it as a call of its op and inferring its result. This
 * file also fills the case's inputs, and runs the reference on it. `trial` is always the case. */
#include "harness/cases/channel_scales.h"
#include "runtime/probe.h"
#include "verify/expected.h"

/* Whether the op takes its channels from a fixed axis. One with a weight for each channel, such as
 * prelu, does so only if the weights have a single axis. */
static bool has_fixed_channel_axis(const weft_case *trial) {
    return trial->op->channels_first || (trial->op->has_channel_weights && trial->input_count > 1 &&
                                         trial->inputs[1].description.shape.rank == 1);
}

bool weft_case_transposes(const weft_case *trial, const weft_shape *shape) {
    return trial->channels_last && shape->rank == 4 && has_fixed_channel_axis(trial);
}

bool weft_case_permutes(const weft_case *trial, const weft_shape *shape) {
    return trial->channels_last && shape->rank == 4 && !has_fixed_channel_axis(trial);
}

bool weft_case_has_to(const weft_case *trial) {
    return trial->to.layout || trial->to.type || weft_is_quantized(trial->to.quantization);
}

weft_result weft_case_result(const weft_case *trial) {
    return *WEFT_RESULT(.layout = trial->to.layout, .type = trial->to.type,
                        .quantization = trial->to.quantization, .then = trial->then,
                        .then_arguments = trial->then ? trial->then_arguments : NULL);
}

/* Reorders an operand's axes from N,H,W,C to N,C,H,W. */
static weft_status transpose(weft_operand *operand) {
    weft_shape *shape = &operand->description.shape;
    *shape = weft_shape_permuted(shape, weft_channels_first);
    return operand->array.data ? weft_array_permute(&operand->array, weft_channels_first) : WEFT_OK;
}

static weft_status check_in_place(const weft_call *call) {
    if (weft_shape_equal(&call->output.shape, &call->inputs[0].shape))
        return WEFT_OK;
    return WEFT_REFUSE("%s: to=input needs a result of the first input's shape, %s, not %s",
                       call->op->name, weft_shape_text(&call->inputs[0].shape).text,
                       weft_shape_text(&call->output.shape).text);
}

weft_status weft_case_bind(weft_case *trial) {
    weft_description inputs[WEFT_MAX_INPUTS] = {0};
    for (int input = 0; input < trial->input_count; input++) {
        weft_operand *operand = &trial->inputs[input];
        const char *subject = operand->path ? operand->path : trial->op->name;
        WEFT_TRY(weft_error_about(subject, weft_operand_complete(operand, trial->channels_last)));
    }
    /* Only the first input is transposed. The others are weights, which keep their order. */
    if (trial->input_count > 0 && weft_case_transposes(trial, &trial->inputs[0].description.shape))
        WEFT_TRY(transpose(&trial->inputs[0]));
    WEFT_TRY(weft_error_about(trial->op->name, weft_channel_scales_fit(trial)));
    for (int input = 0; input < trial->input_count; input++)
        inputs[input] = trial->inputs[input].description;
    if (trial->in_place && weft_case_has_to(trial))
        return WEFT_REFUSE("%s: to=input keeps the input's layout and type; drop the other to=",
                           trial->op->name);
    if (trial->in_place)
        trial->to = inputs[0];
    weft_result result = weft_case_result(trial);
    WEFT_TRY(weft_call_bind(trial->op->name, inputs, trial->input_count, trial->arguments, &result,
                            &trial->call));
    return trial->in_place ? check_in_place(&trial->call) : WEFT_OK;
}

/* Keeps random indices within the axis that they index. Extreme data may stray outside it, unless
 * the op would report that as an error. */
static void suit_indices(const weft_call *call, weft_data_kind *kind) {
    int axis;
    if (weft_call_axis(call, &axis) != WEFT_OK)
        return;
    kind->may_stray = !call->reports;
    bool may_be_negative = kind->may_stray || weft_arguments_integer(&call->arguments, "from_end");
    *(may_be_negative ? &kind->indexed : &kind->below) = call->inputs[0].shape.size[axis];
}

weft_status weft_case_fill(weft_case *trial) {
    for (int input = 0; input < trial->input_count; input++) {
        weft_data_kind kind = {.is_positive = (uint64_t)trial->op->positive_inputs >> input & 1};
        /* Of the ops that may run in place, this leaves out the norms and those with many
         * inputs. */
        kind.is_elementwise = trial->op->may_run_in_place &&
                              trial->op->family != WEFT_FAMILY_NORM && trial->input_count <= 2;
        if (input == 1 && trial->op->arithmetic == WEFT_LOOKS_UP)
            suit_indices(&trial->call, &kind);
        int64_t results = weft_shape_count(&trial->call.output.shape);
        if (strcmp(trial->op->name, "prod") == 0 && results > 0)
            kind.factors = weft_shape_count(&trial->call.inputs[0].shape) / results;
        WEFT_TRY(weft_operand_fill(&trial->inputs[input], kind,
                                   trial->seed * WEFT_MAX_INPUTS + (uint64_t)input));
    }
    return WEFT_OK;
}

weft_status weft_case_expect(const weft_context *context, const weft_case *trial,
                             weft_expected *expected) {
    const void *inputs[WEFT_MAX_INPUTS] = {0};
    for (int input = 0; input < trial->input_count; input++)
        inputs[input] = trial->inputs[input].array.data;
    return weft_expect_call(&trial->call, context && weft_context_multiplies_halves(context),
                            inputs, expected);
}
