/* The two halves of planning a GPU product, for a variant that chooses its own tiling between
 * them. */
#ifndef WEFT_OPS_GEMM_GPU_H
#define WEFT_OPS_GEMM_GPU_H

#include "ops/gemm/gpu_packing.h"

/* Fills in all of the planner but its tiling. Returns false if the kernel can't take the
 * problem. */
bool weft_gpu_describe(const weft_problem *problem, weft_gpu_product_kernel kernel,
                       weft_gpu_planner *planner);
/* Plans the main kernel for the planner's tiling, with any packing and final kernels. */
bool weft_gpu_plan_tiled(const weft_problem *problem, weft_gpu_planner *planner,
                         weft_launch *launch);
/* The option RUNS of cl_kernels/gemm/gpu_terms.cl. */
int weft_gpu_runs_of(const weft_product *product, bool is_packed);

/* Whether x's lines run along the rows of its image, and all its other axes down the columns, so
 * that cl_kernels/gemm/gpu_lines.cl can find a texel's two coordinates apart. A permuted view may
 * lie otherwise. An axis of one element has the stride 1. */
bool weft_gpu_is_upright(const product_args *args);

#endif
