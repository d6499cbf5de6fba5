/* Runs that are looked into, step by step. */
#include <stdlib.h>

#include "graph/state.h"
#include "runtime/status.h"

weft_graph_report weft_graph_describe(const weft_graph *graph) {
    return graph->routine ? graph->routine->report : (weft_graph_report){0};
}

static weft_status get_ready(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs) {
    for (int index = 0; index < graph->source.output_count; index++)
        if (!outputs[index])
            return WEFT_REFUSE("output %d is NULL", index + 1);
    WEFT_TRY(weft_graph_check_tensors(graph, inputs, outputs));
    WEFT_TRY(weft_graph_select(graph, inputs, outputs));
    return weft_routine_wake(graph->routine, inputs, outputs);
}

/* A step's first command and its last. */
typedef struct {
    cl_event first, last;
} span;

static weft_status run_keeping_events(weft_routine *routine, span *spans) {
    const cl_event *events = routine->context->op_events;
    for (int index = 0; index < routine->report.step_count; index++) {
        WEFT_TRY(weft_routine_run_step(routine, index));
        spans[index] = (span){events[0], events[1] ? events[1] : events[0]};
        clRetainEvent(spans[index].first);
        clRetainEvent(spans[index].last);
    }
    return WEFT_OK;
}

/* It releases the event. 0 if the context is not profiling. */
static uint64_t take_time(cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds = 0;
    clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL);
    clReleaseEvent(event);
    return nanoseconds;
}

weft_status weft_graph_time(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs) {
    WEFT_TRY(get_ready(graph, inputs, outputs));
    weft_routine *routine = graph->routine;
    span *spans = calloc((size_t)routine->report.step_count + 1, sizeof *spans);
    if (!spans)
        return WEFT_NO_HOST_MEMORY();
    weft_context_lock(graph->context);
    weft_status status = run_keeping_events(routine, spans);
    weft_context_unlock(graph->context);
    if (!status)
        status = weft_context_finish(graph->context);
    for (int index = 0; spans[index].first; index++) {
        routine->reports[index].start_ns =
            take_time(spans[index].first, CL_PROFILING_COMMAND_START);
        routine->reports[index].end_ns = take_time(spans[index].last, CL_PROFILING_COMMAND_END);
    }
    free(spans);
    return status;
}

static weft_status run_and_expose(weft_routine *routine, int index, weft_tensor **output) {
    const weft_step *step = &routine->steps[index];
    const weft_description *tensor = &routine->reports[index].output;
    weft_tensor model = {.context = routine->context,
                         .buffer = routine->slots[step->slots[0]],
                         .view = step->output,
                         .type = tensor->type,
                         .quantization = tensor->quantization,
                         .layout = tensor->layout == WEFT_STRIDED ? WEFT_NCHW : tensor->layout};
    weft_context_lock(routine->context);
    weft_status status = weft_routine_run_step(routine, index);
    if (!status)
        status = weft_tensor_from_model(&model, output);
    weft_context_unlock(routine->context);
    return status;
}

weft_status weft_graph_watch(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs,
                             weft_step_watcher *watcher, void *data) {
    WEFT_TRY(get_ready(graph, inputs, outputs));
    if (graph->routine->sites) {
        WEFT_TRY(weft_graph_settle(graph, inputs));
        WEFT_TRY(get_ready(graph, inputs, outputs));
    }
    for (int index = 0; index < graph->routine->report.step_count; index++) {
        weft_tensor *output;
        WEFT_TRY(run_and_expose(graph->routine, index, &output));
        weft_status status = watcher(&graph->routine->reports[index], output, data);
        weft_tensor_release(output);
        WEFT_TRY(status);
    }
    return WEFT_OK;
}
