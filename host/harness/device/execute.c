/* Runs a case once and reads its result back, in ways that show a stray or missing write. The
 * result's memory starts as poison, a recognisable bit pattern, and where possible it lies between
 * guards, which are margins of poison that must stay untouched. */
#include "harness/device/execute.h"

#include <string.h>
#include <weft/opencl.h>

#include "harness/device/device_case.h"
#include "layouts/image.h"
#include "verify/packing.h"
#include "verify/poison.h"

/* The tensors of one run, any of which may be NULL. */
typedef struct {
    weft_device_case device_case;
    weft_tensor *guarded; /* the guards and the result between them */
    weft_tensor *result;
} run;

weft_destination weft_destination_of(const weft_case *test_case) {
    /* A view op returns a view only if it is given no destination. */
    if (test_case->op->as_view && !weft_case_has_to(test_case))
        return WEFT_ALLOCATED;
    static const weft_destination turns[] = {WEFT_GUARDED, WEFT_GUARDED, WEFT_ALLOCATED,
                                             WEFT_UNALIGNED};
    return turns[test_case->seed % 4];
}

static weft_status run_op(run *state, weft_tensor **result, weft_outcome *outcome) {
    WEFT_TRY(weft_device_case_run(&state->device_case, result));
    weft_statistics statistics = WEFT_EMPTY_STATISTICS;
    weft_context_statistics(state->device_case.context, &statistics);
    outcome->variant = statistics.last_variant;
    return weft_context_finish(state->device_case.context);
}

static weft_status create_arrays(const weft_description *output, weft_outcome *outcome) {
    int64_t count = weft_packed_count(&output->shape, output->layout);
    outcome->layout = output->layout;
    WEFT_TRY(weft_array_create(output->type, WEFT_SHAPE(count), &outcome->packed));
    return weft_array_create(output->type, output->shape, &outcome->values);
}

/* Reads a result that has `guard` elements of poison before it, and as many after it. */
static weft_status read_dense(weft_tensor *tensor, const weft_description *output, int64_t guard,
                              weft_outcome *outcome) {
    WEFT_TRY(create_arrays(output, outcome));
    size_t bytes = weft_array_bytes(&outcome->packed);
    if (bytes == 0 && guard == 0)
        return WEFT_OK;
    void *mapped;
    WEFT_TRY(weft_tensor_map(tensor, &mapped));
    const char *packed = (char *)mapped + guard * weft_type_of(output->type)->bytes;
    memcpy(outcome->packed.data, packed, bytes);
    outcome->dirty_lanes = weft_unpack(packed, output->layout, &outcome->values);
    outcome->touched_guards = weft_count_unpoisoned(output->type, mapped, guard) +
                              weft_count_unpoisoned(output->type, packed + bytes, guard);
    return weft_tensor_unmap(tensor);
}

weft_status weft_outcome_read(weft_tensor *tensor, weft_outcome *outcome) {
    weft_description description = weft_tensor_describe(tensor);
    return read_dense(tensor, &description, 0, outcome);
}

/* Reads a result that is a view. Only the library knows its strides. Its padding lanes still hold
 * its input's poison, so they are not checked. */
static weft_status read_view(weft_tensor *view, const weft_description *output,
                             weft_outcome *outcome) {
    WEFT_TRY(create_arrays(output, outcome));
    WEFT_TRY(weft_tensor_read(view, outcome->values.data, WEFT_NCHW));
    weft_pack(&outcome->values, output->layout, outcome->packed.data);
    return WEFT_OK;
}

static weft_status run_guarded(run *state, int64_t guard, weft_outcome *outcome) {
    weft_context *context = state->device_case.context;
    weft_description output = weft_device_case_output(&state->device_case);
    int64_t count = weft_packed_count(&output.shape, output.layout);
    WEFT_TRY(weft_place_poison(context, output.type, count + 2 * guard, &state->guarded));
    /* The result is a second tensor over the same buffer. The library can't order accesses to
     * the two, so this waits here, and run_op() waits after the op. */
    WEFT_TRY(weft_context_finish(context));
    size_t offset;
    cl_mem buffer = weft_tensor_buffer(state->guarded, &offset);
    offset += (size_t)(guard * weft_type_of(output.type)->bytes);
    WEFT_TRY(weft_tensor_from_buffer(context, buffer, offset, &output, &state->result));
    WEFT_TRY(weft_device_case_set_output(&state->device_case, state->result));
    weft_tensor *none;
    WEFT_TRY(run_op(state, &none, outcome));
    return read_dense(state->guarded, &output, guard, outcome);
}

