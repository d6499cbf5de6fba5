/* The plans of the gather family, in which each element of the output is made from the few that
 * its index points to. Like plans.h, this is both C and OpenCL C. */
#ifndef WEFT_CL_KERNELS_GATHER_PLANS_H
#define WEFT_CL_KERNELS_GATHER_PLANS_H

#include "cl_kernels/plans.h"

/* (index * times + plus) / over, exactly; and the same line in floats, as a first guess. */
typedef struct {
    int times, plus, over;
    float slope, intercept;
} ratio_plan;

/* The height or the width of an op that changes them. */
typedef struct {
    int size;           /* of the input */
    ratio_plan source;  /* from a place in the output to one in the input */
    ratio_plan inverse; /* and back, for a pool's gradient */
    int reach;          /* how far past its first source an element's last may lie */
} scaling_plan;

/* The `rows` variant. A row is a run of the output's memory along one or two axes, and is cut into
 * pieces. The family's walk numbers the rows. */
typedef struct {
    int depth, length; /* along the inner axis, and in all */
    int pieces_per_row, piece_count, pieces_per_item;
    int input_end[PLAN_OPERANDS];
} gather_rows_plan;

enum { PLAN_PIECE_LENGTH = 4096 };

typedef struct {
    map_plan map;
    gather_rows_plan rows;
    int before[PLAN_AXES], input_size[PLAN_AXES]; /* of a pad */
    int start[PLAN_OPERANDS + 1];                 /* of each input of a concat, and of none */
    scaling_plan height, width;
} gather_plan;

#endif
