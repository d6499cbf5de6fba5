/* The arguments of gpu/sort.cl, which defines the terms. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_GPU_SORT_ARGS_H
#define WEFT_CL_KERNELS_GPU_SORT_ARGS_H

#include "cl_kernels/common/args.h"

/* A pass merges 2^MERGE_SHIFT runs into one. */
enum { MERGE_SHIFT = 2 };

typedef struct {
    unsigned int rows, length;
    unsigned int wanted;        /* how many of a row's first entries are to be found */
    unsigned int wanted_slots;  /* that number, rounded up to a power of two */
    unsigned int segment_shift; /* log2 of a segment's slots */
    unsigned int tiles, slots;  /* the work-groups of pass 0, and the slots that each uses */
    divisor_args segments;      /* in a row */
    divisor_args row_room;      /* the entries that a row has in each half of the memory */
} sort_args;

#endif
