/* The plans of the GPU variants that run a nest (layouts/nest.h). Like common/args.h, this is both
 * C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_GPU_NEST_ARGS_H
#define WEFT_CL_KERNELS_GPU_NEST_ARGS_H

#include "cl_kernels/common/args.h"

enum { MAX_LOOPS = 12, MAX_ORDERS = 3 };
enum { GPU_VECTOR_BYTES = 16 }; /* the most that a GPU loads or stores with one instruction */

typedef struct {
    int start, limit;
    int step[MAX_LOOPS];
} affine_args;

/* The digits are those of one walk after another, each with its fastest first. */
typedef struct {
    numbers_args numbers;
    unsigned int count[MAX_ORDERS]; /* of each walk's places */
    divisor_args loops[MAX_LOOPS];
    affine_args affines[MAX_AFFINES];
    int block_shift[MAX_OPERANDS];
    unsigned int zero; /* which no compiler can know to be */
} nest_args;

/* The walks of `vector` and `transpose`: over a box as it is written and as it is read, and over
 * the boxes. For `vector` the whole nest is one box. */
enum { ORDER_WRITTEN, ORDER_READ, ORDER_BOXES };
/* And those of `tree`. */
enum { ORDER_RESULTS, ORDER_TERMS };

/* With a spare word for every 32 and every 1024, strides that are powers of two meet all banks. */
#define PLACE_IN_TILE(number) ((number) + (number) / 32 + (number) / 1024)

typedef struct {
    nest_args nest;
    divisor_args teams; /* of one part */
    unsigned int part_count, part_terms;
    window_args rows, columns; /* of a pool whose windows differ */
    int row_stride, column_stride;
} tree_args;

enum { PARTIAL_BYTES = 8, SUMMARY_BYTES = 16 }; /* of a part, between the two stages */

#endif
