/* The kernel arguments of the GPU variants that run a loop nest (layouts/nest.h): `vector`,
 * `transpose` and `tree`. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_GPU_NEST_ARGS_H
#define WEFT_CL_KERNELS_GPU_NEST_ARGS_H

#include "cl_kernels/common/args.h"

enum { MAX_LOOPS = 12, MAX_ORDERS = 3 }; /* MAX_LOOPS counts the loops of all orders */
enum { GPU_VECTOR_BYTES = 16 }; /* the most that a GPU loads or stores with one instruction */

/* An affine index: start + the sum of each loop's index times its step. */
typedef struct {
    int start;
    /* For an address, one past the last. For a bounds check, the end of the range [0, limit) in
     * which it passes. For a CHANNEL index, the stride between blocks. */
    int limit;
    int step[MAX_LOOPS];
} affine_args;

/* A nest as up to three iteration orders, each a list of loops whose iterations are numbered as
 * positions. `loops`, and the steps of each affine index, list the loops of one order after those
 * of another, the fastest of each first. */
typedef struct {
    numbers_args numbers;
    unsigned int count[MAX_ORDERS - 1]; /* the positions in each order but the last */
    divisor_args loops[MAX_LOOPS];      /* each loop's size */
    affine_args affines[MAX_AFFINES];
    int block_shift[MAX_OPERANDS]; /* log2 of the block, for an operand with a CHANNEL index */
    unsigned int zero;             /* 0, unknown to the compiler: see elementwise/gpu_vector.cl */
} nest_args;

/* The iteration orders of `vector` and `transpose`: through a box in the output's order, through it
 * in a staged input's order, and over the boxes. A box is what one work-group transposes, and a
 * staged input is one that passes through local memory. For `vector` the whole nest is one box. */
enum { ORDER_WRITTEN, ORDER_READ, ORDER_BOXES };
/* The iteration orders of `tree`: over the results, and over the terms of one result. */
enum { ORDER_RESULTS, ORDER_TERMS };

/* The word of local memory that holds element `number` of a box. One word is left unused after
 * every 32 and another after every 1024, so that strides that are powers of two spread over all the
 * banks. */
#define PLACE_IN_BOX(number) ((number) + (number) / 32 + (number) / 1024)

/* The arguments of the `tree` variants: see gpu/tree.cl. */
typedef struct {
    nest_args nest;
    /* The number of outputs, each one result or a vector of them, rounded up to fill whole
     * work-groups. */
    divisor_args result_vectors;
    /* The work-items that share an output have numbers that differ only in these bits, which are
     * consecutive. */
    unsigned int sharing_bits;
    /* Split-K: the number of ranges that a result's terms are divided into, and the terms in each.
     * The final launch of a reduction reads no terms, and is known by a `split_terms` of 0. */
    unsigned int split_count, split_terms;
    /* For a pool whose windows differ: the windows, and the input's strides along their two
     * axes. */
    window_args rows, columns;
    int row_stride, column_stride;
} tree_args;

/* The bytes of scratch memory for each partial result that split-K leaves for the final kernel: in
 * a reduction, in one of i64, where an argmax keeps a position too, and in a norm. */
enum { PARTIAL_BYTES = 8, WIDE_PARTIAL_BYTES = 16, SUMMARY_BYTES = 16 };

#endif
