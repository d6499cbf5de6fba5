/* Runs a graph. A site is a launch whose kernel reports numbers that halves don't suit
 * (runtime/faults/sites.h), and a check is the read of a run's reports. The graph widens the
 * reported values, storing them in f32, and compiles again. If it has waited for the run, it
 * repeats the run. */
#include <stdlib.h>

#include "graph/state.h"
#include "ops/dispatch/choice.h"

/* A context whose commands may wait on the caller's events can't wait for a run, so it can't repeat
 * one until it is right. What the sites after a fault have measured is unreliable. For the next run
 * to be right, all of those give up halves too. */
static void widen_later_sites(weft_sites *sites) {
    bool is_later = false;
    for (weft_site *site = sites->sites; site < sites->sites + sites->count; site++) {
        is_later |= site->has_spoiled_run;
        site->lacks_range |= is_later && site->least_peak > 0;
        site->lacks_precision |= is_later && site->heeds_condition;
    }
}

/* Adds to the graph's widenings whatever the finished runs of its executables have found. */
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

/* An outdated executable never runs again, and is kept only to share its constants with the next
 * one that is compiled. */
static void outdate_executables(weft_graph *graph) {
    for (weft_executable *executable = graph->executable; executable;
         executable = executable->older)
        executable->is_outdated = true;
}

/* Takes in what finished runs have reported. */
static weft_status learn_widenings(weft_graph *graph, bool *has_found) {
    *has_found = false;
    weft_context_lock(graph->context);
    weft_status status = gather_findings(graph, has_found);
    weft_context_unlock(graph->context);
    if (*has_found)
        outdate_executables(graph);
    return status;
}

/* An output that grows from run to run, as a decoder's cache does, would never find its buffer in
 * the pool if each had the exact size. */
static weft_status make_outputs(const weft_executable *executable, weft_tensor **outputs) {
    for (int index = 0; index < executable->output_count; index++)
        if (!outputs[index])
            WEFT_TRY(
                (executable->has_open_sizes ? weft_tensor_allocate_roomy : weft_tensor_allocate)(
                    executable->context, &executable->results[index], &outputs[index]));
    return WEFT_OK;
}

/* Allocates the missing outputs and queues the steps. If the executable has sites, the check that
 * reads their reports is added to `checks`. */
static weft_status queue_run(weft_executable *executable, weft_tensor *const *inputs,
                             weft_tensor **outputs, weft_check_set *checks) {
    weft_context *context = executable->context;
    WEFT_TRY(make_outputs(executable, outputs));
    if (!executable->sites)
        return weft_executable_run(executable, inputs, outputs);
    WEFT_TRY(weft_executable_acquire_memory(executable, inputs, outputs));
    weft_buffer *status_buffer = weft_executable_status(executable);
    weft_check *check;
    weft_context_lock(context);
    weft_status status = weft_check_begin(context, executable->sites, status_buffer, &check);
    if (!status)
        status = weft_check_end(context, check, status_buffer,
                                weft_executable_run_steps(executable), checks);
    clFlush(context->queues[WEFT_COMPUTE]);
    weft_context_unlock(context);
    return status;
}

/* Attaches to the outputs the run's own check and the checks that the inputs carry, so that reading
 * an output fails if any of those finds a fault. */
static void pass_checks_on(const weft_graph *graph, weft_tensor *const *inputs,
                           weft_tensor *const *outputs, weft_check_set *checks) {
    for (int index = 0; index < graph->source.input_count; index++)
        weft_check_set_add(checks, &inputs[index]->buffer->checks);
    for (int index = 0; index < graph->source.output_count; index++) {
        weft_check_set_renew(&outputs[index]->buffer->checks);
        weft_check_set_add(&outputs[index]->buffer->checks, checks);
    }
}

/* Whether to wait for the run's reports. In an executable's first run, one wait costs little. */
static bool should_wait(const weft_executable *executable, bool always_waits) {
    weft_context_lock(executable->context);
    bool may_wait = !executable->context->may_await_caller;
    weft_context_unlock(executable->context);
    return executable->sites && (always_waits || (may_wait && !executable->has_run));
}

/* Queues one run. Sets `*must_repeat` if it waited for the run and found something to widen. The
 * run's faults are then not errors, since the run will be repeated. */
