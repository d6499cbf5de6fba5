/* The kernel arguments of convolutions and matrix products, which are together called products.
 * Like common/args.h, this file is both C and OpenCL C.
 *
 * A GEMM computes output[m, n] = bias[n] + the sum over k of x[m, k] * weights[k, n]. The fast
 * variants treat a convolution as an implicit GEMM: the matrix x[m, k] is never stored (there is no
 * im2col buffer), and each of its elements is read from the input where it lies.
 *
 *     size  in the code  index in a convolution
 *     M     rows         an output pixel: (image, y, x), with x fastest
 *     N     columns      an output channel of one group
 *     K     depth        a term: (tap i, tap j, input channel c of the group), with c fastest
 *
 *     x[m, k] = input[image, c, y * stride + i * dilation - padding,
 *                               x * stride + j * dilation - padding], or 0 outside the input
 *
 * A 3-D convolution has a z axis before y, in its pixels and in its taps. The pixels that have one
 * z are a plane.
 *
 * A matrix product is the same with one tap: its rows are the pixels, and K is the channels. Each
 * batch index, each group and each phase of a transposed convolution is a GEMM of its own, called a
 * subproblem (gemm/subproblems.cl). */
#ifndef WEFT_CL_KERNELS_GEMM_ARGS_H
#define WEFT_CL_KERNELS_GEMM_ARGS_H

#include "cl_kernels/common/args.h"

/* The operands' numbers. They are macros, since common/memory.cl pastes them into names. */
#define OPERAND_OUTPUT 0
#define OPERAND_X 1
#define OPERAND_WEIGHTS 2
#define OPERAND_BIAS 3
#define OPERAND_EXTRA 4 /* an input of the epilogue, or the scales of quantized weights */
#define OPERAND_FIFTH 5 /* see gemm/quantized/fifth_input.cl; it has no operand_args */
/* A sixth batch axis would not fit the bytes that a kernel's arguments may take. */
enum { PRODUCT_OPERANDS = 5, MAX_BATCH_AXES = 5 };

/* One spatial axis of a convolution. `padding` is the padding before the axis. A transposed
 * convolution splits into `phases` ordinary ones, each of which computes every stride-th output
 * from every `tap_step`-th tap. Both are 1 for other products. */
typedef struct {
    int input_size, output_size;
    int taps, stride, dilation, padding;
    int phases, tap_step;
} conv_axis_args;

/* The arguments of gemm/general_matmul.cl. */
typedef struct {
    general_args general;
    int depth; /* K */
} matmul_args;

/* The arguments of gemm/general_conv.cl. */
typedef struct {
    general_args general;
    int channels, columns; /* the input and the output channels of one group */
    conv_axis_args z, y, x;
    scatter_args scatter;
} conv_args;

/* The arguments of gemm/split_k_reduction.cl. */
typedef struct {
    general_args general;
    view_args partial_sums; /* the first split's */
    int split_count;
    int split_stride; /* from one split's partial sums to the next's */
    scatter_args scatter;
} split_k_args;

/* One axis of an operand. An index adds (index >> shift) * stride + index % 2^shift to an address.
 * The shift is 0 unless the axis is blocked. */
typedef struct {
    int stride, shift;
} axis_args;

/* Where an operand's elements lie. For the weights, `image` runs along the output channels (N),
 * `channel` along the input channels, and z, y and x along the taps. */
typedef struct {
    int offset, end; /* the first element's address, and one past the last's */
    int zero_point;
    axis_args batch[MAX_BATCH_AXES], z, image, channel, y, x;
} operand_args;

/* Any product as a batch of grouped convolutions. Every fast variant's arguments start with it. */
typedef struct {
    numbers_args numbers;
    operand_args operands[PRODUCT_OPERANDS];
    int batch_size[MAX_BATCH_AXES]; /* the fastest axis first; a 0 ends the list */
    int images, groups;
    int channels, columns; /* the input and the output channels of one group */
    int multiplier;        /* in a depthwise kernel, column n belongs to group n / multiplier */
    int padding_lanes;     /* at the end of the output's blocked axis */
    conv_axis_args y, x, z;
    scatter_args scatter; /* where a fused shuffle sends each output channel */
} product_args;

