/* What a kernel and the host agree on about faults that only the device can see. Like
 * common/args.h, it is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_COMMON_FAULT_ARGS_H
#define WEFT_CL_KERNELS_COMMON_FAULT_ARGS_H

/* Each launch that reports has one of these in the status buffer. It starts as zeros. */
typedef struct {
    unsigned int peak, condition; /* the bits of floats: see common/faults.cl */
    unsigned int has_bad_index;
    unsigned int index[2]; /* the low word first */
} fault_report;

/* A work-item that finds no more than these has nothing urgent to report. Each is a quarter of
 * what would spoil a result, so that most tensors are widened before any run goes wrong. */
enum { SAFE_PEAK = 65504 / 4, SAFE_CONDITION = 32 };

typedef struct {
    int report;            /* the launch's place in the status buffer */
    unsigned int sampling; /* the share of work-items that always report, in units of 2^-32 */
} fault_args;

#endif
