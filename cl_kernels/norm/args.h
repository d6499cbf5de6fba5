/* The arguments of the norm family's `general`, `rows` and `tile` variants. Those of `tree` are in
 * gpu/nest_args.h. This file is both C and OpenCL C.
 *
 * A normalization group is the elements that share their statistics. It is a range of indices along
 * each axis, and whole groups cover the tensor in a grid. */
#ifndef WEFT_CL_KERNELS_NORM_ARGS_H
#define WEFT_CL_KERNELS_NORM_ARGS_H

#include "cl_kernels/common/args.h"

/* The `rows` variant. Its vectors run along the last axis, the lane axis, and it loops directly
 * over the axis before that, the loop axis. A row group is one normalization group, or as many
 * whole ones as fit side by side in a vector. */
typedef struct {
    /* The sizes of a normalization group, a row group and the tensor along the lane axis. */
    int group_length, row_group_length, lane_axis_size;
    int loop_length; /* a normalization group's size along the loop axis */
    int row_groups_per_item;
    int end[MAX_OPERANDS]; /* one past the last address of each operand's view */
} norm_rows_args;

/* The `general` and `rows` variants. A cell of the grid is a normalization group in `general`, and
 * a row group in `rows`. */
typedef struct {
    general_args general; /* its order numbers the cells */
    order_args terms;     /* numbers a cell's elements; in `rows`, without the last two axes */
    int step[MAX_AXES];   /* a cell's size along each axis */
    int last_channel, padding_lanes; /* of the output's blocked axis */
    norm_rows_args rows;
} norm_args;

/* cpu_lines.cl. A line is a normalization group whose elements are neighbours in every operand. */
typedef struct {
    numbers_args numbers;
    int lines, length;
    int lines_per_item;
    int offset[MAX_OPERANDS], stride[MAX_OPERANDS]; /* of the first line, and from line to line */
} norm_lines_args;

/* The `tile` variant, which has room for NORM_TILE_CHANNELS. Its order numbers the tiles. */
enum { NORM_TILE_CHANNELS = 1024 };
typedef struct {
    general_args general;
    int channels, pixels; /* the sizes of the last axis, and of the one before */
    int tiles_per_item;
} norm_tile_args;

/* general_texels.cl. The arrays give a normalization group's size, and the number of groups, along
 * each axis. */
typedef struct {
    general_args general;
    divisor_args norm_group_size[MAX_AXES];
    int norm_group_count[MAX_AXES];
} norm_texels_args;

enum { STATISTICS_BYTES = 12 }; /* sizeof(statistics), in norm/statistics.cl */

#endif
