/* Timing a case beside a copy of as many bytes. */
#ifndef WEFT_HARNESS_TIMING_BENCH_H
#define WEFT_HARNESS_TIMING_BENCH_H

#include "base/system/timing.h"
#include "harness/device/device_case.h"

/* The times are medians of warm runs. */
typedef struct {
    const char *variant;
    int launches;
    double median_ms;    /* by the wall clock, from the call until the device has finished */
    double kernel_ms;    /* by the kernels' events; 0 unless the context is profiling */
    double host_us;      /* that the call itself takes */
    size_t bytes;        /* the inputs once and the output once, without padding */
    double flops;        /* of a product's definition, whatever the variant does; else 0 */
    size_t device_bytes; /* the peak of the op's own tensors */
    double copy_ms;      /* to read half of `bytes` and write half, by the fastest method */
    const char *copy_method;
} weft_timing;

/* One call, by the wall clock, until the device has finished. */
weft_status weft_time_call(const weft_stage *stage, double *call_ms);
/* Times a filled case `runs` times, in turns with the copies. */
weft_status weft_bench(weft_context *context, const weft_case *trial, const char *variant, int runs,
                       weft_timing *timing);

static inline double weft_timing_gflops(const weft_timing *timing) {
    return timing->flops / timing->median_ms * 1e-6;
}

/* 1 is the speed of a copy. */
static inline double weft_timing_share(const weft_timing *timing) {
    return timing->copy_ms / timing->median_ms;
}

#endif
