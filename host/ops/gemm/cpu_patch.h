/* The planning that the `depthwise` and `winograd` variants share. Both read the input in patches
 * (cl_kernels/gemm/cpu_patch.cl). See lattice_args in cl_kernels/gemm/args.h for lattices and
 * strips. */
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
static inline int weft_lattice_spacing(const sweep_args *sweep) {
    return sweep->stride == 1 && sweep->taps > 1 ? sweep->dilation : 1;
}

/* The number of outputs in the longest lattice. */
static inline int weft_lattice_length(const sweep_args *sweep) {
    return (int)weft_divide_up(sweep->output_size, weft_lattice_spacing(sweep));
}

static inline lattice_args weft_lattice_in_strips(const sweep_args *sweep, int64_t strip) {
    return (lattice_args){weft_lattice_spacing(sweep), (int)strip,
                          (int)weft_divide_up(weft_lattice_length(sweep), strip)};
}

/* The number of patches: one for each image, strip of y and strip of x. */
static inline int64_t weft_patch_count(const patch_args *args) {
    return weft_multiply((int64_t)args->product.images * args->y.spacing * args->y.strips,
                         (int64_t)args->x.spacing * args->x.strips);
}

#endif
