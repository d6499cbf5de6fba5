/* The arguments of the index family's kernel. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_INDEX_ARGS_H
#define WEFT_CL_KERNELS_INDEX_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    int size, stride, block_shift; /* of the indexed axis of x */
    int wrap; /* added to a negative index: `size` under from_end, and else 0 */
} index_args;

#endif
