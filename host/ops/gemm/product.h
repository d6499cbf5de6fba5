/* Convolutions and matrix products in the one form that their fast variants plan from: a batch of
 * grouped convolutions, as in cl_kernels/gemm/args.h. */
#ifndef WEFT_OPS_GEMM_PRODUCT_H
#define WEFT_OPS_GEMM_PRODUCT_H

#include "cl_kernels/gemm/args.h"
#include "layouts/tiling.h"
#include "ops/core/problem.h"
#include "ops/core/requantizing.h"

struct weft_product {
    weft_problem
        problem; /* its views are of one rank, and the bias's is broadcast over the output */
    product_args args;
    bool is_transposed;
    int channel_axis, weights_column_axis; /* of those views */
};

/* The sums that a kernel keeps in registers: rows, by vectors of columns. */
typedef struct {
    int rows, vectors;
} weft_register_tile;

/* For an op's `infer`: refuses a bias or scales that have not one value for each output channel. */
weft_status weft_check_bias(const weft_call *call, int64_t outputs);
/* For an op's `product`. The first plans one axis, and the second finishes the plan. */
axis_args weft_axis_args(const weft_view *view, int axis);
void weft_product_place_operands(weft_product *product);

/* The job's product, if a variant for processors can take it. */
bool weft_product_for_vectors(const weft_problem *problem, weft_product *product);
/* Whether a tap may lie outside the input. */
bool weft_product_is_padded(const weft_product *product);
/* Makes the groups of a depthwise convolution the columns of one problem. */
void weft_product_fold_groups(product_args *args);
/* The plan of a packer. It names the copy, so it says nothing of the input: one copy serves images
 * of all sizes. */
product_args weft_product_weights_alone(const weft_product *product);
int64_t weft_product_subproblems(const product_args *args);
/* Of the largest problem: its rows, its vectors of columns, and the length of its sums. */
int64_t weft_product_rows(const product_args *args);
int64_t weft_product_vectors(const product_args *args);
int64_t weft_product_depth(const product_args *args);
/* The inputs' and the output's together, which scratch memory stays under. */
int64_t weft_product_bytes(const weft_problem *problem);

/* The tile that does so many rows and vectors soonest. */
weft_register_tile weft_register_tile_for(const weft_problem *problem, int64_t rows,
                                          int64_t vectors);

/* Adds the options that cl_kernels/gemm/cpu_terms.cl reads. Bit k of `as_vectors` says that the
 * kernel reads operand k as vectors of channels; it is not specialised for the others' layouts. */
void weft_product_add_options(weft_product *product, weft_register_tile tile, unsigned as_vectors,
                              weft_launch *launch);
/* Describes the kernel that packs the weights for the launch. */
void weft_product_set_pack_kernel(const weft_product *product, const char *kernel_name,
                                  int64_t items, int64_t bytes, weft_launch *launch);
/* The same for cl_kernels/gemm/cpu_pack_weights.cl, if the weights are constant and the copy is
 * small. */
void weft_product_pack_if_constant(const weft_product *product, weft_launch *launch);

/* The variants. */
bool weft_product_tile(const weft_problem *problem, weft_launch *launch);
bool weft_depthwise(const weft_problem *problem, weft_launch *launch);
bool weft_winograd(const weft_problem *problem, weft_launch *launch);
bool weft_gpu_plan_shared(const weft_problem *problem, weft_launch *launch);
bool weft_gpu_plan_registers(const weft_problem *problem, weft_launch *launch);
bool weft_gpu_plan_slices(const weft_problem *problem, weft_launch *launch);

#define WEFT_GPU_PRODUCT_VARIANTS                                                                  \
    {"shared", weft_gpu_plan_shared}, {                                                            \
        "registers", weft_gpu_plan_registers                                                       \
    }

#ifdef WEFT_HAS_CLBLAST
bool weft_clblast_plan(const weft_problem *problem, weft_launch *launch);
weft_status weft_clblast_call(weft_context *context, const weft_problem *problem,
                              weft_buffer *const *buffers);
#define WEFT_LIBRARY_VARIANTS {"clblast", weft_clblast_plan, weft_clblast_call},
#else
#define WEFT_LIBRARY_VARIANTS
#endif

#endif
