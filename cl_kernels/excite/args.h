/* The kernel arguments of squeeze_excite. Like common/args.h, this file is both C and OpenCL C.
 *
 *     hidden[r] = activation(b1[r] + the sum over c of w1[c, r] * the mean of x[c])
 *     output[c, y, x] = x[c, y, x] * gate(b2[c] + the sum over r of w2[r, c] * hidden[r])
 *
 * The fast variants cut each image into boxes: a slice of the channels by a part of the pixels. The
 * first sum is linear in x, so in pass 0 each box writes its own share of it to scratch memory. In
 * pass 1 each box adds up all its image's shares, and computes the gates of its slice alone. Two
 * launches thus do it all, and hardly any work twice. */
#ifndef WEFT_CL_KERNELS_EXCITE_ARGS_H
#define WEFT_CL_KERNELS_EXCITE_ARGS_H

#include "cl_kernels/common/args.h"

/* The operands' numbers, as macros for common/memory.cl. */
#define EXCITED 1
#define FIRST_WEIGHTS 2
#define FIRST_BIAS 3
#define SECOND_WEIGHTS 4
#define SECOND_BIAS 5

/* The most hidden units of the fast variants, and the most channels in a processor's slice. */
enum { MOST_EXCITE_UNITS = 1024 };

typedef struct {
    int pass;
    general_args general; /* its views have a rank of 4 */
    int channels, units, pixels;
    divisor_args width;
    number_arg activation[MAX_PARAMETERS], gate[MAX_PARAMETERS];
    int slice_channels, part_pixels;
    divisor_args slices, parts;
} excite_args;

#endif
