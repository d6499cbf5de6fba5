/* The kernel arguments of movement/general.cl: a weft_movement (layouts/movement.h), with its
 * windows raised to the kernel's RANK. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_MOVEMENT_ARGS_H
#define WEFT_CL_KERNELS_MOVEMENT_ARGS_H

#include "cl_kernels/common/args.h"

typedef struct {
    general_args general;
    int target_start[MAX_AXES], target_size[MAX_AXES]; /* the window over the output */
    /* The parts larger than 1, in the target's order from the innermost outwards. A part's source
     * stride is how far one step along it moves the row-major number in the source's window. */
    int part_count;
    int part_size[MAX_MOVEMENT_PARTS], part_source_stride[MAX_MOVEMENT_PARTS];
    /* The window over the input, and the input's own sizes. The window's excess is padding. */
    int source_start[MAX_AXES], source_step[MAX_AXES], source_size[MAX_AXES];
    int input_size[MAX_AXES];
} movement_args;

#endif
