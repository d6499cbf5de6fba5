/* The planners of the gemm family's variants, for the rows in conv_ops.c and matmul_ops.c. Each
 * returns false to decline a problem. docs/products.md describes the variants. */
#ifndef WEFT_OPS_GEMM_VARIANTS_H
#define WEFT_OPS_GEMM_VARIANTS_H

#include "ops/core/problem.h"

/* In general.c. */
bool weft_gemm_plan_general_conv(const weft_problem *problem, weft_launch *launch);
bool weft_gemm_plan_general_matmul(const weft_problem *problem, weft_launch *launch);

/* For CPUs, in cpu_tile.c, cpu_depthwise.c and direct/cpu.c. */
bool weft_gemm_plan_tile(const weft_problem *problem, weft_launch *launch);
bool weft_gemm_plan_depthwise(const weft_problem *problem, weft_launch *launch);
bool weft_gemm_plan_direct(const weft_problem *problem, weft_launch *launch);

/* For CPUs and GPUs, in winograd/. */
bool weft_winograd_plan_cpu(const weft_problem *problem, weft_launch *launch);
bool weft_winograd_plan_gpu(const weft_problem *problem, weft_launch *launch);

/* For GPUs, in gpu.c. `slices` is the depthwise convolution. */
bool weft_gemm_plan_shared(const weft_problem *problem, weft_launch *launch);
bool weft_gemm_plan_registers(const weft_problem *problem, weft_launch *launch);
bool weft_gemm_plan_slices(const weft_problem *problem, weft_launch *launch);
/* In matrix/gpu.c. */
bool weft_gemm_plan_matrix(const weft_problem *problem, weft_launch *launch);

/* The GPU variants that take every product, as entries of a list of variants. */
#define WEFT_GPU_PRODUCT_VARIANTS                                                                  \
    {"shared", weft_gemm_plan_shared}, {                                                           \
        "registers", weft_gemm_plan_registers                                                      \
    }

/* In clblast.c. WEFT_LIBRARY_VARIANTS is its entry with a comma, or nothing. */
#ifdef WEFT_HAS_CLBLAST
bool weft_gemm_plan_clblast(const weft_problem *problem, weft_launch *launch);
weft_status weft_gemm_call_clblast(weft_context *context, const weft_problem *problem,
                                   weft_buffer *const *buffers);
#define WEFT_LIBRARY_VARIANTS {"clblast", weft_gemm_plan_clblast, weft_gemm_call_clblast},
#else
#define WEFT_LIBRARY_VARIANTS
#endif

#endif
