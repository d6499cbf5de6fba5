/* Plans the `general` variant of fused_linear and block_linear, cl_kernels/gemm/linear/general.cl.
 */
#include "ops/core/general.h"
#include "cl_kernels/gemm/linear/args.h"
#include "ops/core/blocks/format.h"
#include "ops/gemm/linear/product.h"
#include "ops/gemm/matmul_product.h"

bool weft_linear_plan_general(const weft_problem *problem, weft_launch *launch) {
    const weft_call *call = problem->call;
    weft_problem broadcast = weft_linear_broadcast(problem);
    linear_args args = {weft_general_launch(&broadcast, "gemm/linear/general", 1, launch),
                        (int)weft_matmul_depth(call),
                        (int)weft_shape_size_from_end(&call->output.shape, 1)};
    weft_text_add(&launch->options, " -DREDUCE_sum");
    weft_add_block_options(call, &launch->options);
    weft_linear_add_fusions(call, &args.general.numbers, &launch->options);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
