/* Plans the `general` variants, which take every problem: cl_kernels/gemm/general_conv.cl and
 * cl_kernels/gemm/general_matmul.cl. */
#include "ops/core/general.h"
#include "ops/gemm/conv_product.h"
#include "ops/gemm/matmul_product.h"
#include "ops/gemm/variants.h"

bool weft_gemm_plan_general_conv(const weft_problem *problem, weft_launch *launch) {
    weft_problem images = weft_conv_as_images(problem);
    conv_args args = {weft_general_launch(&images, "gemm/general_conv", 1, launch),
                      weft_conv_per_group(&images, OPERAND_X),
                      weft_conv_per_group(&images, OPERAND_OUTPUT),
                      weft_conv_axis_args(&images, WEFT_CONV_Z),
                      weft_conv_axis_args(&images, WEFT_CONV_Y),
                      weft_conv_axis_args(&images, WEFT_CONV_X),
                      problem->scatter};
    weft_text_add(&launch->options, " -DREDUCE_sum -DTRANSPOSED=%d -DIS_3D=%d",
                  problem->call->op->is_transposed, problem->call->op->is_3d);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

bool weft_gemm_plan_general_matmul(const weft_problem *problem, weft_launch *launch) {
    weft_problem matrices = weft_matmul_as_matrices(problem);
    const weft_view *b = &matrices.views[OPERAND_WEIGHTS];
    int row = b->shape.rank - 2, column = row + 1;
    /* Whether b is closer together along K than along N, so that work-items gain by sharing a
     * sum. */
    bool are_terms_adjacent = b->shape.size[column] == 1 || b->stride[row] <= b->stride[column];
    int items_per_output = weft_general_items_per_output(
        &matrices, weft_matmul_depth(problem->call), are_terms_adjacent);
    matmul_args args = {
        weft_general_launch(&matrices, "gemm/general_matmul", items_per_output, launch),
        (int)weft_matmul_depth(problem->call)};
    weft_text_add(&launch->options, " -DREDUCE_sum");
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
