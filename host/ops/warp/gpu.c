/* Plans the warp family's `vector` variant for GPUs, cl_kernels/warp/gpu_vector.cl. */
#include "base/integers.h"
#include "ops/core/general.h"
#include "ops/warp/warp.h"

enum { LANES = TEXEL_LANES };

/* Whether each vector of channels is an aligned run in the operand, at all sizes. */
static bool has_runs(const weft_problem *problem, const weft_warp *warp, int operand) {
    return (warp->groups == 1 || warp->args.group_channels.size % LANES == 0) &&
           weft_view_lies_in_runs(&problem->views[operand], WARP_CHANNEL_AXIS, LANES) &&
           weft_problem_is_aligned(problem, operand) &&
           weft_problem_keeps_runs(problem, operand, LANES);
}

static bool has_channels_last(const weft_view *view) {
    return view->block_axis < 0 && weft_view_innermost_axis(view) == WARP_CHANNEL_AXIS;
}

bool weft_warp_plan_vector(const weft_problem *problem, weft_launch *launch) {
    if (!weft_warp_suits_fast_variants(problem))
        return false;
    weft_warp warp = weft_warp_describe(problem, launch);
    bool loads_runs = !warp.spreads_channels && has_runs(problem, &warp, WARP_X);
    bool stores_runs = has_runs(problem, &warp, WARP_OUTPUT);
    if (weft_problem_is_image(problem, WARP_OUTPUT) && !stores_runs)
        return false;
    /* A single channel has none to share its taps with. In a volume, the 64 separate loads of a
     * cubic footprint need more registers than a phone has. */
    bool spills = warp.side > 2 && !loads_runs && problem->views[WARP_X].shape.rank > 4;
    if ((warp.args.group_channels.size == 1 || spills) && !problem->is_forced)
        return false;

    int64_t group_vectors = weft_divide_up(weft_warp_largest_group(&warp), LANES);
    /* Mesa leaves a loop over vectors of 16 taps rolled, and its results in private memory. */
    int vectors =
        WEFT_KNOB(problem, "vectors", group_vectors > 1 && warp.side <= 2 ? 2 : 1, 1, 2, 4);
    int64_t parts = weft_divide_up(group_vectors, vectors);
    /* The loads outnumber the stores, so the work-items follow x. */
    bool by_channel = has_channels_last(&problem->views[WARP_X]) && !warp.spreads_channels;
    weft_shape items = problem->views[WARP_OUTPUT].shape;
    items.size[WARP_CHANNEL_AXIS] = warp.groups * parts;
    if (weft_shape_count(&items) > INT32_MAX)
        return false;
    weft_view order = weft_view_dense(&items, by_channel ? WEFT_NHWC : WEFT_NCHW);
    warp.args.general.order = weft_order_args(&order, items.rank);
    warp_vector_args args = {.warp = warp.args,
                             .group_parts = weft_divisor_args(parts),
                             .part_step = LANES * (by_channel ? 1 : vectors),
                             .vector_step = LANES * (by_channel ? (int)parts : 1)};
    weft_text_add(&launch->options, " -DVECTORS=%d -DLOADS_RUNS=%d -DSTORES_RUNS=%d", vectors,
                  loads_runs, stores_runs);
    weft_launch_set(launch, "warp/gpu_vector", weft_shape_count(&items),
                    weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
