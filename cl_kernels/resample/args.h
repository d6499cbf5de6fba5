/* The plans of the gather family, in which each element of the output is made from the few that
 * its index points to. Like common/args.h, this is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_RESAMPLE_ARGS_H
#define WEFT_CL_KERNELS_RESAMPLE_ARGS_H

#include "cl_kernels/common/args.h"

/* (index * times + plus) / over, exactly; and the same line in floats, as a first guess. */
typedef struct {
    int times, plus, over;
    float slope, intercept;
    float unit; /* 1 / over */
} ratio_args;

/* The height or the width of an op that changes them. */
typedef struct {
    int size;           /* of the input */
    ratio_args source;  /* from a place in the output to one in the input */
    ratio_args inverse; /* and back, for a pool's gradient */
    int reach;          /* how far past its first source an element's last may lie */
} scaling_args;

/* The `rows` variant. A row is a run of the output's memory along one or two axes, and is cut into
 * pieces. A patch is the same piece of up to 16 rows, and the family's walk numbers the patches of
 * one piece. */
typedef struct {
    int depth, length; /* of a row: along the inner axis, and in all */
    int piece_length;
    int size[MAX_AXES];      /* of the output */
    int ahead[MAX_OPERANDS]; /* how many elements prefetches run before loads and stores */
    int patches_per_piece, patch_count, patches_per_item;
} resample_rows_args;

enum { MAX_PIECE_VECTORS = 128, MAX_ROWS_TAPS = 2 }; /* the most that `rows` has room for */

typedef struct {
    general_args general;
    resample_rows_args rows;
    int before[MAX_AXES], input_size[MAX_AXES]; /* of a pad */
    int start[MAX_OPERANDS + 1];                /* of each input of a concat, and of none */
    scaling_args height, width;
} resample_args;

#endif
