/* Plans the warp family's `tile` variant for processors, cl_kernels/warp/cpu_tile.cl. */
#include "base/integers.h"
#include "ops/warp/warp.h"

enum { LANES = 16 };

/* Indices in i64 would rule out other families' kernels, but these read them one at a time. */
static bool suits_vectors(const weft_problem *problem) {
    weft_call call = *problem->call;
    weft_problem of_x = *problem;
    call.input_count = 1;
    of_x.call = &call;
    return weft_problem_suits_cpu_vectors(&of_x) && weft_warp_suits_fast_variants(problem);
}

/* Whether each vector of channels lies side by side in x, and fills enough lanes to be cheaper than
 * gathering pixels. */
static bool loads_channels(const weft_problem *problem, const weft_warp *warp) {
    const weft_view *x = &problem->views[WARP_X];
    int64_t channels = warp->args.group_channels.size;
    if (warp->spreads_channels || channels < 3)
        return false;
    if (x->block_axis != WARP_CHANNEL_AXIS)
        return x->stride[WARP_CHANNEL_AXIS] == 1;
    return x->block % LANES == 0 && (warp->groups == 1 || channels % LANES == 0);
}

bool weft_warp_plan_tile(const weft_problem *problem, weft_launch *launch) {
    if (!suits_vectors(problem))
        return false;
    const weft_view *output = &problem->views[WARP_OUTPUT];
    weft_warp warp = weft_warp_describe(problem, launch);
    bool by_channel = loads_channels(problem, &warp);
    /* Planes lie far apart, and often in the same sets of the cache, so a tile has fewer of them.
     */
    int tile_channels =
        WEFT_KNOB(problem, "channels", by_channel ? MOST_TILE_CHANNELS : LANES, 16, 32, 64, 128);
    int64_t pixels = weft_shape_product(&output->shape, 2, output->shape.rank);
    int64_t plane_tiles = weft_divide_up(pixels, LANES);
    int64_t ranges = weft_divide_up(weft_warp_largest_group(&warp), tile_channels);
    int64_t tiles = output->shape.size[0] * warp.groups * ranges * plane_tiles;
    if (tiles > INT32_MAX)
        return false;
    warp_tile_args args = {.warp = warp.args,
                           .pixels = (int)pixels,
                           .tile_channels = tile_channels,
                           .plane_tiles = weft_divisor_args(plane_tiles),
                           .group_ranges = weft_divisor_args(ranges),
                           .groups = weft_divisor_args(warp.groups),
                           .tiles = (int)tiles,
                           .item_tiles =
                               (int)weft_divide_up(tiles, weft_problem_cpu_items(problem, 32))};
    weft_text_add(&launch->options, " -DWORD=uint -DLOADS_CHANNELS=%d -DSTORES_CHANNELS=%d",
                  by_channel, weft_view_innermost_axis(output) == WARP_CHANNEL_AXIS);
    weft_launch_set(launch, "warp/cpu_tile", weft_divide_up(tiles, args.item_tiles), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
