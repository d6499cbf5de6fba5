/* Times a graph by the wall clock, and each of its steps (a prepared op) by OpenCL's events. The
 * results are medians over the runs. */
#include "harness/timing/graph_bench.h"

#include <stdlib.h>

#include "base/integers.h"
#include "harness/timing/bench.h"

/* The series of times, each with one time per run. One for each step comes last. */
enum { WALL_SERIES, HOST_SERIES, FIRST_STEP_SERIES };

typedef struct {
    const weft_device_graph *device_graph;
    int runs, step_count;
    double *times;
} bench;

static double *series(const bench *state, int which) {
    return state->times + (size_t)which * (size_t)state->runs;
}

/* The first run compiles the graph and packs the weights. The buffers that it leaves idle are freed
 * before the peak is measured. */
static weft_status warm_up(const weft_device_graph *device_graph, weft_graph_timing *timing) {
    weft_statistics before = WEFT_EMPTY_STATISTICS, after = WEFT_EMPTY_STATISTICS;
    double start = weft_now_ms();
    WEFT_TRY(weft_device_graph_run(device_graph));
    timing->first_ms = weft_now_ms() - start;
    weft_context_trim(device_graph->context);
    weft_context_statistics(device_graph->context, &before);
    WEFT_TRY(weft_device_graph_run(device_graph));
    weft_context_statistics(device_graph->context, &after);
    timing->launches = (int)(after.launches - before.launches);
    timing->device_bytes = after.peak_bytes;
    timing->report = weft_graph_describe(device_graph->graph);
    return WEFT_OK;
}

/* Adds one time to each series. The steps are timed in a run of their own, so that the wall-clock
 * time does not include the cost of their events. */
static weft_status take_turns(const bench *state, int run) {
    const weft_device_graph *device_graph = state->device_graph;
    weft_device_graph_drop_outputs(device_graph);
    double start = weft_now_ms();
    WEFT_TRY(weft_graph_run(device_graph->graph, device_graph->inputs, device_graph->input_count,
                            device_graph->outputs, device_graph->output_count));
    series(state, HOST_SERIES)[run] = weft_now_ms() - start;
    WEFT_TRY(weft_context_finish(device_graph->context));
    series(state, WALL_SERIES)[run] = weft_now_ms() - start;

    weft_device_graph_drop_outputs(device_graph);
    WEFT_TRY(weft_graph_time(device_graph->graph, device_graph->inputs, device_graph->outputs));
    weft_graph_report report = weft_graph_describe(device_graph->graph);
    /* A model that draws random numbers may take other steps in each run. */
    for (int step = 0; step < report.step_count && step < state->step_count; step++)
        series(state, FIRST_STEP_SERIES + step)[run] =
            (double)(report.steps[step].end_ns - report.steps[step].start_ns) * 1e-6;
    return WEFT_OK;
}

static weft_status measure(const bench *state, weft_graph_timing *timing) {
    for (int run = 0; run < state->runs; run++)
        WEFT_TRY(take_turns(state, run));
    timing->report = weft_graph_describe(state->device_graph->graph);
    timing->report.step_count = (int)weft_min(timing->report.step_count, state->step_count);
    timing->median_ms = weft_median(series(state, WALL_SERIES), state->runs);
    timing->host_us = weft_median(series(state, HOST_SERIES), state->runs) * 1e3;
    for (int step = 0; step < timing->report.step_count; step++) {
        timing->step_ms[step] = weft_median(series(state, FIRST_STEP_SERIES + step), state->runs);
        timing->kernel_ms += timing->step_ms[step];
    }
    return WEFT_OK;
}

weft_status weft_graph_bench(const weft_device_graph *device_graph, int runs,
                             weft_graph_timing *timing) {
    *timing = (weft_graph_timing){0};
    WEFT_TRY(warm_up(device_graph, timing));
    size_t series_count = FIRST_STEP_SERIES + (size_t)timing->report.step_count;
    bench state = {device_graph, runs, timing->report.step_count,
                   calloc(series_count * (size_t)runs, sizeof *state.times)};
    timing->step_ms = calloc(series_count, sizeof *timing->step_ms);
    weft_status status =
        state.times && timing->step_ms ? measure(&state, timing) : WEFT_NO_HOST_MEMORY();
    free(state.times);
    return status;
}

void weft_graph_timing_free(weft_graph_timing *timing) {
    free(timing->step_ms);
}
