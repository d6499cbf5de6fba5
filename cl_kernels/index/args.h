/* The arguments of the gathers' and tensor_scatter's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_INDEX_ARGS_H
#define WEFT_CL_KERNELS_INDEX_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    int size, stride; /* of the indexed axis of x */
    int block_shift;  /* log2 of that axis's block, or 0 if it is not blocked */
    int wrap;         /* added to a negative index: `size` if the op has from_end=1, and else 0 */
} index_args;

/* One of the two axes of a patch in index/cpu_rows.cl. */
typedef struct {
    int size, in_patch; /* of the whole axis, and of a whole patch along it */
    int output_stride, x_stride, index_stride;
} patch_axis_args;

typedef struct {
    index_args gather;
    unsigned int share; /* how many patches a work-item takes */
    patch_axis_args rows, columns;
} index_rows_args;

typedef struct {
    general_args general;
    int axis;         /* among the kernel's RANK axes */
    int size, length; /* of x and of the updates along it */
    int wraps;
} tensor_scatter_args;

#endif