static weft_status run_once(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs,
                            bool always_waits, bool *must_repeat) {
    WEFT_TRY(weft_graph_select(graph, inputs, outputs));
    weft_executable *executable = graph->executable;
    weft_check_set checks = {0};
    weft_status status = queue_run(executable, inputs, outputs, &checks);
    if (!status && should_wait(executable, always_waits)) {
        status = weft_check_set_wait(graph->context, &checks);
        weft_status learning_status = learn_widenings(graph, must_repeat);
        bool is_fault = status == WEFT_INVALID_ARGUMENT || status == WEFT_UNSUPPORTED;
        if (learning_status || (*must_repeat && is_fault))
            status = learning_status;
    }
    executable->has_run |= !status;
    weft_context_lock(graph->context);
    if (!status)
        pass_checks_on(graph, inputs, outputs, &checks);
    weft_check_set_clear(&checks);
    weft_context_unlock(graph->context);
    return status;
}

/* A step whose launch fails falls back on the general variant, which needs the weights as they
 * were. If those have been let go, the graph keeps them from now on, and the run starts again. */
static weft_status run_or_fall_back(weft_graph *graph, weft_tensor *const *inputs,
                                    weft_tensor **outputs, bool always_waits, bool *must_repeat) {
    weft_status status = run_once(graph, inputs, outputs, always_waits, must_repeat);
    if (!status || !graph->executable || !graph->executable->missed_originals ||
        graph->keeps_originals || !weft_may_fall_back(graph->context, status))
        return status;
    graph->keeps_originals = true;
    outdate_executables(graph);
    return run_once(graph, inputs, outputs, always_waits, must_repeat);
}

static size_t count_widenings(const weft_graph *graph) {
    return graph->widenings.lacked_range.count + graph->widenings.lacked_precision.count;
}

/* Repeats the run for as long as it finds something to widen. Each repetition must widen at least
 * one more value, so the loop ends. */
static weft_status run_until_right(weft_graph *graph, weft_tensor *const *inputs,
                                   weft_tensor **outputs, bool always_waits) {
    bool must_repeat;
    /* Earlier runs that were not waited for may have reported by now. */
    WEFT_TRY(learn_widenings(graph, &must_repeat));
    do {
        size_t known = count_widenings(graph);
        must_repeat = false;
        WEFT_TRY(run_or_fall_back(graph, inputs, outputs, always_waits, &must_repeat));
        if (must_repeat && count_widenings(graph) == known)
            return WEFT_FAIL(
                WEFT_UNSUPPORTED,
                "a tensor that halves can't hold could not be widened; run the model in f32");
    } while (must_repeat);
    return WEFT_OK;
}

/* Checks the caller's tensors, and copies the list of outputs into the graph. */
static weft_status take_tensors(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                                weft_tensor *const *outputs, int output_count) {
    WEFT_TRY(weft_graph_check_counts(graph, inputs, input_count, outputs, output_count));
    WEFT_TRY(weft_graph_check_tensors(graph, inputs, outputs));
    if (!graph->outputs &&
        !(graph->outputs = calloc((size_t)output_count + 1, sizeof(weft_tensor *))))
        return WEFT_NO_HOST_MEMORY();
    memcpy((void *)graph->outputs, (const void *)outputs,
           (size_t)output_count * sizeof(weft_tensor *));
    return WEFT_OK;
}

weft_status weft_graph_prepare(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                               weft_tensor *const *outputs, int output_count) {
    WEFT_TRY(take_tensors(graph, inputs, input_count, outputs, output_count));
    WEFT_TRY(weft_graph_select(graph, inputs, outputs));
    weft_status status = make_outputs(graph->executable, graph->outputs);
    if (!status)
        status = weft_executable_acquire_memory(graph->executable, inputs, graph->outputs);
    /* The buffers of these outputs wait in the pool for the first run. */
    for (int index = 0; index < output_count; index++)
        if (!outputs[index])
            weft_tensor_release(graph->outputs[index]);
    return status;
}

/* The caller's `outputs` are changed only on success. */
static weft_status run(weft_graph *graph, weft_tensor *const *inputs, int input_count,
                       weft_tensor **outputs, int output_count, bool always_waits) {
    WEFT_TRY(take_tensors(graph, inputs, input_count, outputs, output_count));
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
