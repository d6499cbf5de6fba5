/* The arguments of the resample family's kernels: concat, pad, resize, and the gradient of an
 * adaptive average pool. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_RESAMPLE_ARGS_H
#define WEFT_CL_KERNELS_RESAMPLE_ARGS_H

#include "cl_kernels/common/args.h"

/* A ratio: the function (index * times + plus) / over, which maps an index to a coordinate on a
 * scaled axis. The floats give it approximately, as index * slope + intercept, which divided() in
 * taps.cl starts from. */
typedef struct {
    int times, plus, over;
    float slope, intercept;
    float unit; /* 1 / over */
} ratio_args;

/* How the depth, the height or the width is scaled, in a resize or a pool's gradient. */
typedef struct {
    int size;           /* of the input */
    ratio_args source;  /* maps an index of the output to one of the input */
    ratio_args inverse; /* maps the other way, for a pool's gradient */
    /* How far the last input element that an output blends may lie past the first. In a resize it
     * is 1, or 0 if the axis keeps its size. */
    int reach;
} scaling_args;

/* The `rows` variant. The head of cpu_rows.cl explains rows, pieces and patches. `general.order`
 * numbers the patches that have the same piece. */
typedef struct {
    int depth, length; /* a row's elements along the inner axis, and in all */
    int piece_length;
    int size[MAX_AXES];      /* of the output */
    int ahead[MAX_OPERANDS]; /* how many elements the prefetches run ahead of each operand */
    int patches_per_piece, patch_count, patches_per_item;
} resample_rows_args;

/* The table of `rows` has room for this many vectors, and this many taps (inputs that are blended)
 * along an axis. */
enum { MAX_PIECE_VECTORS = 128, MAX_ROWS_TAPS = 2 };

typedef struct {
    general_args general;
    resample_rows_args rows;
    int before[MAX_AXES], input_size[MAX_AXES]; /* pad: the leading margins, and x's shape */
    /* concat: where each operand starts along the joined axis, and then where the last one ends. */
    int start[MAX_OPERANDS + 1];
    scaling_args depth, height, width;
} resample_args;

#endif
