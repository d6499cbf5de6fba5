/* What the planner of the GPU products knows of a problem, and its packing of the weights. */
#ifndef WEFT_OPS_GEMM_GPU_PACKING_H
#define WEFT_OPS_GEMM_GPU_PACKING_H

#include "ops/gemm/gpu_tiling.h"
#include "ops/gemm/product.h"

/* What has been worked out so far for one problem. */
typedef struct {
    weft_product product;
    weft_gpu_product gemm;
    weft_gpu_product typical; /* the same, unless it has open sizes */
    weft_gpu_tiling tiling;
    terms_args terms;
} weft_gpu_planner;

static inline bool weft_gpu_is_depthwise(const weft_gpu_planner *planner) {
    return planner->gemm.kernel == WEFT_SLICES;
}

/* Whether the kernel uses dot products of bytes (cl_kernels/gemm/quantized/gpu_dot.cl). */
static inline bool weft_gpu_sums_bytes(const weft_gpu_planner *planner) {
    return planner->product.problem.call->sums_integers && !weft_gpu_is_depthwise(planner);
}

/* Whether the packer also adds up each column of those bytes. That is one long loop for a few
 * work-items, so it is worth it only once. A wide sum's splits must each fit 32 bits, and so each
 * take off their own share of the zero point. */
static inline bool weft_gpu_packs_totals(const weft_gpu_planner *planner) {
    return weft_gpu_sums_bytes(planner) && planner->product.problem.are_weights_constant &&
           !planner->gemm.has_wide_sums;
}

bool weft_gpu_multiplies_halves(const weft_gpu_planner *planner);
/* Whether the weights are packed in blocks of four terms, once launch->packed is set. */
bool weft_gpu_packs_in_blocks(const weft_gpu_planner *planner, const weft_launch *launch);

/* Plans the kernel that packs the weights, into an image if the profile wants one and they fit. It
 * leaves launch->packed at 0 bytes if they are better read as they are. */
void weft_gpu_pack_if_it_pays(const weft_problem *problem, const weft_gpu_planner *planner,
                              weft_launch *launch);
/* Adds the options of cl_kernels/gemm/gpu_terms.cl that a packing kernel shares with the main
 * one. */
void weft_gpu_add_term_options(const weft_gpu_planner *planner, bool is_transposed,
                               weft_text *options);
/* Adds a packing kernel's other options, once launch->packed is set. */
void weft_gpu_add_packing_options(const weft_problem *problem, weft_launch *launch);
/* Adds -DKIND_packed, if the launch has packed weights. */
void weft_gpu_add_packed_kind(const weft_launch *launch, weft_text *options);

#endif
