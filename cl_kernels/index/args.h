/* The arguments of the index family's kernel. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_INDEX_ARGS_H
#define WEFT_CL_KERNELS_INDEX_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    int size, stride; /* of the indexed axis of x */
    int block_shift;  /* log2 of that axis's block, or 0 if it is not blocked */
    int wrap;         /* added to a negative index: `size` if the op has from_end=1, and else 0 */
} index_args;

#endif
