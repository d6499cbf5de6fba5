#include "harness/device/execute.h"

#include <string.h>
#include <weft/opencl.h>

#include "harness/device/device_case.h"
#include "layouts/image.h"
#include "verify/packing.h"
#include "verify/poison.h"

/* The tensors of one run, any of which may be NULL. */
typedef struct {
    weft_stage stage;
    weft_tensor *arena; /* the guards and the result between them */
    weft_tensor *result;
} run;

weft_destination weft_destination_of(const weft_case *trial) {
    if (trial->op->share && !weft_case_has_to(trial))
        return WEFT_ALLOCATED;
    static const weft_destination turns[] = {WEFT_GUARDED, WEFT_GUARDED, WEFT_ALLOCATED,
                                             WEFT_UNALIGNED};
    return turns[trial->seed % 4];
}

static weft_status run_op(run *now, weft_tensor **result, weft_outcome *outcome) {
    WEFT_TRY(weft_stage_run(&now->stage, result));
    weft_statistics statistics = WEFT_EMPTY_STATISTICS;
    weft_context_statistics(now->stage.context, &statistics);
    outcome->variant = statistics.last_variant;
    return weft_context_finish(now->stage.context);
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

/* Only the library knows a view's strides, and its padding lanes are still its input's poison. */
static weft_status read_view(weft_tensor *view, const weft_description *output,
                             weft_outcome *outcome) {
    WEFT_TRY(create_arrays(output, outcome));
    WEFT_TRY(weft_tensor_read(view, outcome->values.data, WEFT_NCHW));
    weft_pack(&outcome->values, output->layout, outcome->packed.data);
    return WEFT_OK;
}

static weft_status run_guarded(run *now, int64_t guard, weft_outcome *outcome) {
    weft_context *context = now->stage.context;
    weft_description output = weft_stage_output(&now->stage);
    int64_t count = weft_packed_count(&output.shape, output.layout);
    WEFT_TRY(weft_place_poison(context, output.type, count + 2 * guard, &now->arena));
    /* The library can't know that the two tensors are one buffer, so each side waits. */
    WEFT_TRY(weft_context_finish(context));
    size_t offset;
    cl_mem buffer = weft_tensor_buffer(now->arena, &offset);
    offset += (size_t)(guard * weft_type_of(output.type)->bytes);
    WEFT_TRY(weft_tensor_from_buffer(context, buffer, offset, &output, &now->result));
    WEFT_TRY(weft_stage_aim(&now->stage, now->result));
    weft_tensor *none;
    WEFT_TRY(run_op(now, &none, outcome));
    return read_dense(now->arena, &output, guard, outcome);
}

/* An image has no room for guards, and nothing outside it can be written. */
static weft_status run_into_image(run *now, weft_outcome *outcome) {
    weft_description output = weft_stage_output(&now->stage);
    weft_tensor *none;
    WEFT_TRY(weft_place_array(now->stage.context, &(weft_array){output.type, output.shape, NULL},
                              WEFT_IMAGE, &now->result));

    WEFT_TRY(weft_stage_aim(&now->stage, now->result));
    WEFT_TRY(run_op(now, &none, outcome));
    return read_dense(now->result, &output, 0, outcome);
}

/* Leaves poison in the pool for the op to get, in place of zeros or an earlier, right result. */
static weft_status poison_pool(weft_context *context, const weft_description *output) {
    weft_tensor *bait = NULL;
    weft_context_trim(context);
    weft_status status = weft_place_array(context, &(weft_array){output->type, output->shape, NULL},
                                          output->layout, &bait);
    weft_tensor_release(bait);
    return status;
}

static weft_status run_allocated(run *now, weft_outcome *outcome) {
    const weft_case *trial = now->stage.trial;
    weft_description output = trial->call.output;
    WEFT_TRY(poison_pool(now->stage.context, &output));
    WEFT_TRY(run_op(now, &now->result, outcome));
    weft_layout layout = weft_tensor_describe(now->result).layout;
    outcome->is_strided = layout == WEFT_STRIDED;
    if (!outcome->is_strided && !trial->to.layout)
        output.layout = layout;
    return weft_tensor_shares_buffer(now->result, now->stage.inputs[0])
               ? read_view(now->result, &output, outcome)
               : read_dense(now->result, &output, 0, outcome);
}

static weft_status run_in_place(run *now, weft_outcome *outcome) {
    const weft_description *output = &now->stage.trial->call.output;
    weft_tensor *none, *input = now->stage.inputs[0];
    WEFT_TRY(run_op(now, &none, outcome));
    bool is_plain = !now->stage.trial->inputs[0].is_view &&
                    !weft_case_permutes(now->stage.trial, &output->shape);
    return is_plain ? read_dense(input, output, 0, outcome) : read_view(input, output, outcome);
}

static weft_status run_to(run *now, weft_destination destination, weft_outcome *outcome) {
    const weft_case *trial = now->stage.trial;
    if (trial->in_place)
        return run_in_place(now, outcome);
    const weft_description *output = &trial->call.output;
    bool permutes = weft_case_permutes(trial, &output->shape);
    if (destination == WEFT_ALLOCATED && !permutes)
        return run_allocated(now, outcome);
    WEFT_TRY(
        weft_may_be_image(output)
            ? run_into_image(now, outcome)
            : run_guarded(now, WEFT_GUARD_ELEMENTS + (destination == WEFT_UNALIGNED), outcome));
    return permutes ? weft_array_permute(&outcome->values, weft_channels_last) : WEFT_OK;
}

weft_status weft_execute(weft_context *context, const weft_case *trial, const char *variant,
                         weft_destination destination, weft_outcome *outcome) {
    *outcome = (weft_outcome){0};
    run now = {0};
    weft_status status = weft_stage_create(context, trial, variant, &now.stage);
    if (status == WEFT_OK)
        status = run_to(&now, destination, outcome);
    weft_stage_release(&now.stage);
    weft_tensor_release(now.result);
    weft_tensor_release(now.arena);
    return status;
}

void weft_outcome_free(weft_outcome *outcome) {
    weft_array_free(&outcome->values);
    weft_array_free(&outcome->packed);
}
