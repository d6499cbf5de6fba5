/* The arguments of gather_nd's and the scatters' kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_INDEX_TUPLE_ARGS_H
#define WEFT_CL_KERNELS_INDEX_TUPLE_ARGS_H

#include "cl_kernels/gpu/sort_args.h"

/* A tuple is an index into each of `length` axes. Here those count from 0. */
typedef struct {
    int length, from_end;
    int entry_stride, entry_shift; /* of the indices' last axis, and log2 of its block */
    int size[MAX_AXES];
    view_args axes; /* gives the offset that a tuple stands for */
} tuple_args;

typedef struct {
    general_args general;
    tuple_args tuple;
} gather_nd_args;

typedef struct {
    numbers_args numbers;
    tuple_args tuple;
    shape_args shape; /* of the indices, with 1 on the last axis, so that it numbers the tuples */
    view_args indices;
    view_args batches; /* x's batch axes, lined up with the indices' */
    int output_offset;
    int count, share; /* the tuples, and how many of them a work-item takes */
    int width;        /* the elements that a tuple picks */
} cpu_gather_nd_args;

/* A scatter has a tuple and an update for each number below `count`. A target is a slice of the
 * output that one update covers, and the targets are numbered in row-major order. */
typedef struct {
    tuple_args tuple; /* its offsets count targets */
    shape_args shape; /* of the indices, with 1 on the axis that a tuple lies along */
    view_args indices;
    /* What a step along each axis of the indices adds to the target, in scatter_elements. */
    int own_step[MAX_AXES];
    unsigned int count;
} targets_args;

typedef struct {
    int pass;
    targets_args targets;
    unsigned int target_count;
    sort_args sort;
} scatter_lists_args;

/* The view of a scatter's updates has only the axes of `targets.shape`. The next view has the
 * updates' other axes, lined up with the output's. */
enum { SLICE_VIEW = 4 };

typedef struct {
    general_args general;
    targets_args targets;
    int target_step[MAX_AXES]; /* what a step along each axis of the output adds to the target */
    unsigned int first_entry;  /* of the sorted ones in the scratch memory */
} general_scatter_args;

typedef struct {
    numbers_args numbers;
    targets_args targets;
    int output_offset, x_offset, updates_offset;
    int count, share; /* the output's elements, and how many of them a work-item takes */
    int width;        /* the elements of a target */
} cpu_scatter_args;

#endif
