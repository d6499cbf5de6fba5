/* Runs a graph step by step, to time each step or to show its output to a watcher. */
#include <stdlib.h>

#include "graph/state.h"
#include "runtime/devices/status.h"

weft_graph_report weft_graph_describe(const weft_graph *graph) {
    return graph->executable ? graph->executable->report : (weft_graph_report){0};
}

static weft_status select_and_acquire_memory(weft_graph *graph, weft_tensor *const *inputs,
                                             weft_tensor **outputs) {
    for (int index = 0; index < graph->source.output_count; index++)
        if (!outputs[index])
            return WEFT_REFUSE("output %d is NULL", index + 1);
    WEFT_TRY(weft_graph_check_tensors(graph, inputs, outputs));
    WEFT_TRY(weft_graph_select(graph, inputs, outputs));
    return weft_executable_acquire_memory(graph->executable, inputs, outputs);
}

/* The events of a step's first command and of its last. */
typedef struct {
    cl_event first, last;
} span;

/* Queues every step and retains its events. The context has those of the last op's first and last
 * commands, of which the second is NULL if there was only one command. */
static weft_status run_keeping_events(weft_executable *executable, span *spans) {
    const cl_event *events = executable->context->op_events;
    for (int index = 0; index < executable->report.step_count; index++) {
        WEFT_TRY(weft_executable_run_step(executable, index));
        spans[index] = (span){events[0], events[1] ? events[1] : events[0]};
        clRetainEvent(spans[index].first);
        clRetainEvent(spans[index].last);
    }
    return WEFT_OK;
}

/* Reads a time from the event, and releases the event. The time is 0 if the context is not
 * profiling. */
static uint64_t take_time(cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds = 0;
    clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL);
    clReleaseEvent(event);
    return nanoseconds;
}

weft_status weft_graph_time(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs) {
    WEFT_TRY(select_and_acquire_memory(graph, inputs, outputs));
    weft_executable *executable = graph->executable;
    span *spans = calloc((size_t)executable->report.step_count + 1, sizeof *spans);
    if (!spans)
        return WEFT_NO_HOST_MEMORY();
    weft_context_lock(graph->context);
    weft_status status = run_keeping_events(executable, spans);
    weft_context_unlock(graph->context);
    if (!status)
        status = weft_context_finish(graph->context);
    /* The spans are zeroed and one longer than the steps, so this ends after the last step that was
     * queued. */
    for (int index = 0; spans[index].first; index++) {
        executable->reports[index].start_ns =
            take_time(spans[index].first, CL_PROFILING_COMMAND_START);
        executable->reports[index].end_ns = take_time(spans[index].last, CL_PROFILING_COMMAND_END);
    }
    free(spans);
    return status;
}

/* Queues one step, and makes a tensor that is a view of its output. */
static weft_status run_and_expose(weft_executable *executable, int index, weft_tensor **output) {
    const weft_step *step = &executable->steps[index];
    const weft_description *tensor = &executable->reports[index].output;
    weft_tensor prototype = {.context = executable->context,
                             .buffer = executable->slots[step->slots[0]],
                             .view = step->output,
                             .type = tensor->type,
                             .quantization = tensor->quantization,
                             .layout = tensor->layout == WEFT_STRIDED ? WEFT_NCHW : tensor->layout};
    weft_context_lock(executable->context);
    weft_status status = weft_executable_run_step(executable, index);
    if (!status)
        status = weft_tensor_from_prototype(&prototype, output);
    weft_context_unlock(executable->context);
    return status;
}

weft_status weft_graph_watch(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs,
                             weft_step_watcher *watcher, void *data) {
    WEFT_TRY(select_and_acquire_memory(graph, inputs, outputs));
    /* A graph whose kernels report faults may still widen values to f32, which changes its steps.
     * So that is done first. */
    if (graph->executable->sites) {
        WEFT_TRY(weft_graph_settle(graph, inputs));
        WEFT_TRY(select_and_acquire_memory(graph, inputs, outputs));
    }
    for (int index = 0; index < graph->executable->report.step_count; index++) {
        weft_tensor *output;
        WEFT_TRY(run_and_expose(graph->executable, index, &output));
        weft_status status = watcher(&graph->executable->reports[index], output, data);
        weft_tensor_release(output);
        WEFT_TRY(status);
    }
    return WEFT_OK;
}
