/* The arguments of the index family's kernel. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_INDEX_ARGS_H
#define WEFT_CL_KERNELS_INDEX_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    int size, stride, block_shift; /* of the axis that the indices go along */
    int wrap;                      /* what is added to a negative index: the size, or 0 */
} index_args;

#endif
