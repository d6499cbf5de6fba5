/* Timing a graph as a whole, and step by step. */
#ifndef WEFT_HARNESS_TIMING_GRAPH_BENCH_H
#define WEFT_HARNESS_TIMING_GRAPH_BENCH_H

#include "harness/device/device_graph.h"

/* The times are medians of warm runs, except for the first. */
typedef struct {
    weft_graph_report report; /* its steps have the moments of the last run */
    double *step_ms;          /* by the events; 0 unless the context is profiling */
    double kernel_ms;         /* their sum */
    double median_ms;         /* by the wall clock, from the call until the device has finished */
    double host_us;           /* that the call itself takes */
    double first_ms;          /* of the run that compiles the graph */
    int launches;
    size_t device_bytes; /* the peak of a warm run, with the inputs and outputs */
} weft_graph_timing;

/* Whether or not this succeeds, the timing must be freed. Its report lasts as the stage does. */
weft_status weft_graph_bench(const weft_graph_stage *stage, int runs, weft_graph_timing *timing);
void weft_graph_timing_free(weft_graph_timing *timing);

#endif
