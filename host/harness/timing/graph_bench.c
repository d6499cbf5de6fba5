#include "harness/timing/graph_bench.h"

#include <stdlib.h>

#include "harness/timing/bench.h"

/* Each is a series of times, one per run. Those of the steps follow. */
enum { WALL_SERIES, HOST_SERIES, FIRST_STEP_SERIES };

typedef struct {
    const weft_graph_stage *stage;
    int runs;
    double *times;
} bench;

static double *series(const bench *of, int which) {
    return of->times + (size_t)which * (size_t)of->runs;
}

/* The first run packs the weights, and what it leaves idle is no part of the peak. */
static weft_status warm_up(const weft_graph_stage *stage, weft_graph_timing *timing) {
    weft_statistics before = WEFT_EMPTY_STATISTICS, after = WEFT_EMPTY_STATISTICS;
    double start = weft_now_ms();
    WEFT_TRY(weft_graph_stage_run(stage));
    timing->first_ms = weft_now_ms() - start;
    weft_context_trim(stage->context);
    weft_context_statistics(stage->context, &before);
    WEFT_TRY(weft_graph_stage_run(stage));
    weft_context_statistics(stage->context, &after);
    timing->launches = (int)(after.launches - before.launches);
    timing->device_bytes = after.peak_bytes;
    timing->report = weft_graph_describe(stage->graph);
    return WEFT_OK;
}

/* The steps are timed in a run of their own, so that the whole does not pay for their events. */
static weft_status take_turns(const bench *of, int run) {
    const weft_graph_stage *stage = of->stage;
    double start = weft_now_ms();
    WEFT_TRY(weft_graph_run(stage->graph, stage->inputs, stage->input_count, stage->outputs,
                            stage->output_count));
    series(of, HOST_SERIES)[run] = weft_now_ms() - start;
    WEFT_TRY(weft_context_finish(stage->context));
    series(of, WALL_SERIES)[run] = weft_now_ms() - start;

    WEFT_TRY(weft_graph_time(stage->graph, stage->inputs, stage->outputs));
    weft_graph_report report = weft_graph_describe(stage->graph);
    for (int step = 0; step < report.step_count; step++)
        series(of, FIRST_STEP_SERIES + step)[run] =
            (double)(report.steps[step].end_ns - report.steps[step].start_ns) * 1e-6;
    return WEFT_OK;
}

static weft_status measure(const bench *of, weft_graph_timing *timing) {
    for (int run = 0; run < of->runs; run++)
        WEFT_TRY(take_turns(of, run));
    timing->median_ms = weft_median(series(of, WALL_SERIES), of->runs);
    timing->host_us = weft_median(series(of, HOST_SERIES), of->runs) * 1e3;
    for (int step = 0; step < timing->report.step_count; step++) {
        timing->step_ms[step] = weft_median(series(of, FIRST_STEP_SERIES + step), of->runs);
        timing->kernel_ms += timing->step_ms[step];
    }
    return WEFT_OK;
}

weft_status weft_graph_bench(const weft_graph_stage *stage, int runs, weft_graph_timing *timing) {
    *timing = (weft_graph_timing){0};
    WEFT_TRY(warm_up(stage, timing));
    size_t series_count = FIRST_STEP_SERIES + (size_t)timing->report.step_count;
    bench of = {stage, runs, calloc(series_count * (size_t)runs, sizeof *of.times)};
    timing->step_ms = calloc(series_count, sizeof *timing->step_ms);
    weft_status status = of.times && timing->step_ms ? measure(&of, timing) : WEFT_NO_HOST_MEMORY();
    free(of.times);
    return status;
}

void weft_graph_timing_free(weft_graph_timing *timing) {
    free(timing->step_ms);
}