/* The arguments of gemm/cpu_tile.cl. M is cut into blocks and N into panels of a few vectors, and a
 * work-item computes some panels of one block. */
typedef struct {
    product_args product;
    int block_rows, blocks;           /* the rows in a block, and the blocks in a subproblem */
    int item_panels, items_per_block; /* the panels of a work-item, and the items that cover N */
} product_tile_args;

/* How the `depthwise` and `winograd` variants cut one spatial axis. A lattice is every `spacing`-th
 * position of the axis. With the dilation as the spacing, the outputs of one lattice read only the
 * inputs of one lattice, so a dilated convolution becomes spacing * spacing dense ones. Each
 * lattice is cut into strips of consecutive outputs. A patch is the inputs of one strip of y by one
 * strip of x. */
typedef struct {
    int spacing;
    int strip, strips; /* the outputs in a strip, and the strips in a lattice */
} lattice_args;

/* The arguments of gemm/cpu_depthwise.cl and gemm/winograd/cpu.cl. */
typedef struct {
    product_args product;
    lattice_args y, x;
    /* Only Winograd's kernel reads these. Its blocks are `item_tiles` tiles of 4x4 outputs. */
    int item_tiles, item_panels, items_per_block;
} patch_args;

/* The GPU kernels count N and K in vec4s: four neighbouring columns or channels. */
enum { VEC4 = 4 };
/* The `shared` variant advances by this many vec4s of K between barriers. */
enum { STEP_VEC4S = 4 };
/* The `matrix` variant's step, which takes as many bytes in halves. */
enum { MATRIX_STEP_VEC4S = 2 * STEP_VEC4S };
/* One float accumulator may add up this many terms and stay within the error bound. */
enum { LONGEST_RUN_OF_TERMS = 1500 };
/* With half arithmetic, this many terms are added as halves before their sum moves to a float. */
enum { LONGEST_RUN_OF_HALVES = 64 };

/* How the GPU kernels number K and lay out packed weights. Each tap's channels are padded to whole
 * vec4s. In a depthwise convolution a tap is a single term, and takes the place of a vec4. */
typedef struct {
    divisor_args channel_vec4s, x_taps; /* the vec4s in a tap, and the window's width */
    int vec4s;                          /* K, in vec4s */
    int column_vec4s; /* N, in vec4s. Except in a depthwise convolution, it is padded to be even. */
    int packed_terms; /* the rows of one subproblem's packed weights: K, with zeros to fill a step
                       */
    int is_in_blocks; /* only the packer reads this: see gemm/gpu_pack_weights.cl */
    divisor_args y_taps; /* the window's height, which only a 3-D kernel reads */
} terms_args;

/* The shape of a work-group of gemm/gpu_strip.cl. Each is the base-2 logarithm of a number of
 * work-items: along M, N and K, and those that go across before the next go down. */
typedef struct {
    int down_bits, across_bits, layer_bits, inner_bits;
} group_shape_args;

/* The arguments of all GPU kernels. K may be divided into ranges called splits, and a work-group
 * computes one split for one tile of the output. The kernels read the members by constant indices
 * only, so a compiler treats each as a scalar argument, and drops those that are not used.
 * Intel's keeps the rest where they lie, eight to a register, and the `shared` variant has no
 * register to spare. So the members for a z axis never come between those that a 2-D kernel reads
 * together. */
typedef struct {
    product_args product;
    terms_args terms;
    divisor_args tiles_across, tiles_down, splits; /* the work-groups along N, M and K */
    /* The output's width and height in the largest phase, and M. A kernel that computes strips
     * counts the width and M in strips. For one that packs weights, `rows` is its work-items. */
    divisor_args x_outputs, y_outputs;
    int rows;
    int split_vec4s;  /* the vec4s of K that one work-item sums */
    int split_stride; /* from one split's partial sums to the next's */
    group_shape_args shape;
    divisor_args spacing;   /* from one output of a strip to the next */
    divisor_args z_outputs; /* the output's depth in the largest phase */
} gpu_product_args;

#endif
