/* Runs one call of an op. It binds the call and decides where the result
 * goes: into a graph that is being recorded, into the caller's tensor, into a view of the input, or
 * into a new tensor. */
#include "ops/dispatch/run.h"

#include "base/type.h"
#include "ops/core/bind.h"
#include "ops/dispatch/dispatch.h"
#include "runtime/memory/aliases.h"
#include "runtime/memory/growth.h"
#include "runtime/memory/packed.h"
#include "runtime/programs/launch.h"

/* Whether the input and the output are the same elements, and the op can safely overwrite them. */
static bool is_in_place(const weft_call *call, const weft_tensor *input, const weft_tensor *into) {
    if (!weft_tensor_shares_buffer(input, into))
        return false;
    weft_view read = weft_view_raise_rank(&input->view, into->view.shape.rank);
    /* An op that may run in place stores each result where it has read. A view op does so if the
     * output is the very view that it would give, which as_view() puts in `read`. */
    bool keeps_places = call->op->may_run_in_place ||
                        (call->op->as_view && call->op->as_view(call, &input->view, &read));
    return keeps_places && weft_view_equal(&read, &into->view) &&
           weft_type_of(input->type)->bytes == weft_type_of(into->type)->bytes;
}

static weft_status check_overlap(const weft_call *call, weft_tensor *const *inputs,
                                 const weft_tensor *into) {
    for (int index = 0; index < call->input_count; index++) {
        const weft_tensor *input = inputs[index];
        bool is_updated =
            index == 0 && call->op->updates_first_input && weft_tensors_are_same(input, into);
        if (!is_updated && !is_in_place(call, input, into) && weft_tensors_may_overlap(input, into))
            return WEFT_REFUSE("the result would overwrite elements of input %d before they are "
                               "read; write it to another tensor",
                               index + 1);
    }
    return WEFT_OK;
}

static weft_status launch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output) {
    return call->op->launch ? call->op->launch(call, inputs, output)
                            : weft_dispatch(call, inputs, output);
}

static bool reads_own_image(const weft_call *call, weft_tensor *const *inputs,
                            const weft_tensor *into) {
    for (int index = 0; index < call->input_count; index++)
        if (weft_buffer_is_image(into->buffer) && weft_tensor_shares_buffer(inputs[index], into))
            return true;
    return false;
}

/* Gives `into` the image of `fresh`, which saves a copy, and returns whether it did. It does not if
 * `into` is only a part of its image, or if the caller holds that cl_mem. */
static bool swap_images(weft_tensor *into, weft_tensor *fresh) {
    weft_context_lock(into->context);
    bool may_swap = weft_tensor_lies_as(into, WEFT_IMAGE) && weft_buffer_is_image(fresh->buffer) &&
                    !into->buffer->is_shared;
    if (may_swap) {
        weft_buffer_swap(into->buffer, fresh->buffer);
        weft_packed_drop(into->context, into->buffer);
    }
    weft_context_unlock(into->context);
    return may_swap;
}

/* For an output whose image is also read. A kernel can't both read and write one image, so the
 * result goes to a temporary tensor first. */
static weft_status launch_into_temporary(const weft_call *call, weft_tensor *const *inputs,
                                         weft_tensor *into) {
    weft_tensor *fresh;
    WEFT_TRY(weft_tensor_allocate(into->context, &call->output, &fresh));
    weft_status status = launch(call, inputs, fresh);
    if (!status && !swap_images(into, fresh))
        status = weft_dispatch_copy(fresh, into, WEFT_COMPUTE);
    weft_tensor_release(fresh);
    return status;
}

static weft_status run_into(const weft_call *call, weft_tensor *const *inputs, weft_tensor *into,
                            weft_tensor **y) {
    WEFT_TRY(weft_tensor_make_writable(into));
    WEFT_TRY(check_overlap(call, inputs, into));
    WEFT_TRY(reads_own_image(call, inputs, into) ? launch_into_temporary(call, inputs, into)
                                                 : launch(call, inputs, into));
    return y ? weft_tensor_create_view(into, &into->view, y) : WEFT_OK;
}

static weft_status run_into_new(const weft_call *call, weft_tensor *const *inputs,
                                weft_tensor **y) {
    weft_tensor *output;
    WEFT_TRY(weft_tensor_allocate(inputs[0]->context, &call->output, &output));
    weft_status status = launch(call, inputs, output);
    if (status)
        weft_tensor_release(output);
    else
        *y = output;
    return status;
}

/* Gives a view of the input as the result. Nothing is launched, and the op's variant is recorded as
 * "view". */
static weft_status give_view(const weft_tensor *input, const weft_view *view, weft_tensor **y) {
    weft_context_lock(input->context);
    weft_launch_begin(input->context, "view");
    weft_context_unlock(input->context);
    return weft_tensor_create_view(input, view, y);
}

static weft_status run(const weft_call *call, weft_tensor *const *inputs, weft_result result,
                       weft_tensor **y) {
    if (result.into)
        return run_into(call, inputs, result.into, y);
    if (!y)
        return WEFT_REFUSE("the place for the result is NULL");
    weft_view view;
    bool may_be_view = call->op->as_view && call->op->arithmetic == WEFT_MOVES && !result.layout &&
                       !result.type && !result.then && !weft_is_quantized(result.quantization);
    if (may_be_view)
        WEFT_TRY(weft_tensor_detach(inputs[0]));
    /* A view of an image must keep its texels whole. */
    if (may_be_view && call->op->as_view(call, &inputs[0]->view, &view) &&
        (view.block == TEXEL_LANES || !weft_buffer_is_image(inputs[0]->buffer)))
        return give_view(inputs[0], &view, y);
    const weft_tensor *input = inputs[0]; /* `y` may point at it */
    WEFT_TRY(run_into_new(call, inputs, y));
    /* If the input's layout may be why no view was possible, the copy is marked, and writes to it
     * are refused since they would not reach the input. A reshape that is no view even in nchw is
     * an ordinary copy, as it is in NumPy. */
    if (may_be_view && (input->layout != WEFT_NCHW || input->view.block > 1))
        weft_view_copy_mark(*y, input);
    return WEFT_OK;
}

weft_recorder *weft_recorder_among(weft_tensor *const *inputs, int count) {
    for (int index = 0; index < count; index++)
        if (inputs[index] && weft_tensor_recorder(inputs[index]))
            return weft_tensor_recorder(inputs[index]);
    return NULL;
}

/* `*y` is set only on success, since it may be the variable that holds an input. */
weft_status weft_run_call(const char *op, weft_tensor *const *inputs, int input_count,
                          const weft_argument *arguments, const weft_result *result,
                          weft_tensor **y) {
    weft_call call;
    WEFT_TRY(weft_call_bind_tensors(op, inputs, input_count, arguments, result, &call));
    weft_recorder *recorder = weft_recorder_among(inputs, input_count);
    if (recorder)
        return weft_error_about(op,
                                recorder->record(recorder, call.op, inputs, input_count, arguments,
                                                 &(weft_output_request){result, y}, 1));
    return weft_error_about(op, run(&call, inputs, weft_result_read(result), y));
}
