/* The arguments of the movement family's general kernel. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_MOVEMENT_ARGS_H
#define WEFT_CL_KERNELS_MOVEMENT_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    int target_start[MAX_AXES], target_size[MAX_AXES];
    int part_count; /* from the target's innermost outwards */
    int part_size[MAX_MOVEMENT_PARTS], part_source_stride[MAX_MOVEMENT_PARTS];
    int source_start[MAX_AXES], source_step[MAX_AXES], source_size[MAX_AXES];
    int input_size[MAX_AXES];
} movement_args;

#endif
