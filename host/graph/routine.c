#include "graph/routine.h"

#include <stdlib.h>

#include "runtime/pool.h"

/* Never of no bytes, so that NULL only ever means a failure. */
static void *allocate(int count, size_t bytes) {
    return calloc((size_t)count + 1, bytes);
}

static weft_status note_inputs(weft_routine *routine, const weft_net *net,
                               weft_tensor *const *inputs) {
    routine->assumptions = allocate(net->input_count, sizeof(weft_assumption));
    if (!routine->assumptions)
        return WEFT_NO_HOST_MEMORY();
    for (int index = 0; index < net->input_count; index++) {
        const weft_value *value = net->inputs[index];
        weft_assumption *assumption = &routine->assumptions[index];
        routine->tensors[index] = weft_facts_of(inputs[index]);
        assumption->bytes = value->data ? weft_value_bytes(value) : 0;
        if (assumption->bytes)
            memcpy(assumption->data, value->data, assumption->bytes);
    }
    return WEFT_OK;
}

static weft_status note_outputs(weft_routine *routine, const weft_net *net,
                                weft_tensor *const *outputs) {
    routine->results = allocate(net->output_count, sizeof(weft_description));
    if (!routine->results)
        return WEFT_NO_HOST_MEMORY();
    for (int index = 0; index < net->output_count; index++) {
        const weft_description *result = &net->outputs[index]->description;
        const weft_tensor *given = outputs[index];
        if (given && !weft_shape_equal(&given->view.shape, &result->shape))
            return WEFT_REFUSE("output %d is %s, and the tensor to write it into is %s", index + 1,
                               weft_shape_text(&result->shape).text,
                               weft_shape_text(&given->view.shape).text);
        routine->results[index] = *result;
        routine->tensors[net->input_count + index] = weft_facts_of_output(given, result);
    }
    return WEFT_OK;
}

static weft_status make_room(weft_routine *routine, const weft_plan *plan) {
    int piece_count = plan->piece_count + WEFT_SCRATCH_FROM_END;
    routine->pieces = allocate(piece_count, sizeof(weft_storage));
    routine->slots = allocate(plan->block_count + piece_count, sizeof(weft_buffer *));
    routine->steps = allocate(plan->task_count, sizeof(weft_step));
    routine->reports = allocate(plan->task_count, sizeof(weft_step_report));
    if (!routine->pieces || !routine->slots || !routine->steps || !routine->reports)
        return WEFT_NO_HOST_MEMORY();
    routine->piece_count = piece_count;
    routine->slot_count = routine->input_count + routine->output_count + routine->piece_count;
    for (int index = 0; index < plan->piece_count; index++)
        routine->pieces[index] = plan->pieces[index].storage;
    routine->report =
        (weft_graph_report){.steps = routine->reports, .live_bytes = plan->live_bytes};
    return WEFT_OK;
}

static weft_status compile(weft_routine *routine, weft_net *net, int recorded_values,
                           weft_tensor *const *inputs, weft_tensor *const *outputs,
                           const weft_style *style) {
    weft_context *context = routine->context;
    routine->tensors = allocate(net->input_count + net->output_count, sizeof(weft_facts));
    if (!routine->tensors)
        return WEFT_NO_HOST_MEMORY();
    WEFT_TRY(note_inputs(routine, net, inputs));
    WEFT_TRY(note_outputs(routine, net, outputs));
    if (!(routine->name = strdup(weft_net_name(net, routine->tensors).text)))
        return WEFT_NO_HOST_MEMORY();
    routine->style = style ? *style : weft_style_for(context, routine->name);
    weft_profile profile = context->profile;
    profile.feature_layout = routine->style.features;
    weft_plan plan;
    WEFT_TRY(weft_plan_create(net, &profile, &context->device, routine->tensors, &plan));
    WEFT_TRY(make_room(routine, &plan));
    WEFT_TRY(weft_routine_add_steps(routine, &plan, recorded_values));
    routine->report.activation_bytes = weft_plan_bytes(&plan);
    routine->report.scratch_bytes = routine->pieces[plan.piece_count].bytes;
    return WEFT_OK;
}