/* An image has no room for guards, and nothing outside it can be written. */
static weft_status run_into_image(run *state, weft_outcome *outcome) {
    weft_description output = weft_device_case_output(&state->device_case);
    weft_tensor *none;
    WEFT_TRY(weft_place_array(state->device_case.context,
                              &(weft_array){output.type, output.shape, NULL}, WEFT_IMAGE,
                              &state->result));

    WEFT_TRY(weft_device_case_set_output(&state->device_case, state->result));
    WEFT_TRY(run_op(state, &none, outcome));
    return read_dense(state->result, &output, 0, outcome);
}

/* Leaves a poisoned buffer in the pool for the op to allocate. Otherwise it could get zeros, or an
 * earlier right result, which would hide a missing write. */
static weft_status poison_pool(weft_context *context, const weft_description *output) {
    weft_tensor *poisoned = NULL;
    weft_context_trim(context);
    weft_status status = weft_place_array(context, &(weft_array){output->type, output->shape, NULL},
                                          output->layout, &poisoned);
    weft_tensor_release(poisoned);
    return status;
}

static weft_status run_allocated(run *state, weft_outcome *outcome) {
    const weft_case *test_case = state->device_case.test_case;
    weft_description output = test_case->call.output;
    WEFT_TRY(poison_pool(state->device_case.context, &output));
    WEFT_TRY(run_op(state, &state->result, outcome));
    weft_layout layout = weft_tensor_describe(state->result).layout;
    outcome->is_strided = layout == WEFT_STRIDED;
    if (!outcome->is_strided && !test_case->to.layout)
        output.layout = layout;
    return weft_tensor_shares_buffer(state->result, state->device_case.inputs[0])
               ? read_view(state->result, &output, outcome)
               : read_dense(state->result, &output, 0, outcome);
}

static weft_status run_in_place(run *state, weft_outcome *outcome) {
    const weft_description *output = &state->device_case.test_case->call.output;
    weft_tensor *none, *input = state->device_case.inputs[0];
    WEFT_TRY(run_op(state, &none, outcome));
    bool is_plain = !state->device_case.test_case->inputs[0].is_view &&
                    !weft_case_permutes(state->device_case.test_case, &output->shape);
    return is_plain ? read_dense(input, output, 0, outcome) : read_view(input, output, outcome);
}

static weft_status run_composite(run *state, weft_outcome *outcome) {
    WEFT_TRY(run_op(state, &state->result, outcome));
    outcome->variant = WEFT_COMPOSITE_VARIANT;
    return weft_outcome_read(state->result, outcome);
}

static weft_status run_to(run *state, weft_destination destination, weft_outcome *outcome) {
    const weft_case *test_case = state->device_case.test_case;
    if (test_case->op->compose)
        return run_composite(state, outcome);
    if (test_case->in_place)
        return run_in_place(state, outcome);
    const weft_description *output = &test_case->call.output;
    bool permutes = weft_case_permutes(test_case, &output->shape);
    if (destination == WEFT_ALLOCATED && !permutes)
        return run_allocated(state, outcome);
    WEFT_TRY(
        weft_may_be_image(output)
            ? run_into_image(state, outcome)
            : run_guarded(state, WEFT_GUARD_ELEMENTS + (destination == WEFT_UNALIGNED), outcome));
    return permutes ? weft_array_permute(&outcome->values, weft_channels_last) : WEFT_OK;
}

weft_status weft_execute(weft_context *context, const weft_case *test_case, const char *variant,
                         weft_destination destination, weft_outcome *outcome) {
    *outcome = (weft_outcome){0};
    run state = {0};
    weft_status status = weft_device_case_create(context, test_case, variant, &state.device_case);
    if (status == WEFT_OK)
        status = run_to(&state, destination, outcome);
    weft_device_case_release(&state.device_case);
    weft_tensor_release(state.result);
    weft_tensor_release(state.guarded);
    return status;
}

void weft_outcome_free(weft_outcome *outcome) {
    weft_array_free(&outcome->values);
    weft_array_free(&outcome->packed);
}
