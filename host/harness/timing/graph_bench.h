/* Times a graph as a whole, and step by step. */
#ifndef WEFT_HARNESS_TIMING_GRAPH_BENCH_H
#define WEFT_HARNESS_TIMING_GRAPH_BENCH_H

#include "harness/device/device_graph.h"

/* The times are medians of warm runs, except for `first_ms`. */
typedef struct {
    weft_graph_report report; /* its steps have the timestamps of the last run */
    double *step_ms;          /* for each step, by its events; 0 unless profiling */
    double kernel_ms;         /* the sum of `step_ms` */
    double median_ms;         /* by the wall clock, from the call until the device has finished */
    double host_us;           /* the time that the call itself takes on the host */
    double first_ms;          /* of the run that compiles the graph */
    int launches;
    size_t device_bytes; /* the peak of a warm run, with the inputs and outputs */
} weft_graph_timing;

/* Free the timing even after a failure. Its report is valid until the graph is released. */
weft_status weft_graph_bench(const weft_device_graph *device_graph, int runs,
                             weft_graph_timing *timing);
void weft_graph_timing_free(weft_graph_timing *timing);

#endif
