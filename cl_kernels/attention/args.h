/* The arguments of attention's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_ATTENTION_ARGS_H
#define WEFT_CL_KERNELS_ATTENTION_ARGS_H

#include "cl_kernels/common/args.h"

/* A partial result has a row's largest score and its total, and then its sums. */
enum { PARTIAL_LARGEST, PARTIAL_TOTAL, PARTIAL_SUMS };

/* A head group is one head of keys and values at one index of the batch, with the heads of queries
 * that share it. */
typedef struct {
    general_args general; /* the view of the lengths is lined up with the output's axes */
    shape_args groups;    /* the batch and the heads of keys, and then two axes of size 1 */
    divisor_args heads_per_group;
    int group_count;
    int queries, keys;      /* the positions of each */
    int depth, value_depth; /* the features of a query or a key, and of a value */
    /* The query at position p sees the keys from p + band_first up to p + band_end. Query i has the
     * position i, or if it is aligned to the last key, i + length - queries. */
    int band_first, band_end, is_aligned_to_last;
    float scale, softcap;
    float masked_result; /* of a query that sees no key */

    /* How the fast variants cut a head group's work into shares: see attention/shares.cl. */
    int rows, rows_per_share;
    divisor_args key_splits, column_blocks, row_blocks;
} attention_args;

#endif