weft_status weft_routine_create(weft_context *context, weft_net *net, int recorded_values,
                                weft_tensor *const *inputs, weft_tensor *const *outputs,
                                const weft_style *style, weft_routine *older,
                                weft_routine **routine) {
    weft_routine *made = calloc(1, sizeof *made);
    if (!made)
        return WEFT_NO_HOST_MEMORY();
    *made = (weft_routine){context, net->input_count, net->output_count, .older = older};
    weft_status status = compile(made, net, recorded_values, inputs, outputs, style);
    if (status)
        weft_routine_release(made);
    else
        *routine = made;
    return status;
}

static void release_tensor(void *tensor) {
    weft_tensor_release(tensor);
}

void weft_routine_release(weft_routine *routine) {
    if (!routine)
        return;
    weft_routine_rest(routine);
    weft_context_lock(routine->context);
    for (int index = 0; index < routine->report.step_count; index++) {
        weft_fixed_release(routine->context, routine->steps[index].fixed);
        free((void *)routine->reports[index].sources);
        free((void *)routine->reports[index].ops);
    }
    weft_sites_release(routine->sites);
    weft_context_unlock(routine->context);
    weft_table_clear(&routine->constants, release_tensor);
    free(routine->name);
    free(routine->tensors);
    free(routine->assumptions);
    free(routine->results);
    free(routine->pieces);
    free((void *)routine->slots);
    free(routine->steps);
    free(routine->reports);
    free(routine);
}

static weft_status take_pieces(weft_routine *routine) {
    weft_buffer **pieces = weft_routine_pieces(routine);
    for (int index = 0; index < routine->piece_count; index++) {
        bool is_optional = index >= routine->piece_count - WEFT_SCRATCH_FROM_END;
        if (pieces[index] || (is_optional && routine->pieces[index].bytes == 0))
            continue;
        WEFT_TRY(weft_pool_take(routine->context, routine->pieces[index], &pieces[index]));
        pieces[index]->references++;
    }
    return WEFT_OK;
}

weft_status weft_routine_wake(weft_routine *routine, weft_tensor *const *inputs,
                              weft_tensor *const *outputs) {
    for (int index = 0; index < routine->input_count; index++)
        routine->slots[index] = inputs[index]->buffer;
    for (int index = 0; index < routine->output_count; index++)
        routine->slots[routine->input_count + index] = outputs[index]->buffer;
    weft_context_lock(routine->context);
    weft_status status = take_pieces(routine);
    weft_context_unlock(routine->context);
    return status;
}

void weft_routine_rest(weft_routine *routine) {
    weft_context_lock(routine->context);
    for (int index = 0; index < routine->piece_count; index++) {
        weft_buffer **piece = &weft_routine_pieces(routine)[index];
        if (*piece && --(*piece)->references == 0)
            weft_pool_return(routine->context, *piece);
        *piece = NULL;
    }
    weft_context_unlock(routine->context);
}

weft_status weft_routine_run_step(weft_routine *routine, int index) {
    weft_context *context = routine->context;
    const weft_step *step = &routine->steps[index];
    weft_buffer *operands[1 + WEFT_KERNEL_INPUTS];
    for (int operand = 0; operand < step->operand_count; operand++)
        operands[operand] = routine->slots[step->slots[operand]];
    weft_buffer *scratch =
        weft_routine_pieces(routine)[routine->piece_count - WEFT_SCRATCH_FROM_END];
    uint64_t before = context->statistics.launches;
    weft_status status =
        weft_fixed_run(context, step->fixed, operands, scratch, weft_routine_status(routine));
    routine->reports[index].launches = (int)(context->statistics.launches - before);
    return weft_error_about(routine->reports[index].sources, status);
}

weft_status weft_routine_run_steps(weft_routine *routine) {
    for (int index = 0; index < routine->report.step_count; index++)
        WEFT_TRY(weft_routine_run_step(routine, index));
    return WEFT_OK;
}

weft_status weft_routine_run(weft_routine *routine, weft_tensor *const *inputs,
                             weft_tensor *const *outputs) {
    WEFT_TRY(weft_routine_wake(routine, inputs, outputs));
    weft_context_lock(routine->context);
    weft_status status = weft_routine_run_steps(routine);
    /* A driver may hold commands back until the next read. */
    clFlush(routine->context->queues[WEFT_COMPUTE]);
    weft_context_unlock(routine->context);
    return status;
}
