/* The arguments of the rotary family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_ROTARY_ARGS_H
#define WEFT_CL_KERNELS_ROTARY_ARGS_H

#include "cl_kernels/common/args.h"

enum { ROTARY_OUTPUT, ROTARY_X, ROTARY_COS, ROTARY_SIN, ROTARY_POSITIONS }; /* the operands */

/* A row is the elements along the last axis: one head of one token. Every view is broadcast over
 * x's rows, except that tables which are looked up keep their own two axes as the last. */
typedef struct {
    general_args general; /* its order numbers what the work-items take */
    int width;            /* how many of a row's first elements are rotated */
    int row_length;
    int table_rows; /* of tables that are looked up */
    /* For the `rows` variant. `end` is one past the last address of each operand's view. */
    int rows_per_item;
    int end[MAX_OPERANDS];
} rotary_args;

#endif
