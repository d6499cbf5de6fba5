/* What the norm family's planners share: how the normalization groups tile the operands. */
#ifndef WEFT_OPS_NORM_GROUPS_H
#define WEFT_OPS_NORM_GROUPS_H

#include "cl_kernels/norm/args.h"
#include "ops/core/problem.h"

/* A problem with the shape of its normalization groups. Its axes may be reordered and merged, since
 * no kernel needs to know which axis is which. */
typedef struct {
    weft_problem problem;
    weft_view norm_group; /* only its shape is used; it is a view so that it can be permuted */
    int rank;             /* of every view, and the kernel's RANK */
} weft_grouped_problem;

/* Sorts the axes as they lie in the input's memory, the innermost last, and merges the neighbours
 * that every operand and the groups allow. */
weft_grouped_problem weft_norm_simplify(const weft_problem *problem, const weft_shape *norm_group);
/* Where that has merged several groups into the last axis, moves them back to the axis before, if
 * that has size 1. */
void weft_norm_part_groups(weft_grouped_problem *grouped);
/* Makes axis `from` axis `to`. The other axes keep their order. */
void weft_norm_move_axis(weft_grouped_problem *grouped, int from, int to);

/* How many boxes of the shape `box` it takes to cover the output, along each axis. */
weft_shape weft_norm_grid(const weft_grouped_problem *grouped, const weft_shape *box);
/* The kernel arguments that number the indices of a shape in row-major order. */
order_args weft_norm_order_over(const weft_shape *shape);
/* Adds the options that choose the arithmetic in cl_kernels/norm/statistics.cl. */
void weft_norm_add_options(const weft_problem *problem, weft_launch *launch);
/* Fills in the arguments that `general` and `rows` set alike, and adds the arithmetic's options.
 * `box` is the shape of a normalization group, or of a row group. The caller has already set
 * `general.numbers` and the two orders. */
void weft_norm_fill_args(const weft_grouped_problem *grouped, const weft_shape *box,
                         norm_args *args, weft_launch *launch);

#endif
