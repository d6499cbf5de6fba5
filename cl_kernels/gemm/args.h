/* The plans of convolutions and matrix products. Like common/args.h, it is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_GEMM_ARGS_H
#define WEFT_CL_KERNELS_GEMM_ARGS_H

#include "cl_kernels/common/args.h"

/* Macros, since common/memory.cl pastes them into names. */
#define OPERAND_OUTPUT 0
#define OPERAND_X 1
#define OPERAND_WEIGHTS 2
#define OPERAND_BIAS 3
#define OPERAND_EXTRA 4 /* what only a chain reads, or the scales of quantized weights */
enum { PRODUCT_OPERANDS = 5, MAX_BATCH_AXES = MAX_AXES - 2 };

/* How a window sweeps one axis. A transposed convolution falls into `phases` ordinary ones, each
 * of which makes every stride-th output from every `tap_step`-th tap. */
typedef struct {
    int input_size, output_size;
    int taps, stride, dilation, padding;
    int phases, tap_step;
} sweep_args;

/* The general variants. */
typedef struct {
    general_args general;
    int depth; /* the length of each sum */
} matmul_args;

typedef struct {
    general_args general;
    int channels, columns; /* a group's inputs and outputs */
    sweep_args y, x;
    scatter_args scatter;
} conv_args;

typedef struct {
    general_args general;
    view_args parts; /* the first of them */
    int part_count, part_stride;
    scatter_args scatter;
} split_k_args;

/* An index adds (index >> shift) * stride to an address, and its low `shift` bits. */
typedef struct {
    int stride, shift;
} axis_args;

/* For the weights, `image` runs along the output's channels, and y and x along the taps. */
typedef struct {
    int offset, end, zero_point;
    axis_args batch[MAX_BATCH_AXES], image, channel, y, x;
} operand_args;

/* Any product as a batch of grouped convolutions. Rows of a matrix are pixels, and its columns are
 * output channels. */
typedef struct {
    numbers_args numbers;
    operand_args operands[PRODUCT_OPERANDS];
    int batch_size[MAX_BATCH_AXES], images, groups;
    int channels, columns; /* a group's inputs and outputs */
    int multiplier;        /* of a depthwise one: output k reads channel k / multiplier */
    int padding_lanes;     /* after the output's blocked axis */
    sweep_args y, x;
    scatter_args scatter;
} product_args;

/* The `tile` variant. A work-item takes a block of rows, and some panels of columns. */
typedef struct {
    product_args product;
    int block_rows, blocks;
    int item_panels, items_per_block;
} product_tile_args;

/* The `depthwise` and `winograd` variants read a lattice of every `spacing`-th input, which turns
 * a dilated convolution into spacing * spacing dense ones. */
typedef struct {
    int spacing;
    int strip, strips; /* outputs in a strip or tile, and how many of those cover a lattice */
} lattice_args;

typedef struct {
    product_args product;
    lattice_args y, x;
    int item_tiles, item_panels, items_per_block; /* of `winograd` */
} patch_args;

/* The variants for GPUs, which work in quads: four neighbouring channels or columns. A group takes
 * a tile of one part of one problem. */
enum { VEC4 = 4, STEP_VEC4S = 4 };    /* `shared` takes so many quads of terms between barriers */
enum { LONGEST_RUN_OF_TERMS = 1500 }; /* that one sum may take and stay within its error bound */

/* A problem's terms run through the taps' rows, the taps' columns and the channels, the last
 * fastest. Each tap's channels are filled up to whole quads, unless there is only one. */
typedef struct {
    divisor_args channel_vec4s, x_taps;
    int vec4s;        /* of terms */
    int column_vec4s; /* of a problem */
    int packed_terms; /* of a problem */
    int packed_pitch; /* from one term's weights to the next's */
} terms_args;

typedef struct {
    product_args product;
    terms_args terms;
    divisor_args tiles_across, tiles_down, parts;
    divisor_args x_places, y_places; /* of the largest problem's rows */
    int rows;
    int part_vec4s, part_stride;
} gpu_product_args;

#endif
