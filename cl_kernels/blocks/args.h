/* The kernel arguments of pack_blocks and unpack_blocks. Like common/args.h, this file is both C
 * and OpenCL C. */
#ifndef WEFT_CL_KERNELS_BLOCKS_ARGS_H
#define WEFT_CL_KERNELS_BLOCKS_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    int length; /* of the first input's last axis */
} blocks_args;

#endif
