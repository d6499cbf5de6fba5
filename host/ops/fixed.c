#include "ops/fixed.h"

#include <stdlib.h>

#include "cl_kernels/product_plans.h"
#include "ops/choice.h"
#include "runtime/pool.h"
#include "runtime/program.h"

struct weft_fixed {
    weft_call call, shuffle;
    weft_chain chain;
    weft_job job;
    weft_work work;
    weft_held own, packer, finisher;
    weft_buffer *packed; /* for weights that are not constant */
};

static void copy_call(weft_call *copy, const weft_call *call) {
    weft_call_copy_all_but_inputs(copy, call);
    memcpy(copy->inputs, call->inputs, (size_t)call->input_count * sizeof *call->inputs);
}

static void keep_call(weft_fixed *fixed, const weft_call *call) {
    copy_call(&fixed->call, call);
    if (call->chain) {
        fixed->chain = *call->chain;
        fixed->call.chain = &fixed->chain;
    }
    if (call->shuffle) {
        copy_call(&fixed->shuffle, call->shuffle);
        fixed->call.shuffle = &fixed->shuffle;
    }
}

static weft_status choose(weft_context *context, weft_job *job, bool is_tuned, weft_work *work) {
    const weft_variant *forced = weft_variant_find(job->call->op, context->variant);
    job->is_forced = forced != NULL;
    weft_status status = forced ? weft_work_prepare(context, forced, job, work) : WEFT_UNSUPPORTED;
    if (status != WEFT_UNSUPPORTED)
        return status;
    job->is_forced = false;
    return is_tuned ? weft_choose_best(context, job, work)
                    : weft_choose_default(context, job, work);
}

static weft_status provide_packed(weft_context *context, weft_fixed *fixed, weft_buffer *weights) {
    weft_buffer *kept_with_weights;
    if (fixed->job.are_weights_constant)
        return weft_work_pack_constant(context, &fixed->job, &fixed->work, weights,
                                       &kept_with_weights);
    return weft_pool_take(context, fixed->work.packed, &fixed->packed);
}

static weft_status own_kernels(weft_fixed *fixed) {
    if (fixed->work.own.kernel)
        WEFT_TRY(weft_launch_own(&fixed->work.own, &fixed->own));
    if (fixed->work.packer.kernel)
        WEFT_TRY(weft_launch_own(&fixed->work.packer, &fixed->packer));
    if (fixed->work.finisher.kernel)
        WEFT_TRY(weft_launch_own(&fixed->work.finisher, &fixed->finisher));
    return WEFT_OK;
}

static void drop_work(weft_context *context, weft_fixed *fixed) {
    weft_launch_disown(&fixed->work.own);
    weft_launch_disown(&fixed->work.packer);
    weft_launch_disown(&fixed->work.finisher);
    if (fixed->packed)
        weft_pool_return(context, fixed->packed);
    fixed->packed = NULL;
}

static weft_status fall_back(weft_context *context, weft_fixed *fixed, weft_status failure) {
    weft_work general = {fixed->work.variant};
    WEFT_TRY(weft_choose_fallback(context, &fixed->job, failure, &general));
    drop_work(context, fixed);
    fixed->work = general;
    return own_kernels(fixed);
}

static weft_status prepare(weft_context *context, weft_fixed *fixed,
                           const weft_tensor *const *operands, bool is_tuned) {
    weft_programs_make_room(context);
    WEFT_TRY(choose(context, &fixed->job, is_tuned, &fixed->work));
    if (fixed->work.packed.bytes)
        WEFT_TRY(provide_packed(context, fixed, operands[OPERAND_WEIGHTS]->buffer));
    return own_kernels(fixed);
}

static weft_status create(const weft_call *call, const weft_tensor *const *operands, bool is_tuned,
                          weft_fixed **fixed) {
    weft_context *context = operands[0]->context;
    weft_fixed *made = calloc(1, sizeof *made);
    if (!made)
        return WEFT_NO_HOST_MEMORY();
    keep_call(made, call);
    made->job = weft_job_of(&made->call, operands);
    weft_status status = prepare(context, made, operands, is_tuned);
    if (status)
        status = fall_back(context, made, status);
    if (status)
        weft_fixed_release(context, made);
    else
        *fixed = made;
    return status;
}

weft_status weft_fixed_create(const weft_call *call, const weft_tensor *const *operands,
                              weft_fixed **fixed) {
    return create(call, operands, true, fixed);
}

weft_status weft_fixed_create_untuned(const weft_call *call, const weft_tensor *const *operands,
                                      weft_fixed **fixed) {
    return create(call, operands, false, fixed);
}

void weft_fixed_release(weft_context *context, weft_fixed *fixed) {
    if (fixed)
        drop_work(context, fixed);
    free(fixed);
}

size_t weft_fixed_scratch_bytes(const weft_fixed *fixed) {
    return fixed->work.scratch_bytes;
}

const weft_job *weft_fixed_job(const weft_fixed *fixed) {
    return &fixed->job;
}

const char *weft_fixed_variant(const weft_fixed *fixed) {
    return fixed->work.variant->name;
}

static weft_status enqueue(weft_context *context, const weft_fixed *fixed,
                           weft_buffer *const *operands, weft_buffer *scratch,
                           weft_buffer *reports) {
    weft_buffer *buffers[WEFT_KERNEL_BUFFERS];
    for (int operand = 0; operand < weft_job_operands(&fixed->job); operand++)
        buffers[operand] = operands[operand];
    return weft_work_enqueue(context, &fixed->job, &fixed->work, buffers,
                             (weft_spares){fixed->packed, scratch, reports});
}

weft_status weft_fixed_run(weft_context *context, weft_fixed *fixed, weft_buffer *const *operands,
                           weft_buffer *scratch, weft_buffer *reports) {
    weft_status status = enqueue(context, fixed, operands, scratch, reports);
    if (!status || weft_may_have_spoiled_input(&fixed->job, &fixed->work, operands))
        return status;
    WEFT_TRY(fall_back(context, fixed, status));
    return enqueue(context, fixed, operands, scratch, reports);
}
