#include "ops/dispatch.h"

#include <stdlib.h>
#include <string.h>

#include "ops/job.h"

/* A program whose shapes never repeat must not grow for ever. Planning again is cheap. */
enum { MOST_PLANS = 4096 };

/* A job's every fact as words, since the padding in structs would spoil a hash of them. */
typedef struct {
    size_t count;
    uint64_t words[2 * WEFT_MAX_PARAMETERS * (1 + WEFT_MAX_LIST) +
                   PLAN_OPERANDS * (7 + 2 * WEFT_MAX_RANK) + 4];
} fingerprint;

static void add_word(fingerprint *print, uint64_t word) {
    print->words[print->count++] = word;
}

static void add_real(fingerprint *print, double value) {
    memcpy(&print->words[print->count++], &value, sizeof value);
}

static void add_arguments(fingerprint *print, const weft_arguments *arguments) {
    for (int index = 0; arguments->parameters && arguments->parameters[index].name; index++) {
        const weft_list *list = &arguments->lists[index];
        add_word(print, list->count);
        for (int place = 0; place < list->count; place++)
            add_real(print, list->values[place]);
    }
}

static void add_operand(fingerprint *print, const weft_description *tensor, const weft_view *view) {
    add_word(print, tensor->type);
    add_real(print, tensor->quantization.scale);
    add_word(print, tensor->quantization.zero_point);
    add_word(print, view->offset);
    add_word(print, view->block);
    add_word(print, view->block_axis);
    add_word(print, view->shape.rank);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        add_word(print, view->shape.size[axis]);
        add_word(print, view->stride[axis]);
    }
}

static weft_digest key_of(const weft_job *job, const weft_variant *forced) {
    fingerprint print;
    print.count = 0;
    add_word(&print, (uintptr_t)job->call->op);
    add_word(&print, (uintptr_t)job->call->then);
    add_word(&print, (uintptr_t)forced);
    add_word(&print, job->is_output_aligned);
    add_arguments(&print, &job->call->arguments);
    add_arguments(&print, &job->call->then_arguments);
    for (int operand = 0; operand < weft_job_operands(job); operand++)
        add_operand(&print, weft_job_operand(job, operand), &job->views[operand]);
    return weft_digest_of(print.words, print.count * sizeof *print.words);
}

static const weft_variant *find_variant(const weft_op *op, const char *name) {
    for (const weft_variant *variant = op->variants; variant->name; variant++)
        if (strcmp(variant->name, name) == 0)
            return variant;
    return NULL;
}

static weft_status refuse_variant(const weft_op *op, const char *name) {
    weft_text names = {0};
    for (const weft_variant *variant = op->variants; variant->name; variant++)
        weft_text_add_item(&names, variant->name);
    return WEFT_REFUSE("there is no variant '%s'; choose from %s", name, names.text);
}

static bool plan(const weft_variant *variant, const weft_job *job, weft_launch *launch) {
    *launch = (weft_launch){.prepared.variant = variant->name};
    return variant->plan(job, launch);
}

static const weft_variant *plan_best(const weft_job *job, weft_launch *launch) {
    for (const char *const *name = job->profile->variants; *name; name++) {
        const weft_variant *variant = find_variant(job->call->op, *name);
        if (variant && plan(variant, job, launch))
            return variant;
    }
    const weft_variant *general = find_variant(job->call->op, "general");
    plan(general, job, launch);
    return general;
}

/* Only a kernel that is built can say how large its groups may be, and then it is planned again. */
static weft_status start(weft_context *context, const weft_variant *variant, weft_job job,
                         weft_buffer *const *buffers, weft_launch *launch) {
    WEFT_TRY(weft_launch_prepare(context, launch));
    while (launch->prepared.group_size > launch->largest_group &&
           launch->largest_group < job.largest_group) {
        job.largest_group = launch->largest_group;
        plan(variant, &job, launch);
        WEFT_TRY(weft_launch_prepare(context, launch));
    }
    return weft_launch_enqueue(context, job.queue, &launch->prepared, buffers,
                               weft_job_operands(&job));
}

static weft_status plan_and_start(weft_context *context, const weft_job *job,
                                  const weft_variant *forced, weft_buffer *const *buffers,
                                  weft_launch *launch) {
    if (forced && !plan(forced, job, launch))
        return WEFT_FAIL(WEFT_UNSUPPORTED,
                         "the variant '%s' does not suit this case; 'general' suits all",
                         forced->name);
    const weft_variant *variant = forced ? forced : plan_best(job, launch);
    const weft_variant *general = find_variant(job->call->op, "general");
    weft_status status = start(context, variant, *job, buffers, launch);
    if (status != WEFT_DEVICE_ERROR || context->is_strict || *context->variant ||
        variant == general)
        return status;
    weft_error_set("%s runs on its general variant, since '%s' failed: %s", job->call->op->name,
                   variant->name, weft_last_error());
    weft_context_note(context);
    plan(general, job, launch);
    return start(context, general, *job, buffers, launch);
}

/* Without the memory for it, the job is only planned again. */
static void remember(weft_context *context, weft_digest key, const weft_prepared *prepared) {
    if (context->plans.count == MOST_PLANS)
        weft_table_clear(&context->plans, free);
    weft_prepared *copy = malloc(sizeof *copy);
    if (copy && weft_table_add(&context->plans, key, copy) == WEFT_OK)
        *copy = *prepared;
    else
        free(copy);
}

static weft_status run_job(weft_context *context, weft_job *job, weft_buffer *const *buffers) {
    const weft_variant *forced = NULL;
    if (job->is_forced && !(forced = find_variant(job->call->op, context->variant)))
        return refuse_variant(job->call->op, context->variant);
    if (weft_shape_count(&job->views[0].shape) == 0) {
        weft_launch_record(context, "none", NULL);
        return WEFT_OK;
    }
    weft_digest key = key_of(job, forced);
    const weft_prepared *known = weft_table_find(&context->plans, key);
    if (known)
        return weft_launch_enqueue(context, job->queue, known, buffers, weft_job_operands(job));
    weft_launch launch;
    WEFT_TRY(plan_and_start(context, job, forced, buffers, &launch));
    remember(context, key, &launch.prepared);
    return WEFT_OK;
}

weft_status weft_dispatch(const weft_call *call, weft_tensor *const *inputs, weft_tensor *output,
                          weft_queue queue) {
    weft_context *context = output->context;
    weft_job job = {.call = call,
                    .device = &context->device,
                    .profile = context->profile,
                    .queue = queue,
                    .largest_group = context->device.largest_group,
                    .views = {output->view},
                    .is_output_aligned = !output->buffer->may_be_misaligned};
    weft_buffer *buffers[PLAN_OPERANDS] = {output->buffer};
    for (int input = 0; input < call->input_count; input++) {
        job.views[1 + input] = inputs[input]->view;
        buffers[1 + input] = inputs[input]->buffer;
    }
    weft_context_lock(context);
    job.is_forced = queue == WEFT_COMPUTE && *context->variant;
    weft_status status = run_job(context, &job, buffers);
    weft_context_unlock(context);
    return status;
}
