#include "harness/timing/bench.h"

#include <stdlib.h>

#include "harness/timing/copy_baseline.h"
#include "runtime/probe.h"

/* Each is a series of times, one per run. The copy methods come first. */
enum { OP_SERIES = WEFT_COPY_METHODS, KERNEL_SERIES, SERIES_COUNT };

typedef struct {
    weft_stage stage;
    weft_copier copier;
    weft_tensor *output; /* only where the stage has to be aimed */
    int runs;
    double *times;
} bench;

static double *series(const bench *of, int which) {
    return of->times + (size_t)which * (size_t)of->runs;
}

static size_t bytes_of(const weft_description *tensor) {
    return weft_dense_bytes(tensor->type, tensor->shape, WEFT_NCHW);
}

static weft_status queue_op(const weft_stage *stage) {
    weft_tensor *result;
    weft_status status = weft_stage_run(stage, &result);
    weft_tensor_release(result);
    return status;
}

static weft_status finish_op(const weft_stage *stage) {
    WEFT_TRY(queue_op(stage));
    return weft_context_finish(stage->context);
}

weft_status weft_time_call(const weft_stage *stage, double *call_ms) {
    double start = weft_now_ms();
    WEFT_TRY(finish_op(stage));
    *call_ms = weft_now_ms() - start;
    return WEFT_OK;
}

/* Before the copy's buffers can count towards the peak. The first run packs the weights. */
static weft_status measure_footprint(const weft_stage *stage, weft_timing *timing) {
    weft_statistics before = WEFT_EMPTY_STATISTICS, after = WEFT_EMPTY_STATISTICS;
    WEFT_TRY(weft_context_finish(stage->context));
    weft_context_trim(stage->context);
    WEFT_TRY(finish_op(stage));
    weft_context_statistics(stage->context, &before);
    WEFT_TRY(finish_op(stage));
    weft_context_statistics(stage->context, &after);
    timing->variant = after.last_variant;
    timing->launches = (int)(after.launches - before.launches);
    timing->device_bytes = after.peak_bytes;

    const weft_call *call = &stage->trial->call;
    timing->flops = call->op->count_terms ? 2 * call->op->count_terms(call) : 0;
    timing->bytes = bytes_of(&call->output);
    for (int input = 0; input < call->input_count; input++)
        timing->bytes += bytes_of(&call->inputs[input]);
    return WEFT_OK;
}

/* The calls come in a burst, as a model's do: one that finds the device idle pays to wake it. */
static weft_status measure_host(const weft_stage *stage, weft_timing *timing) {
    enum { CALLS = 9 };
    double times[CALLS];
    for (int call = 0; call < CALLS; call++) {
        double start = weft_now_ms();
        WEFT_TRY(queue_op(stage));
        times[call] = weft_now_ms() - start;
    }
    timing->host_us = weft_median(times, CALLS) * 1e3;
    return weft_context_finish(stage->context);
}

static weft_status run_contender(const bench *of, int which) {
    if (which == OP_SERIES)
        return finish_op(&of->stage);
    return of->copier.bytes ? weft_copier_run(&of->copier, which) : WEFT_OK;
}

/* Each contender runs twice and is timed the second time. It then finds the caches as it leaves
 * them, and does not pay for writing back another's lines. */
static weft_status take_turns(const bench *of, int run) {
    for (int which = 0; which <= OP_SERIES; which++) {
        WEFT_TRY(run_contender(of, which));
        double start = weft_now_ms();
        WEFT_TRY(run_contender(of, which));
        series(of, which)[run] = weft_now_ms() - start;
    }
    series(of, KERNEL_SERIES)[run] = weft_context_last_op_ms(of->stage.context);
    return WEFT_OK;
}

static void summarise(const bench *of, weft_timing *timing) {
    timing->median_ms = weft_median(series(of, OP_SERIES), of->runs);
    timing->kernel_ms = weft_median(series(of, KERNEL_SERIES), of->runs);
    for (int method = 0; method < WEFT_COPY_METHODS; method++) {
        double time = weft_median(series(of, method), of->runs);
        if (method == 0 || time < timing->copy_ms) {
            timing->copy_ms = time;
            timing->copy_method = weft_copy_method_name(method);
        }
    }
}

static weft_status measure(bench *of, weft_timing *timing) {
    of->times = calloc((size_t)of->runs * SERIES_COUNT, sizeof *of->times);
    if (!of->times)
        return WEFT_NO_HOST_MEMORY();
    WEFT_TRY(weft_stage_aim_if_permuted(&of->stage, &of->output));
    WEFT_TRY(measure_footprint(&of->stage, timing));
    if (timing->bytes / 2)
        WEFT_TRY(weft_copier_create(of->stage.context, timing->bytes / 2, &of->copier));
    for (int run = 0; run < of->runs; run++)
        WEFT_TRY(take_turns(of, run));
    summarise(of, timing);
    return measure_host(&of->stage, timing);
}

weft_status weft_bench(weft_context *context, const weft_case *trial, const char *variant, int runs,
                       weft_timing *timing) {
    *timing = (weft_timing){0};
    bench of = {.runs = runs};
    weft_context_trim(context); /* or a larger buffer of the last case could count in the peak */
    weft_status status = weft_stage_create(context, trial, variant, &of.stage);
    if (status == WEFT_OK)
        status = measure(&of, timing);
    free(of.times);
    weft_copier_release(&of.copier);
    weft_stage_release(&of.stage);
    weft_tensor_release(of.output);
    return status;
}
