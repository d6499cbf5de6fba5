/* A graph's runs, and what it learns from the faults that its kernels report in them. */
#include <stdlib.h>

#include "graph/state.h"

/* A context that may wait for its caller's events can't wait for a run, and so finds its faults one
 * run at a time. For the next run to be right, it gives up the halves after the fault too. */
static void widen_later_sites(weft_sites *sites) {
    bool is_later = false;
    for (weft_site *site = sites->sites; site < sites->sites + sites->count; site++) {
        is_later |= site->has_spoiled_run;
        site->lacks_range |= is_later && site->least_peak > 0;
        site->lacks_digits |= is_later && site->heeds_condition;
    }
}

static weft_status gather_findings(weft_graph *graph, bool *has_found) {
    weft_checks_poll(graph->context);
    for (weft_executable *executable = graph->executable; executable;
         executable = executable->older) {
        weft_sites *sites = executable->sites;
        if (!sites || !sites->has_findings)
            continue;
        *has_found = true;
        if (graph->context->may_await_caller)
            widen_later_sites(sites);
        for (int index = 0; index < sites->count; index++)
            WEFT_TRY(weft_widenings_add(&graph->widenings, &sites->sites[index]));
    }
    return WEFT_OK;
}

/* Routines that were compiled before a finding only lend their constants to the next one. */
static weft_status learn(weft_graph *graph, bool *has_found) {
    *has_found = false;
    weft_context_lock(graph->context);
    weft_status status = gather_findings(graph, has_found);
    weft_context_unlock(graph->context);
    for (weft_executable *executable = graph->executable; executable && *has_found;
         executable = executable->older)
        executable->is_outdated = true;
    return status;
}

static weft_status make_outputs(const weft_executable *executable, weft_tensor **outputs) {
    for (int index = 0; index < executable->output_count; index++)
        if (!outputs[index])
            WEFT_TRY(weft_tensor_allocate(executable->context, &executable->results[index],
                                          &outputs[index]));
    return WEFT_OK;
}

/* `own` gets the run's check, if it has one. */
static weft_status queue_run(weft_executable *executable, weft_tensor *const *inputs,
                             weft_tensor **outputs, weft_check_set *own) {
    weft_context *context = executable->context;
    WEFT_TRY(make_outputs(executable, outputs));
    if (!executable->sites)
        return weft_executable_run(executable, inputs, outputs);
    WEFT_TRY(weft_executable_acquire_memory(executable, inputs, outputs));
    weft_buffer *status = weft_executable_status(executable);
    weft_check *check;
    weft_context_lock(context);
    weft_status queued = weft_check_begin(context, executable->sites, status, &check);
    if (!queued)
        queued = weft_check_end(context, check, status, weft_executable_run_steps(executable), own);
    clFlush(context->queues[WEFT_COMPUTE]);
    weft_context_unlock(context);
    return queued;
}

/* The outputs depend on the run's own check, and on those that the inputs depend on. */
static void pass_checks_on(const weft_graph *graph, weft_tensor *const *inputs,
                           weft_tensor *const *outputs, weft_check_set *own) {
    for (int index = 0; index < graph->source.input_count; index++)
        weft_check_set_add(own, &inputs[index]->buffer->checks);
    for (int index = 0; index < graph->source.output_count; index++) {
        weft_check_set_renew(&outputs[index]->buffer->checks);
        weft_check_set_add(&outputs[index]->buffer->checks, own);
    }
}

/* A routine's first run has waited for the compiler, so one more wait costs it nothing. */
static bool takes_wait(const weft_executable *executable, bool always_waits) {
    weft_context_lock(executable->context);
    bool may_wait = !executable->context->may_await_caller;
    weft_context_unlock(executable->context);
    return executable->sites && (always_waits || (may_wait && !executable->has_run));
}

static weft_status run_once(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs,
                            bool always_waits, bool *is_in_vain) {
    WEFT_TRY(weft_graph_select(graph, inputs, outputs));
    weft_executable *executable = graph->executable;
    weft_check_set own = {0};
    weft_status status = queue_run(executable, inputs, outputs, &own);
    if (!status && takes_wait(executable, always_waits)) {
        status = weft_check_set_wait(graph->context, &own);
        weft_status learned = learn(graph, is_in_vain);
        bool is_fault = status == WEFT_INVALID_ARGUMENT || status == WEFT_UNSUPPORTED;
        if (learned || (*is_in_vain && is_fault))
            status = learned;
    }
    executable->has_run |= !status;
    weft_context_lock(graph->context);
    if (!status)
        pass_checks_on(graph, inputs, outputs, &own);
    weft_check_set_clear(&own);
    weft_context_unlock(graph->context);
    return status;
}

static size_t count_widenings(const weft_graph *graph) {
    return graph->widenings.lacked_range.count + graph->widenings.lacked_digits.count;
}

/* Each run in vain widens at least one more tensor, so they come to an end. */
static weft_status run_until_right(weft_graph *graph, weft_tensor *const *inputs,
                                   weft_tensor **outputs, bool always_waits) {
    bool is_in_vain;
    WEFT_TRY(learn(graph, &is_in_vain));
    do {
        size_t known = count_widenings(graph);
        is_in_vain = false;
        WEFT_TRY(run_once(graph, inputs, outputs, always_waits, &is_in_vain));
        if (is_in_vain && count_widenings(graph) == known)
            return WEFT_FAIL(
                WEFT_UNSUPPORTED,
                "a tensor that halves can't hold could not be widened; run the model in f32");
    } while (is_in_vain);
    return WEFT_OK;
}

static weft_status run(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                       weft_tensor **outputs, int output_count, bool always_waits) {
    WEFT_TRY(weft_graph_check_counts(graph, inputs, input_count, outputs, output_count));
    WEFT_TRY(weft_graph_check_tensors(graph, inputs, outputs));
    if (!graph->outputs &&
        !(graph->outputs = calloc((size_t)output_count + 1, sizeof(weft_tensor *))))
        return WEFT_NO_HOST_MEMORY();
    memcpy((void *)graph->outputs, (void *)outputs, (size_t)output_count * sizeof(weft_tensor *));
    weft_status status = run_until_right(graph, inputs, graph->outputs, always_waits);
    for (int index = 0; index < output_count; index++) {
        if (!status)
            outputs[index] = graph->outputs[index];
        else if (!outputs[index])
            weft_tensor_release(graph->outputs[index]);
    }
    return status;
}

weft_status weft_graph_run(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                           weft_tensor **outputs, int output_count) {
    return run(graph, inputs, input_count, outputs, output_count, false);
}

weft_status weft_graph_run_checked(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                                   weft_tensor **outputs, int output_count) {
    return run(graph, inputs, input_count, outputs, output_count, true);
}

weft_status weft_graph_settle(weft_graph *graph, weft_tensor *const *inputs) {
    int count = graph->source.output_count;
    weft_tensor **outputs = calloc((size_t)count + 1, sizeof(weft_tensor *));
    if (!outputs)
        return WEFT_NO_HOST_MEMORY();
    weft_status status = run(graph, inputs, graph->source.input_count, outputs, count, true);
    for (int index = 0; index < count; index++)
        weft_tensor_release(outputs[index]);
    free((void *)outputs);
    return status;
}
