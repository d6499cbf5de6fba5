/* A convolution or a matrix product as a batch of grouped convolutions, which is what all the fast
 * variants plan from. cl_kernels/gemm/args.h explains how that maps to a GEMM's M, N and K. An op's
 * row names the function that makes its weft_product (conv_product.h, matmul_product.h). */
#ifndef WEFT_OPS_GEMM_PRODUCT_H
#define WEFT_OPS_GEMM_PRODUCT_H

#include "cl_kernels/gemm/args.h"
#include "layouts/tiling.h"
#include "ops/core/problem.h"
#include "ops/core/requantizing.h"

struct weft_product {
    /* All the views have the same rank, and the bias's is broadcast over the output. */
    weft_problem problem;
    product_args args;
    bool is_transposed;
    bool is_3d;              /* it has a z axis. Otherwise `args.z` has one position and one tap */
    int channel_axis;        /* of those views: along K in x, and along N in the output */
    int weights_column_axis; /* along N in the weights */
};

/* The members that the rows of the dynamic products share. `factors` names the first two inputs. */
#define WEFT_DYNAMIC_PRODUCT(factors)                                                              \
    .input_names = factors " bias scales range", .fewest_inputs = 5, .most_inputs = 5,             \
    .positive_inputs = 1 << 3, .arithmetic = WEFT_MULTIPLIES_DYNAMICALLY,                          \
    .family = WEFT_FAMILY_GEMM

/* How many operands have operand_args: all but a quantized product's fifth input. */
static inline int weft_product_operands(const weft_problem *problem) {
    int operands = weft_problem_operands(problem);
    return operands < PRODUCT_OPERANDS ? operands : PRODUCT_OPERANDS;
}

/* For an op's `infer`: refuses a bias or scales without exactly one value for each output
 * channel, and a table or a range of the wrong size. */
weft_status weft_check_bias(const weft_call *call, int64_t outputs);
/* A spatial axis of that size, along which each output reads just the input at its own position. */
conv_axis_args weft_pointwise_axis(int size);
/* One axis of a view, as kernel arguments. */
axis_args weft_axis_args(const weft_view *view, int axis);
/* The last step in making a product: fills in each operand's offset, end and zero point, and the
 * output's padding lanes. */
void weft_product_place_operands(weft_product *product);

/* Adds the options of cl_kernels/gemm/subproblems.cl that all devices share. */
void weft_product_add_axis_options(const weft_product *product, bool is_transposed,
                                   weft_text *options);
/* Whether a tap may lie outside the input. */
bool weft_product_is_padded(const weft_product *product);
/* Merges the groups of a depthwise convolution into one subproblem, whose N is all the channels. */
void weft_product_merge_groups(product_args *args);
/* Makes the output's lines as long as the operands allow, for kernels that work along a line. */
void weft_product_lengthen_lines(weft_product *product);
/* The arguments of a kernel that packs the weights. They also identify the packed copy, so they
 * leave out everything about the input: one copy serves images of all sizes. */
product_args weft_product_weights_alone(const weft_product *product);
int64_t weft_product_subproblems(const product_args *args);
/* M and K of the largest subproblem. */
int64_t weft_product_rows(const product_args *args);
int64_t weft_product_depth(const product_args *args);
/* Whether N, or the channels that K runs over, may be another number in the next run. */
bool weft_product_has_open_columns(const weft_product *product);
bool weft_product_has_open_channels(const weft_product *product);
/* The product on a single picture of the typical size, if its input has open sizes. Whatever
 * decides how the weights are packed must go by this, so that one packed copy serves all sizes. */
product_args weft_product_on_typical_picture(const weft_product *product);
/* The bytes of all the operands together, by which packed weights and scratch memory are
 * limited. */
int64_t weft_product_bytes(const weft_problem *problem);

#endif
