#include "ops/work.h"

#include "cl_kernels/product_plans.h"
#include "runtime/packed.h"
#include "runtime/pool.h"

static weft_status plan_and_build(weft_context *context, const weft_variant *variant,
                                  const weft_job *job, weft_launch *launch, weft_launch *packer) {
    *packer = (weft_launch){0};
    *launch = (weft_launch){.packer = packer};
    if (!variant->plan(job, launch))
        return WEFT_UNSUPPORTED;
    if (launch->packed_bytes)
        WEFT_TRY(weft_launch_prepare(context, packer));
    return launch->kernel_name ? weft_launch_prepare(context, launch) : WEFT_OK;
}

static weft_digest recipe_of(const weft_launch *packer) {
    const weft_digest parts[] = {
        weft_digest_of_texts((const char *[]){packer->kernel_name, packer->options.text, NULL}),
        weft_digest_of(packer->prepared.plan, packer->prepared.plan_bytes)};
    return weft_digest_of(parts, sizeof parts);
}

/* Only a kernel that is built can say how large its groups may be, and then it is planned again. */
weft_status weft_work_prepare(weft_context *context, const weft_variant *variant,
                              const weft_job *job, weft_work *work) {
    weft_job limited = *job;
    weft_launch launch, packer;
    work->variant = variant;
    WEFT_TRY(plan_and_build(context, variant, &limited, &launch, &packer));
    while (launch.prepared.group_size > launch.largest_group &&
           launch.largest_group < limited.largest_group) {
        limited.largest_group = launch.largest_group;
        WEFT_TRY(plan_and_build(context, variant, &limited, &launch, &packer));
    }
    *work = (weft_work){variant, launch.prepared, packer.prepared, launch.packed_bytes,
                        recipe_of(&packer)};
    return WEFT_OK;
}

static weft_status pack(weft_context *context, const weft_job *job, const weft_work *work,
                        weft_buffer *weights, weft_buffer **copy) {
    WEFT_TRY(weft_pool_take(context, work->packed_bytes, copy));
    weft_status status = weft_launch_enqueue(context, job->queue, &work->packer,
                                             (weft_buffer *[]){*copy, weights}, 2);
    if (status)
        weft_pool_return(context, *copy);
    return status;
}

static weft_status enqueue_packed(weft_context *context, const weft_job *job, const weft_work *work,
                                  weft_buffer **buffers) {
    int operands = weft_job_operands(job);
    weft_buffer *weights = buffers[OPERAND_WEIGHTS], **copy = &buffers[operands];
    *copy = job->are_weights_constant ? weft_packed_find(weights, work->packed_recipe) : NULL;
    if (!*copy) {
        WEFT_TRY(pack(context, job, work, weights, copy));
        if (job->are_weights_constant)
            weft_packed_keep(weights, work->packed_recipe, *copy);
    }
    weft_status status =
        weft_launch_enqueue(context, job->queue, &work->own, buffers, operands + 1);
    if (!job->are_weights_constant)
        weft_pool_return(context, *copy);
    return status;
}

static weft_status enqueue(weft_context *context, const weft_job *job, const weft_work *work,
                           weft_buffer **buffers) {
    if (work->packed_bytes)
        return enqueue_packed(context, job, work, buffers);
    if (work->variant->call_library)
        WEFT_TRY(work->variant->call_library(context, job, buffers));
    if (!work->own.kernel)
        return WEFT_OK;
    return weft_launch_enqueue(context, job->queue, &work->own, buffers, weft_job_operands(job));
}

weft_status weft_work_enqueue(weft_context *context, const weft_job *job, const weft_work *work,
                              weft_buffer **buffers) {
    weft_launch_begin(context, work->variant->name);
    weft_status status = enqueue(context, job, work, buffers);
    weft_packed_drop(context, buffers[0]);
    return status;
}
