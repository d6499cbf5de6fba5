/* The arguments of the random family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_RANDOM_ARGS_H
#define WEFT_CL_KERNELS_RANDOM_ARGS_H

#include "cl_kernels/common/args.h"

/* A number is offset + scale * z, where z has the op's standard distribution. */
typedef struct {
    unsigned int draw; /* first, where a graph changes it from run to run */
    unsigned int seed;
    float offset, scale;
} generator_args;

typedef struct {
    generator_args generator;
    general_args general;
    unsigned int strides[MAX_AXES]; /* the row-major ones of the output's shape */
} random_args;

typedef struct {
    generator_args generator;
    numbers_args numbers;
    int offset, count; /* of the output, which is dense and row-major */
    int per_item;      /* the elements that one work-item makes, a multiple of 16 */
} random_rows_args;

#endif
