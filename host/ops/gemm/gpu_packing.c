/* Decides whether a GPU product's weights are packed, and plans the kernel that packs them:
 * cl_kernels/gemm/gpu_pack_weights.cl, or quantized/gpu_pack_weights.cl for dot products of bytes.
 * That kernel's operand 0 is the packed copy. */
#include "ops/gemm/gpu_packing.h"

#include "base/integers.h"
#include "base/type.h"

/* The depthwise kernel never moves its sums to floats, so its window must be short enough. */
bool weft_gpu_multiplies_halves(const weft_gpu_planner *planner) {
    const weft_problem *problem = &planner->product.problem;
    return problem->multiplies_halves && weft_call_has_half_terms(problem->call) &&
           (!weft_gpu_is_depthwise(planner) || planner->terms.vec4s <= LONGEST_RUN_OF_HALVES);
}

bool weft_gpu_packs_in_blocks(const weft_gpu_planner *planner, const weft_launch *launch) {
    return planner->gemm.kernel == WEFT_REGISTERS && weft_gpu_multiplies_halves(planner) &&
           launch->packed.bytes && !launch->packed.sides.width;
}

void weft_gpu_add_term_options(const weft_gpu_planner *planner, bool is_transposed,
                               weft_text *options) {
    int batch_axes = 0;
    while (batch_axes < MAX_BATCH_AXES && planner->product.args.batch_size[batch_axes] > 0)
        batch_axes++;
    weft_product_add_axis_options(&planner->product, is_transposed, options);
    weft_text_add(options, " -DBATCH_AXES=%d", batch_axes);
}

/* Whether to pack the weights into a copy of that many elements. Dot products of bytes always need
 * packed weights. Otherwise the copy must be at most twice the size of all the operands, and
 * weights that change are packed only if their columns are not contiguous and M is large. */
static bool packing_pays(const weft_problem *problem, const weft_gpu_planner *planner,
                         int64_t elements) {
    const int64_t many_rows = 64;
    const weft_view *weights = &planner->product.problem.views[OPERAND_WEIGHTS];
    int axis = planner->product.weights_column_axis;
    /* A work-group of `shared` fetches each weight once, so it can afford to do so by elements. */
    bool are_columns_contiguous = planner->gemm.kernel == WEFT_SHARED
                                      ? weft_view_innermost_axis(weights) == axis
                                      : weft_view_lies_in_runs(weights, axis, VEC4) &&
                                            weft_problem_keeps_runs(problem, OPERAND_WEIGHTS, VEC4);
    if (elements > WEFT_MAX_ELEMENTS - (1 << 16))
        return false;
    return weft_gpu_sums_bytes(planner) ||
           (elements * weft_problem_element_bytes(problem, OPERAND_WEIGHTS) <=
                2 * weft_product_bytes(problem) &&
            (problem->are_weights_constant ||
             (!are_columns_contiguous && planner->typical.rows >= many_rows)));
}

void weft_gpu_add_packing_options(const weft_problem *problem, weft_launch *launch) {
    const weft_type_info *type = weft_type_of(weft_problem_operand(problem, OPERAND_WEIGHTS)->type);
    bool is_image = launch->packed.sides.width > 0;
    weft_launch *pack_kernel = launch->pack_kernel;
    bool reads_image = weft_problem_is_image(problem, OPERAND_WEIGHTS);
    weft_text_add(
        &pack_kernel->options,
        " -DDOMAIN_FLOATING -DINPUT_COUNT=2 -DTHEN=op_copy -DTYPES=type_%s,type_%s,type_%s "
        "-DKIND_0=%s -DKIND_2=%s%s -DRUNS=0 -DIN_HALVES=0",
        type->name, type->name, type->name, is_image ? "image" : "buffer",
        reads_image ? "image" : "buffer", is_image || reads_image ? " -DHAS_IMAGES" : "");
}

void weft_gpu_pack_if_it_pays(const weft_problem *problem, const weft_gpu_planner *planner,
                              weft_launch *launch) {
    int64_t height = weft_multiply(planner->gemm.subproblems, planner->terms.packed_terms),
            items = weft_multiply(height, planner->terms.column_vec4s);
    if (!packing_pays(problem, planner, weft_multiply(items, VEC4)))
        return;
    const weft_type_info *type = weft_type_of(weft_problem_operand(problem, OPERAND_WEIGHTS)->type);
    launch->packed.bytes = (size_t)(items * VEC4 * type->bytes);
    if (problem->profile->packs_into_images && type->is_float)
        launch->packed.sides =
            weft_sides_within(planner->terms.column_vec4s, height, problem->device->image_side);
    weft_launch *pack_kernel = launch->pack_kernel;
    weft_gpu_add_packing_options(problem, launch);
    /* With one group, ordinary weights are packed like those of a transposed convolution of one
     * phase. That takes a few more instructions, but constant weights then share a program. */
    weft_gpu_add_term_options(planner,
                              planner->product.is_transposed || (problem->are_weights_constant &&
                                                                 planner->product.args.groups == 1),
                              &pack_kernel->options);
    /* A work-item that packs bytes takes four terms. */
    items /= weft_gpu_sums_bytes(planner) ? VEC4 : 1;
    gpu_product_args args = {weft_product_weights_alone(&planner->product), planner->terms,
                             .rows = (int)items};
    args.terms.is_in_blocks = weft_gpu_packs_in_blocks(planner, launch);
    weft_launch_set(pack_kernel,
                    weft_gpu_sums_bytes(planner) ? "gemm/quantized/gpu_pack_weights"
                                                 : "gemm/gpu_pack_weights",
                    items, weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(pack_kernel, args);
}

void weft_gpu_add_packed_kind(const weft_launch *launch, weft_text *options) {
    if (launch->packed.bytes)
        weft_text_add(options, " -DKIND_packed=%s",
                      launch->packed.sides.width ? "image -DHAS_IMAGES" : "buffer");
}
