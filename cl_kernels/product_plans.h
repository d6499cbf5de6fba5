/* The plans of convolutions and matrix products. Like plans.h, it is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_PRODUCT_PLANS_H
#define WEFT_CL_KERNELS_PRODUCT_PLANS_H

#include "cl_kernels/plans.h"

/* Macros, since memory.cl pastes them into names. */
#define OPERAND_OUTPUT 0
#define OPERAND_X 1
#define OPERAND_WEIGHTS 2
#define OPERAND_BIAS 3
#define OPERAND_EXTRA 4 /* what only a chain reads, or the scales of quantized weights */
enum { PRODUCT_OPERANDS = 5, PLAN_BATCH_AXES = PLAN_AXES - 2 };

/* How a window sweeps one axis. A transposed convolution falls into `phases` ordinary ones, each
 * of which makes every stride-th output from every `tap_step`-th tap. */
typedef struct {
    int input_size, output_size;
    int taps, stride, dilation, padding;
    int phases, tap_step;
} sweep_plan;

/* The general variants. */
typedef struct {
    map_plan map;
    int depth; /* the length of each sum */
} matmul_plan;

typedef struct {
    map_plan map;
    int channels, columns; /* a group's inputs and outputs */
    sweep_plan y, x;
    scatter_plan scatter;
} conv_plan;

typedef struct {
    map_plan map;
    view_plan parts; /* the first of them */
    int part_count, part_stride;
    scatter_plan scatter;
} finish_plan;

/* An index adds (index >> shift) * stride to an address, and its low `shift` bits. */
typedef struct {
    int stride, shift;
} axis_plan;

/* For the weights, `image` runs along the output's channels, and y and x along the taps. */
typedef struct {
    int offset, end, zero_point;
    axis_plan batch[PLAN_BATCH_AXES], image, channel, y, x;
} operand_plan;

/* Any product as a batch of grouped convolutions. Rows of a matrix are pixels, and its columns are
 * output channels. */
typedef struct {
    numbers_plan numbers;
    operand_plan operands[PRODUCT_OPERANDS];
    int batch_size[PLAN_BATCH_AXES], images, groups;
    int channels, columns; /* a group's inputs and outputs */
    int multiplier;        /* of a depthwise one: output k reads channel k / multiplier */
    int padding_lanes;     /* after the output's blocked axis */
    sweep_plan y, x;
    scatter_plan scatter;
} product_plan;

/* The `tile` variant. A work-item takes a block of rows, and some panels of columns. */
typedef struct {
    product_plan product;
    int block_rows, blocks;
    int item_panels, items_per_block;
} product_tile_plan;

/* The `depthwise` and `winograd` variants read a lattice of every `spacing`-th input, which turns
 * a dilated convolution into spacing * spacing dense ones. */
typedef struct {
    int spacing;
    int strip, strips; /* outputs in a strip or tile, and how many of those cover a lattice */
} lattice_plan;

typedef struct {
    product_plan product;
    lattice_plan y, x;
    int item_tiles, item_panels, items_per_block; /* of `winograd` */
} patch_plan;

/* The variants for GPUs, which work in quads: four neighbouring channels or columns. A group takes
 * a tile of one part of one problem. */
enum { QUAD = 4, STEP_QUADS = 4 };    /* `shared` takes so many quads of terms between barriers */
enum { LONGEST_RUN_OF_TERMS = 1500 }; /* that one sum may take and stay within its error bound */

/* A problem's terms run through the taps' rows, the taps' columns and the channels, the last
 * fastest. Each tap's channels are filled up to whole quads, unless there is only one. */
typedef struct {
    divisor_plan channel_quads, x_taps;
    int quads;        /* of terms */
    int column_quads; /* of a problem */
    int packed_terms; /* of a problem */
    int packed_pitch; /* from one term's weights to the next's */
} terms_plan;

typedef struct {
    product_plan product;
    terms_plan terms;
    divisor_plan tiles_across, tiles_down, parts;
    divisor_plan x_places, y_places; /* of the largest problem's rows */
    int rows;
    int part_quads, part_stride;
} quads_plan;

#endif
