/* The planners of the recurrent family's variants, and the planning that they share (plan.c).
 * cl_kernels/recurrent/steps.cl explains phases, ticks and shares. */
#ifndef WEFT_OPS_RECURRENT_PLANNERS_H
#define WEFT_OPS_RECURRENT_PLANNERS_H

#include "base/recurrence.h"
#include "cl_kernels/recurrent/args.h"
#include "ops/core/problem.h"

/* The most planes that any cell's state has. */
enum { WEFT_MOST_PLANES = 9 };

typedef struct {
    const weft_problem *problem;
    weft_launch *launch;
    weft_recurrence_form form;
    int phases, planes;
    recurrence_args args;
} weft_recurrent_plan;

/* How a variant divides the work. */
typedef struct {
    const char *kernel_name;
    int group_size;
    int items_per_share;
    int64_t rows, units; /* of a share */
    /* A share has all the units, and its work-group runs many ticks in one launch. It then takes
     * this many trips of loops for each. 0 gives each tick a launch. */
    int64_t trips_per_tick;
} weft_recurrent_division;

/* Starts a plan with what follows from the call alone. */
weft_recurrent_plan weft_recurrent_plan_begin(const weft_problem *problem, weft_launch *launch);
/* The size of one direction's weights, which every step reads. */
int64_t weft_recurrent_weight_bytes(const weft_recurrent_plan *plan);
/* Has the weights packed, as cl_kernels/recurrent/pack_weights.cl describes. */
void weft_recurrent_plan_packing(weft_recurrent_plan *plan, int block_units, int run);
/* Ends a plan: sets the launch's kernel, options, passes, scratch memory and arguments. */
void weft_recurrent_plan_end(weft_recurrent_plan *plan, weft_recurrent_division division);
/* Sets the arguments that only integer_recurrence has. It is in fixed_point.c. */
void weft_recurrent_fixed_point_args(const weft_call *call, recurrence_args *args);

bool weft_recurrent_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_recurrent_plan_tile(const weft_problem *problem, weft_launch *launch);
bool weft_recurrent_plan_resident(const weft_problem *problem, weft_launch *launch);
bool weft_recurrent_plan_tree(const weft_problem *problem, weft_launch *launch);

#endif
