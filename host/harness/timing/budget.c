#include "harness/timing/budget.h"

#include <math.h>

#include "runtime/probe.h"

/* What weft_bench() costs in calls of the op: some outside its runs, and in each run two of the
 * op and six copies, which are seldom slower than the op. */
enum { PREPARED_OPS = 11, OP_CALLS_A_RUN = 2, CALLS_A_RUN = 8, FEWEST_RUNS = 3 };

static double mebibytes_of(const weft_description *tensor) {
    return (double)weft_dense_bytes(tensor->type, tensor->shape, WEFT_NCHW) / (1 << 20);
}

/* Drivers allocate late, and one that shares the host's memory may get the process killed. */
static weft_status check_memory(const weft_device *device, const weft_call *call) {
    double total = mebibytes_of(&call->output), largest = total;
    for (int input = 0; input < call->input_count; input++) {
        total += mebibytes_of(&call->inputs[input]);
        largest = fmax(largest, mebibytes_of(&call->inputs[input]));
    }
    double memory = (double)(device->memory_bytes >> 20);
    double buffer = (double)(device->largest_allocation >> 20);
    if (2 * total > memory)
        return WEFT_FAIL(WEFT_OUT_OF_MEMORY,
                         "it needs %.0f MiB with its copy, and the device has %.0f", 2 * total,
                         memory);
    if (largest > buffer)
        return WEFT_FAIL(WEFT_OUT_OF_MEMORY,
                         "it needs a buffer of %.0f MiB, and the device's largest is %.0f", largest,
                         buffer);
    return WEFT_OK;
}

/* The first call also compiles, so it is the second that counts, if there is time for one. */
static weft_status try_out(weft_context *context, const weft_case *trial, double limit,
                           double *call_ms) {
    weft_stage stage;
    weft_context_trim(context);
    weft_status status = weft_stage_create(context, trial, NULL, &stage);
    if (status == WEFT_OK)
        status = weft_time_call(&stage, call_ms);
    if (status == WEFT_OK && weft_now_ms() < limit)
        status = weft_time_call(&stage, call_ms);
    weft_stage_release(&stage);
    return status;
}

static int affordable_runs(double call_ms, int most_runs, weft_deadlines deadlines) {
    double now = weft_now_ms();
    double runs = floor(((deadlines.aim - now) / call_ms - PREPARED_OPS) / CALLS_A_RUN);
    runs = fmin(fmax(runs, FEWEST_RUNS), most_runs);
    return now + (PREPARED_OPS + OP_CALLS_A_RUN * runs) * call_ms > deadlines.limit ? 0 : (int)runs;
}

weft_status weft_bench_paced(weft_context *context, weft_case *trial, int most_runs,
                             weft_deadlines deadlines, weft_paced *paced) {
    *paced = (weft_paced){0};
    WEFT_TRY(check_memory(weft_context_device(context), &trial->call));
    if (weft_now_ms() >= deadlines.limit)
        return WEFT_OK;
    WEFT_TRY(weft_case_fill(trial));
    WEFT_TRY(try_out(context, trial, deadlines.limit, &paced->call_ms));
    paced->runs = affordable_runs(paced->call_ms, most_runs, deadlines);
    return paced->runs ? weft_bench(context, trial, NULL, paced->runs, &paced->timing) : WEFT_OK;
}
