/* The arguments of the warp family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_WARP_ARGS_H
#define WEFT_CL_KERNELS_WARP_ARGS_H

#include "cl_kernels/common/args.h"

enum {
    MOST_SPATIAL_AXES = 3,
    /* A float holds every integer up to here, so no side is longer. */
    LONGEST_SIDE = 1 << 24,
    /* A position further out than this counts as being here, so that it fits an int. */
    FARTHEST_POSITION = 1 << 30,
    MOST_TILE_CHANNELS = 128, /* of the `tile` variant */
};

/* One spatial axis. Each op reads only some of the members. */
typedef struct {
    int size; /* of x; for col2im, the number of windows */
    /* In grid_sample, a coordinate's position is (coordinate + 1) * scale + shift. */
    float scale, shift;
    divisor_args period; /* of the axis's mirror images */
    int bins;            /* of a box */
    /* A sliding window. */
    divisor_args taps, stride, dilation;
    int padding;
    int samples; /* the most taps of one result that can exist along the axis */
} spatial_axis_args;

/* What all the variants take. */
typedef struct {
    general_args general;
    spatial_axis_args axes[MOST_SPATIAL_AXES];
    /* Each group of channels has taps of its own. Only deform_sample has more than one. */
    divisor_args group_channels;
    int channels, padded_channels; /* the output's, without and with its padding lanes */
    /* The rest is for roi_align. */
    float spatial_scale, box_shift, least_extent;
    int sampling_ratio, batch_size;
} warp_args;

/* The `vector` variant. A pixel's channels are divided into parts, one for each work-item. Vector k
 * of part p starts p * part_step + k * vector_step channels into its group. */
typedef struct {
    warp_args warp;
    divisor_args group_parts;
    int part_step, vector_step;
} warp_vector_args;

/* The `tile` variant. A tile is 16 consecutive pixels in up to `tile_channels` channels. The tiles
 * are numbered by batch item, group, range of channels and pixels, the last being the fastest. */
typedef struct {
    warp_args warp;
    int pixels, tile_channels;
    divisor_args plane_tiles, group_ranges, groups;
    int tiles, item_tiles;
} warp_tile_args;

#endif
