/* What the planners of the scan family share. A line is the elements that differ only along the
 * scanned axis. */
#ifndef WEFT_OPS_SCAN_LINES_H
#define WEFT_OPS_SCAN_LINES_H

#include "cl_kernels/scan/args.h"
#include "ops/core/problem.h"

typedef struct {
    weft_problem problem;
    int axis; /* the scanned one */
} weft_scan;

/* Sorts the axes as the output lies in memory. If strides allow, it then merges those before the
 * scanned axis, and those after it. */
weft_scan weft_scan_of(const weft_problem *problem);
/* The kernel arguments that cl_kernels/scan/lines.cl reads. It adds their options to the launch. */
scan_args weft_scan_args(const weft_scan *scan, weft_launch *launch);

#endif
