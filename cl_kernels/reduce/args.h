/* The arguments of the reduce family's general kernel. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_REDUCE_ARGS_H
#define WEFT_CL_KERNELS_REDUCE_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    order_args terms; /* numbers the terms of one result, over the reduced axes */
} reduce_args;

#endif
