/* The planning that the `depthwise` and `winograd` variants share. Both read the input in patches
 * (cl_kernels/gemm/cpu_patch.cl). A lattice is every `spacing`-th position of an axis, on which a
 * dilated convolution is dense, and a strip is some consecutive outputs of a lattice
 * (cl_kernels/gemm/args.h). */
#ifndef WEFT_OPS_GEMM_CPU_PATCH_H
#define WEFT_OPS_GEMM_CPU_PATCH_H

#include "base/integers.h"
#include "ops/gemm/cpu.h"

/* Makes the problem's product. Returns false unless it suits a CPU, is not transposed, and has
 * padding lanes in the output only after the channels. */
static inline bool weft_product_for_patches(const weft_problem *problem, weft_product *product) {
    return weft_product_for_cpu(problem, product) && !product->is_transposed &&
           (!product->args.padding_lanes || product->args.operands[OPERAND_OUTPUT].channel.shift);
}

/* Only a stride of 1 gets lattices, since a larger one would step from one lattice to another. */
static inline int weft_lattice_spacing(const conv_axis_args *axis) {
    return axis->stride == 1 && axis->taps > 1 ? axis->dilation : 1;
}

/* The number of outputs in the longest lattice. */
static inline int weft_lattice_length(const conv_axis_args *axis) {
    return (int)weft_divide_up(axis->output_size, weft_lattice_spacing(axis));
}

static inline lattice_args weft_lattice_in_strips(const conv_axis_args *axis, int64_t strip) {
    return (lattice_args){weft_lattice_spacing(axis), (int)strip,
                          (int)weft_divide_up(weft_lattice_length(axis), strip)};
}

/* The number of patches: one for each image, plane, strip of y and strip of x. */
static inline int64_t weft_patch_count(const patch_args *args) {
    return weft_multiply((int64_t)args->product.images * args->product.z.output_size *
                             args->y.spacing * args->y.strips,
                         (int64_t)args->x.spacing * args->x.strips);
}

#endif
