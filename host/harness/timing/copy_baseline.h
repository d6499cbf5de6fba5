/* The baseline of the benchmarks: a plain copy on the device, by the driver or by a kernel. */
#ifndef WEFT_HARNESS_TIMING_COPY_BASELINE_H
#define WEFT_HARNESS_TIMING_COPY_BASELINE_H

#include <weft/opencl.h>

typedef enum { WEFT_DRIVER_COPY, WEFT_VECTOR_COPY, WEFT_NON_TEMPORAL_COPY } weft_copy_method;
enum { WEFT_COPY_METHODS = 3 };

typedef struct {
    weft_context *context;
    weft_tensor *source, *target;
    size_t bytes, items, group_size;
    cl_uint vectors;
    cl_kernel kernels[WEFT_COPY_METHODS];
} weft_copier;

/* `bytes` must not be 0. Release the copier even after a failure. */
weft_status weft_copier_create(weft_context *context, size_t bytes, weft_copier *copier);
void weft_copier_release(weft_copier *copier);
/* Copies, and waits for it. */
weft_status weft_copier_run(const weft_copier *copier, weft_copy_method method);
const char *weft_copy_method_name(weft_copy_method method);

#endif
