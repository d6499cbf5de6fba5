/* The checks and the planning that the warp family's ops and variants share, and its `general`
 * variant, cl_kernels/warp/general.cl. */
#include "ops/warp/warp.h"

#include <inttypes.h>

#include "base/integers.h"
#include "base/type.h"
#include "ops/core/general.h"

weft_status weft_warp_check_input(const weft_call *call, int most_axes) {
    const weft_shape *x = &call->inputs[0].shape;
    if (x->rank < 4 || x->rank > 2 + most_axes)
        return WEFT_REFUSE("x must be N,C,H,W%s, and is %s", most_axes > 2 ? " or N,C,D,H,W" : "",
                           weft_shape_text(x).text);
    for (int axis = 2; axis < x->rank; axis++) {
        if (x->size[axis] == 0)
            return WEFT_REFUSE("x is %s, and has nothing to read along axis %d",
                               weft_shape_text(x).text, axis);
        if (x->size[axis] > LONGEST_SIDE)
            return WEFT_FAIL(WEFT_UNSUPPORTED,
                             "a side of x is %" PRId64 ", and the limit is %d; split the tensor",
                             x->size[axis], LONGEST_SIDE);
    }
    return WEFT_OK;
}

weft_status weft_warp_check_floats(const weft_call *call, int input, const char *name) {
    const weft_type_info *type = weft_type_of(call->inputs[input].type);
    return type->is_float
               ? WEFT_OK
               : WEFT_REFUSE("%s must be f32 or f16, not %s; convert it first", name, type->name);
}

/* Unlike in other families, each view keeps its own rank. */
static general_args general_args_of(const weft_problem *problem, weft_launch *launch) {
    const weft_view *output = &problem->views[WARP_OUTPUT];
    general_args args = {.numbers = weft_problem_arithmetic(problem, launch),
                         .order = weft_order_args(output, output->shape.rank)};
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        args.views[operand] =
            weft_view_args(&problem->views[operand], problem->views[operand].shape.rank);
    return args;
}

weft_warp weft_warp_describe(const weft_problem *problem, weft_launch *launch) {
    const weft_call *call = problem->call;
    const weft_view *output = &problem->views[WARP_OUTPUT];
    const weft_shape *x = &call->inputs[0].shape;
    int64_t channels = output->shape.size[WARP_CHANNEL_AXIS];
    weft_warp warp = {
        .args.general = general_args_of(problem, launch), .blend = "sum", .groups = 1};
    for (int axis = 2; axis < x->rank; axis++)
        warp.args.axes[axis - 2].size = (int)x->size[axis];
    call->op->describe_warp(call, &warp);
    warp.args.group_channels = weft_divisor_args(channels / warp.groups);
    warp.args.channels = (int)channels;
    warp.args.padded_channels = (int)weft_view_padded_shape(output).size[WARP_CHANNEL_AXIS];
    weft_text_add(&launch->options, " -DWARP_%s -DRANK=%d -DSIDE=%d -DBLENDS_%s%s", call->op->name,
                  output->shape.rank, warp.side, warp.blend, warp.options.text);
    /* A tap's load, which mostly hits the cache, is counted as 4 multiply-adds. */
    launch->operations += 4 * call->op->count_taps(call);
    return warp;
}

bool weft_warp_suits_fast_variants(const weft_problem *problem) {
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        if (weft_shape_count(&problem->views[operand].shape) == 0)
            return false;
    int block_axis = problem->views[WARP_OUTPUT].block_axis;
    return problem->call->inputs[0].type != WEFT_I64 &&
           (block_axis < 0 || block_axis == WARP_CHANNEL_AXIS);
}

int64_t weft_warp_largest_group(const weft_warp *warp) {
    return (int64_t)warp->args.group_channels.size + warp->args.padded_channels -
           warp->args.channels;
}

bool weft_warp_plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_warp warp = weft_warp_describe(problem, launch);
    int lanes = weft_problem_is_image(problem, WARP_OUTPUT) ? TEXEL_LANES : 1;
    weft_text_add(&launch->options, " -DITEMS_PER_OUTPUT=1");
    weft_launch_set(launch, "warp/general", warp.args.general.order.count / (unsigned)lanes,
                    weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, warp.args);
    return true;
}
