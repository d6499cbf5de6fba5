/* A pool's windows, read from the call's arguments, for the shape rule and the planners. */
#ifndef WEFT_OPS_POOL_WINDOWS_H
#define WEFT_OPS_POOL_WINDOWS_H

#include "ops/core/problem.h"

/* The two pooled axes, which are the input's last. Each is called a side. */
enum { ROWS, COLUMNS, SIDES };

/* The arguments of a sliding window along one side. */
typedef struct {
    int64_t size; /* of the input */
    int64_t kernel, stride, dilation;
    int64_t before, after; /* the padding */
} weft_pool_side;

/* Whether the call gives the output's size, and the windows follow from that. */
bool weft_pool_is_adaptive(const weft_call *call);
weft_pool_side weft_pool_side_of(const weft_call *call, int side);

/* Fills in the kernel arguments of both sides, adds the options that
 * cl_kernels/common/pool_window.cl and reducers.cl read, and adds the windows' work to the launch's
 * count of operations. */
void weft_pool_windows(const weft_problem *problem, window_args *rows, window_args *columns,
                       weft_launch *launch);

/* If the pool has one window, which is the whole plane, it is a reduction, and this returns the
 * bits of the two reduced axes. Otherwise it returns 0. */
unsigned weft_pool_reduced_axes(const weft_call *call);

#endif
