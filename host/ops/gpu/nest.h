/* What the GPU variants that run a nest share: see cl_kernels/gpu/lane_coordinates.cl. */
#ifndef WEFT_OPS_GPU_NEST_H
#define WEFT_OPS_GPU_NEST_H

#include "cl_kernels/gpu/nest_args.h"
#include "layouts/iteration_order.h"
#include "ops/core/problem.h"

typedef struct {
    weft_nest nest;
    weft_iteration_order orders[MAX_ORDERS];
    weft_lanes accesses[MAX_OPERANDS];
    int lanes[MAX_ORDERS]; /* of each walk's packs; 0 if it has none */
} weft_gpu_nest;

/* Whether it has elements, and inputs that fit a word. */
bool weft_problem_suits_gpu_vectors(const weft_problem *problem);
/* Whether the operand is a large share of the job's traffic. A small one stays in the cache. */
bool weft_problem_streams(const weft_problem *problem, int operand);
/* The most lanes that a pack of this operand can have. */
int weft_gpu_lanes(const weft_problem *problem, int operand);
/* Makes the addresses linear where that pays. */
void weft_gpu_unblock(const weft_problem *problem, weft_nest *nest);
/* weft_order_lanes(), but for what the operand's memory rules out. */
weft_lanes weft_gpu_access(const weft_problem *problem, const weft_nest *nest,
                           const weft_iteration_order *order, int operand, int lanes);
/* Fills in the plan and adds the options. Fails if the nest is too large for a plan, or would write
 * a part of a texel. */
bool weft_gpu_nest_args(const weft_problem *problem, const weft_gpu_nest *gpu_nest, nest_args *args,
                        weft_launch *launch);

/* The `vector` and `transpose` variants of maps and movement. */
bool weft_gpu_plan_vector(const weft_problem *problem, const weft_nest *nest, weft_launch *launch);
bool weft_gpu_plan_transpose(const weft_problem *problem, const weft_nest *nest,
                             weft_launch *launch);

#endif
