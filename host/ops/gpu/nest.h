/* What the GPU variants that run a loop nest share: `vector`, `transpose` and `tree`. The kernels'
 * side is cl_kernels/gpu/lane_coordinates.cl. */
#ifndef WEFT_OPS_GPU_NEST_H
#define WEFT_OPS_GPU_NEST_H

#include "cl_kernels/gpu/nest_args.h"
#include "layouts/iteration_order.h"
#include "ops/core/problem.h"

/* A nest, and how a kernel goes through it. cl_kernels/gpu/nest_args.h names each variant's
 * orders. */
typedef struct {
    weft_nest nest;
    weft_iteration_order orders[MAX_ORDERS];
    weft_lanes accesses[MAX_OPERANDS]; /* how each operand lies along a vector's lanes */
    int lanes[MAX_ORDERS]; /* in a vector of each order; 0 if the order has no vectors */
} weft_gpu_nest;

/* Whether the profile is a GPU's, and no input is empty. */
bool weft_problem_suits_gpu_nests(const weft_problem *problem);
/* The same, for the variants that read no elements of 64 bits. */
bool weft_problem_suits_gpu_vectors(const weft_problem *problem);
/* Whether the operand is a large share of the problem's memory traffic: it has more than a quarter
 * as many elements as the largest. A smaller operand is assumed to stay in the cache. */
bool weft_problem_is_large_operand(const weft_problem *problem, int operand);
/* The most lanes that a vector of this operand can have. */
int weft_gpu_lanes(const weft_problem *problem, int operand);
/* Applies weft_nest_unblock() to the operands for which that pays. */
void weft_gpu_unblock(const weft_problem *problem, weft_nest *nest);
/* Like weft_order_lanes(), but gives APART for a run that the operand's memory cannot move as one
 * vector: in a misaligned buffer, or in an image unless the run is one texel. */
weft_lanes weft_gpu_access(const weft_problem *problem, const weft_nest *nest,
                           const weft_iteration_order *order, int operand, int lanes);
/* Fills in `args` and adds the options of lane_coordinates.cl. Fails if the nest is too large for
 * nest_args, or would write only a part of a texel. */
bool weft_gpu_nest_args(const weft_problem *problem, const weft_gpu_nest *gpu_nest, nest_args *args,
                        weft_launch *launch);

/* The `vector` and `transpose` variants of the elementwise ops and of copies. They are in
 * vector.c. */
bool weft_gpu_plan_vector(const weft_problem *problem, const weft_nest *nest, weft_launch *launch);
bool weft_gpu_plan_transpose(const weft_problem *problem, const weft_nest *nest,
                             weft_launch *launch);

#endif
