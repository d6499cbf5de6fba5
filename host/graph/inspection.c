/* Runs a graph step by step, to time each step or to show its output to a watcher. */
#include <stdlib.h>

#include "graph/state.h"
#include "runtime/devices/status.h"

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

/* Adds the executable's steps and memory to the report. Its steps go in `graph->steps`, and are
 * left out if there is no memory for them. The segments take turns in one workspace. */
static void add_to_report(weft_graph *graph, const weft_graph_report *part,
                          weft_graph_report *report) {
    size_t count = (size_t)report->step_count + (size_t)part->step_count;
    weft_step_report *steps = realloc(graph->steps, (count + 1) * sizeof *steps);
    if (!steps)
        return;
    memcpy(steps + report->step_count, part->steps, (size_t)part->step_count * sizeof *steps);
    report->steps = graph->steps = steps;
    report->step_count = (int)count;
    report->activation_bytes = larger(report->activation_bytes, part->activation_bytes);
    report->live_bytes = larger(report->live_bytes, part->live_bytes);
    report->scratch_bytes = larger(report->scratch_bytes, part->scratch_bytes);
    report->constant_bytes += part->constant_bytes;
}

weft_graph_report weft_graph_describe(weft_graph *graph) {
    weft_graph_report report = {0};
    if (!graph->first.next)
        return graph->first.executable ? graph->first.executable->report : report;
    for (const weft_segment *segment = &graph->first; segment; segment = segment->next) {
        /* The cache has the latest first, and the report wants them in the order that they ran. */
        const weft_executable *taken[WEFT_MOST_EXECUTABLES];
        int count = 0;
        for (const weft_executable *each = segment->executable; each; each = each->older)
            if (each->last_run == graph->run_count)
                taken[count++] = each;
        while (count > 0)
            add_to_report(graph, &taken[--count]->report, &report);
    }
    return report;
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

static weft_status time_segment(weft_segment_call *call, void *unused) {
    (void)unused;
    const weft_graph *graph = call->graph;
    weft_executable *executable = call->segment->executable;
    WEFT_TRY(weft_executable_acquire_memory(executable, call->inputs, call->outputs));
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
        weft_step_report *step = &executable->reports[index];
        uint64_t start = take_time(spans[index].first, CL_PROFILING_COMMAND_START);
        if (!call->is_repeat)
            step->start_ns = step->end_ns = start;
        step->end_ns += take_time(spans[index].last, CL_PROFILING_COMMAND_END) - start;
    }
    free(spans);
    return status;
}

weft_status weft_graph_time(weft_graph *graph, weft_tensor *const *inputs, weft_tensor **outputs) {
    return weft_graph_visit(graph, inputs, outputs, time_segment, NULL);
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

weft_status weft_segment_watch(weft_segment_call *call, weft_step_watcher *watcher, void *data) {
    /* A segment whose kernels report faults may still widen values to f32, which changes its steps.
     * So that is done first. */
    if (call->segment->executable->sites) {
        WEFT_TRY(weft_segment_settle(call));
        WEFT_TRY(weft_segment_select(call));
    }
    weft_executable *executable = call->segment->executable;
    WEFT_TRY(weft_executable_acquire_memory(executable, call->inputs, call->outputs));
    for (int index = 0; index < executable->report.step_count; index++) {
        weft_tensor *output;
        WEFT_TRY(run_and_expose(executable, index, &output));
        weft_status status = watcher(&executable->reports[index], output, data);
        weft_tensor_release(output);
        WEFT_TRY(status);
    }
    return WEFT_OK;
}
