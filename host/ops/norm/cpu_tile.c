/* Plans the norm family's `tile` variant, cl_kernels/norm/cpu_tile.cl, for processors. It takes a
 * softmax whose normalization groups would fill few lanes of `rows`, and gives each lane a group.
 * The kernel calls a group a pixel, and its elements channels. */
#include "base/integers.h"
#include "layouts/tiling.h"
#include "ops/cpu/sweep.h"
#include "ops/norm/groups.h"
#include "ops/norm/planners.h"

/* How many channels lie side by side, if the next pixel's follow them directly, and else 0. */
static int64_t span_of(const weft_view *view) {
    int channel = view->shape.rank - 1;
    int64_t span = view->block_axis == channel                          ? view->block
                   : view->block_axis < 0 && view->stride[channel] == 1 ? view->shape.size[channel]
                                                                        : 0;
    return view->stride[channel - 1] == span ? span : 0;
}

/* Stores may bypass the cache only if each vector fills one aligned cache line. */
static bool should_stream(const weft_problem *problem, const weft_view *output) {
    int channel = output->shape.rank - 1;
    bool fills_lines =
        weft_problem_element_bytes(problem, 0) * WEFT_LANES == WEFT_CACHE_LINE_BYTES &&
        output->offset % WEFT_LANES == 0;
    for (int axis = 0; axis <= channel; axis++)
        fills_lines &= output->stride[axis] % WEFT_LANES == 0 ||
                       weft_view_steps(output, axis) == 1 || axis == channel - 1 ||
                       (axis == channel && output->block == 1);
    return fills_lines && weft_problem_may_stream(problem);
}

bool weft_norm_plan_tile(const weft_problem *problem, const weft_shape *norm_group,
                         weft_launch *launch) {
    /* Each length of a span is a program, which a small problem would not repay. */
    const int64_t fewest_pixels = WEFT_LANES, fewest_elements = 16384;
    if (!weft_problem_suits_cpu_vectors(problem) || weft_problem_element_bytes(problem, 0) > 4 ||
        weft_problem_is_open(problem))
        return false;
    weft_grouped_problem grouped = weft_norm_simplify(problem, norm_group);
    weft_norm_part_groups(&grouped);
    const weft_view *output = &grouped.problem.views[0], *input = &grouped.problem.views[1];
    int64_t channels = grouped.norm_group.shape.size[grouped.rank - 1];
    int64_t span = span_of(input), pixels = input->shape.size[grouped.rank - 2];
    if (channels == 1 || channels > NORM_TILE_CHANNELS || span == 0 || span > WEFT_LONGEST_SPAN ||
        span != span_of(output) ||
        (!problem->is_forced &&
         (pixels < fewest_pixels || weft_shape_count(&input->shape) < fewest_elements)))
        return false;
    weft_shape tile = grouped.norm_group.shape;
    tile.size[grouped.rank - 2] = WEFT_LANES;
    weft_shape grid = weft_norm_grid(&grouped, &tile);
    norm_tile_args args = {
        .general = {weft_problem_arithmetic(problem, launch),
                    weft_norm_order_over(&grid),
                    {weft_view_args(output, grouped.rank), weft_view_args(input, grouped.rank)}},
        .channels = (int)channels,
        .pixels = (int)pixels,
        .tiles_per_item =
            (int)weft_divide_up(weft_shape_count(&grid), weft_problem_cpu_items(problem, 32))};
    weft_norm_add_options(problem, launch);
    weft_problem_add_word(problem, launch);
    weft_text_add(&launch->options, " -DRANK=%d -DSPAN=%d -DSWEEPS=%d -DSTREAMS=%d", grouped.rank,
                  (int)span, channels <= span && weft_sweep_pays(problem, 1, 0),
                  should_stream(problem, output));
    weft_launch_set(launch, "norm/cpu_tile",
                    weft_divide_up(args.general.order.count, args.tiles_per_item), 1);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}
