/* The plans of the gather family, in which each element of the output is made from the few that
 * its index points to. Like plans.h, this is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_GATHER_PLANS_H
#define WEFT_CL_KERNELS_GATHER_PLANS_H

#include "cl_kernels/plans.h"

/* (index * times + plus) / over, exactly; and the same line in floats, as a first guess. */
typedef struct {
    int times, plus, over;
    float slope, intercept;
    float unit; /* 1 / over */
} ratio_plan;

/* The height or the width of an op that changes them. */
typedef struct {
    int size;           /* of the input */
    ratio_plan source;  /* from a place in the output to one in the input */
    ratio_plan inverse; /* and back, for a pool's gradient */
    int reach;          /* how far past its first source an element's last may lie */
} scaling_plan;

/* The `rows` variant. A row is a run of the output's memory along one or two axes, and is cut into
 * pieces. A patch is the same piece of up to 16 rows, and the family's walk numbers the patches of
 * one piece. */
typedef struct {
    int depth, length; /* of a row: along the inner axis, and in all */
    int piece_length;
    int size[PLAN_AXES];      /* of the output */
    int ahead[PLAN_OPERANDS]; /* how many elements prefetches run before loads and stores */
    int patches_per_piece, patch_count, patches_per_item;
} gather_rows_plan;

enum { PLAN_PIECE_VECTORS = 128, PLAN_ROWS_TAPS = 2 }; /* the most that `rows` has room for */

typedef struct {
    map_plan map;
    gather_rows_plan rows;
    int before[PLAN_AXES], input_size[PLAN_AXES]; /* of a pad */
    int start[PLAN_OPERANDS + 1];                 /* of each input of a concat, and of none */
    scaling_plan height, width;
} gather_plan;

#endif
