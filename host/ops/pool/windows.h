/* A pool's windows, read from the call's arguments, for the shape rule and the planners. */
#ifndef WEFT_OPS_POOL_WINDOWS_H
#define WEFT_OPS_POOL_WINDOWS_H

#include "ops/core/problem.h"

/* The pooled axes, which are the input's last. Each is called a side. Only a 3-D pool has the
 * first. */
enum { PLANES, ROWS, COLUMNS, SIDES };

static inline int weft_pool_first_side(const weft_call *call) {
    return SIDES - weft_op_spatial_axes(call->op);
}

/* The arguments of a sliding window along one side. */
typedef struct {
    int64_t size; /* of the input */
    int64_t kernel, stride, dilation;
    int64_t before, after; /* the padding */
} weft_pool_side;

/* Whether the call gives the output's size, and the windows follow from that. */
bool weft_pool_is_adaptive(const weft_call *call);
weft_pool_side weft_pool_side_of(const weft_call *call, int side);

/* Fills in the kernel arguments of all sides, adds the options that
 * cl_kernels/common/pool_window.cl and reducers.cl read, and adds the windows' work to the launch's
 * count of operations. A 2-D pool has one plane, with a window of one tap. */
void weft_pool_windows(const weft_problem *problem, window_args *planes, window_args *rows,
                       window_args *columns, weft_launch *launch);

/* The most taps that a window has along the side. */
int64_t weft_pool_longest_window(const window_args *axis);

/* If the pool has one window, which is the whole plane or volume, it is a reduction, and this
 * returns the bits of the reduced axes. Otherwise it returns 0. */
unsigned weft_pool_reduced_axes(const weft_call *call);

#endif
