/* Describes a convolution to its planners: its windows, its operands as images, and its product. */
#ifndef WEFT_OPS_GEMM_CONV_PRODUCT_H
#define WEFT_OPS_GEMM_CONV_PRODUCT_H

#include "ops/gemm/product.h"

/* The values of `side`: the spatial axes, of which only a 3-D convolution has the first. */
enum { WEFT_CONV_Z, WEFT_CONV_Y, WEFT_CONV_X, WEFT_CONV_SIDES };

static inline int weft_conv_first_side(const weft_call *call) {
    return WEFT_CONV_SIDES - weft_op_spatial_axes(call->op);
}

/* The sizes of a convolution along one side, in 64 bits, so that shape inference can check it. */
typedef struct {
    int64_t size;         /* of the input */
    int64_t taps, extent; /* the window's size without and with its dilation */
    int64_t stride, dilation;
    int64_t before, after; /* the padding */
    int64_t extra;         /* a transposed convolution's output_padding */
} weft_conv_axis;

weft_conv_axis weft_conv_axis_of(const weft_call *call, int side);

/* The problem with N, C and the spatial axes in every view. The bias and the fourth input are
 * broadcast over the output. The next two functions take such a problem. */
weft_problem weft_conv_as_images(const weft_problem *problem);
/* A side that the convolution lacks has one position and one tap. */
conv_axis_args weft_conv_axis_args(const weft_problem *images, int side);
/* The channels in each group of x or of the output. */
int weft_conv_per_group(const weft_problem *images, int operand);

/* The `product` of a convolution's row. Returns false if the fast variants can't address it. */
bool weft_conv_as_product(const weft_problem *problem, weft_product *product);

#endif
