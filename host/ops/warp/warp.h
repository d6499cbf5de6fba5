/* What the ops of the warp family share. Each of their results combines a few weighted elements of
 * x, the taps, which lie at the same positions in many channels. A row's `describe_warp` tells the
 * kernels how to find those, and the rest is the same for all the ops. */
#ifndef WEFT_OPS_WARP_WARP_H
#define WEFT_OPS_WARP_WARP_H

#include "cl_kernels/warp/args.h"
#include "ops/core/problem.h"

enum { WARP_OUTPUT, WARP_X };   /* operands */
enum { WARP_CHANNEL_AXIS = 1 }; /* the spatial axes follow it */

/* An op's part in a launch. */
struct weft_warp {
    warp_args args; /* the op fills in the members that its taps read */
    weft_text options;
    int side;              /* a footprint is side by side taps */
    const char *blend;     /* how they are combined: see cl_kernels/warp/taps.cl */
    int64_t groups;        /* of channels that share their taps */
    bool spreads_channels; /* a channel's taps lie in other channels of x */
};

/* The members that the family's rows have in common. */
#define WEFT_WARP_OP(op, text)                                                                     \
    .name = #op, .summary = (text), .channels_first = true, .family = WEFT_FAMILY_WARP,            \
    .variants = weft_warp_variants, .infer = infer_##op, .describe_warp = describe_##op

extern const weft_variant weft_warp_variants[];

bool weft_warp_plan_general(const weft_problem *problem, weft_launch *launch);
bool weft_warp_plan_tile(const weft_problem *problem, weft_launch *launch);
bool weft_warp_plan_vector(const weft_problem *problem, weft_launch *launch);

/* Refuses an x that is not N, C and 2 to `most_axes` spatial axes, or has an empty or huge side. */
weft_status weft_warp_check_input(const weft_call *call, int most_axes);
/* Refuses coordinates that are not floats. `name` is the input's. */
weft_status weft_warp_check_floats(const weft_call *call, int input, const char *name);

/* Describes the problem, and adds to the launch the options that all variants take. */
weft_warp weft_warp_describe(const weft_problem *problem, weft_launch *launch);
/* Whether the fast variants can take the problem: no operand is empty, x is not i64, and the output
 * is blocked only along its channels. */
bool weft_warp_suits_fast_variants(const weft_problem *problem);
/* The most channels that one group has, which is the last with the output's padding lanes. */
int64_t weft_warp_largest_group(const weft_warp *warp);

#endif
