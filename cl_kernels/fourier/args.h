/* The arguments of the fourier family's kernels. This file is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_FOURIER_ARGS_H
#define WEFT_CL_KERNELS_FOURIER_ARGS_H

#include "cl_kernels/common/args.h"

/* Where the complex numbers of one transform lie in a tensor, counted from the first. */
typedef struct {
    int stride, block_shift; /* along the transformed axis, as in a view_args */
    int imaginary;           /* from a real part to its imaginary part */
} line_args;

typedef struct {
    general_args general;  /* the view of x is lined up with the output's axes */
    shape_args transforms; /* the output's shape, with size 1 on `axis` and on the last axis */
    /* What the `fft` variant writes into: the output, or dense floats in the scratch memory. */
    view_args results;
    line_args x_line, result_line;
    int axis;       /* the output's transformed axis */
    int frame_step; /* the samples between the frames of an STFT; 0 in a DFT */
    int length;     /* of a transform */
    int samples;    /* how many of those x has; the others are zeros or mirror images */
    int bins;       /* how many results a transform keeps */
    int has_real_input, has_real_output;
    /* An inverse transform is a forward one with conjugated inputs and results, so it has -1. */
    float imaginary_sign;
    float scale;        /* of the results */
    float quarter_step; /* pi / 2 / length */

    /* The `fft` variant takes the transforms in batches of 2^batch_shift. */
    int transform_count, batch_shift, group_count;
    int is_interleaved; /* in x, neighbouring transforms lie closer than one transform's samples */
} fourier_args;

#endif
