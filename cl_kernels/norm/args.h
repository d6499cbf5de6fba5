/* The plan of the normalize family. Like common/args.h, this is both C and OpenCL C.
 *
 * A set is the elements that share their statistics: a box that has the sizes of `terms`, and of
 * which whole ones tile the tensor. */
#ifndef WEFT_CL_KERNELS_NORM_ARGS_H
#define WEFT_CL_KERNELS_NORM_ARGS_H

#include "cl_kernels/common/args.h"

/* The `rows` variant. The last axis is the lanes, and the one before it the innermost loop. A
 * bundle is one set, or the few that a vector's lanes have room for. */
typedef struct {
    int extent, row_group_length,
        lane_axis_size; /* along the lanes: of a set, a bundle, the tensor */
    int loop_length;
    int row_groups_per_item;
    int end[MAX_OPERANDS]; /* of each operand's view */
} norm_rows_args;

typedef struct {
    general_args general; /* its walk is over the sets, or the bundles */
    order_args terms;     /* over one of them, but for the axes that a variant loops over itself */
    int step[MAX_AXES];   /* from one of them to the next */
    int last_channel, padding_lanes; /* of the output's blocked axis */
    norm_rows_args rows;
} norm_args;

typedef struct {
    general_args general;
    divisor_args set_size[MAX_AXES];
    int sets[MAX_AXES]; /* along each axis */
} norm_texels_args;

enum { STATISTICS_BYTES = 12 }; /* of a set, between the two stages */

#endif
