/* The layout of the status buffer, where a kernel reports faults that only the device can see.
 * common/faults.cl and the index family write it, and host/runtime/faults/ reads it. This file is
 * both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_COMMON_FAULT_ARGS_H
#define WEFT_CL_KERNELS_COMMON_FAULT_ARGS_H

/* Each site (a launch that can report) has one of these in the status buffer. It starts as zeros.
 */
typedef struct {
    unsigned int peak, condition; /* the bits of two floats: see `peaks` in common/faults.cl */
    /* Not 0 if an index lay outside its axis. It counts that index's place in its tuple from 1. */
    unsigned int has_bad_index;
    unsigned int index[2]; /* that index, the low word first */
} fault_report;

/* A work-item must report a peak (its largest result) or a condition number (by how much the op
 * multiplies its input's relative error) above these limits. Each is a quarter of what would spoil
 * a result (65504 is the largest half), so that most tensors are widened to f32 before any run goes
 * wrong. */
enum { SAFE_PEAK = 65504 / 4, SAFE_CONDITION = 32 };

typedef struct {
    int report;            /* the index of the site's fault_report in the status buffer */
    unsigned int sampling; /* the fraction of work-items that always report, in units of 2^-32 */
} fault_args;

#endif
