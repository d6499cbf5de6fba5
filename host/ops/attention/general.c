/* Describes a problem of attention to its kernels, and plans the `general` variant. */
#include "ops/core/general.h"

#include "base/attention.h"
#include "base/integers.h"
#include "layouts/transform.h"
#include "ops/attention/planners.h"

/* Sets the range of keys that the query at position 0 sees. A bound that lies further out than any
 * key is moved in, so that it fits an int. */
static void set_band(const weft_arguments *arguments, attention_args *args) {
    const int64_t far = 2 * (int64_t)WEFT_MOST_POSITIONS;
    int64_t causal = weft_arguments_integer(arguments, "causal");
    int64_t window = weft_arguments_integer(arguments, "window");
    int64_t end = causal ? weft_arguments_integer(arguments, "lookahead") + 1 : far;
    args->band_first = (int)weft_clamp(window ? end - window : -far, -far, far);
    args->band_end = (int)weft_clamp(end, -far, far);
    args->is_aligned_to_last = causal == WEFT_CAUSAL_LAST;
}

/* The problem with inputs that the result's index can address. The lengths get the axes of the
 * heads, the positions and the features too. A blocked axis of size 1 loses its blocks, so that it
 * broadcasts. */
static weft_problem line_up(const weft_problem *problem) {
    weft_problem lined_up = *problem;
    weft_view *last = &lined_up.views[problem->call->input_count];
    for (int axis = 0; axis < 3 && weft_attention_has_lengths(problem->call); axis++)
        *last = weft_view_insert_axis(last, last->shape.rank);
    for (weft_view *view = &lined_up.views[1]; view <= last; view++) {
        if (view->block_axis >= 0 && view->shape.size[view->block_axis] == 1) {
            view->block = 1;
            view->block_axis = -1;
        }
    }
    return lined_up;
}

attention_args weft_attention_args(const weft_problem *problem, weft_launch *launch) {
    const weft_call *call = problem->call;
    const weft_shape *y = &call->output.shape, *k = &call->inputs[WEFT_KEYS].shape;
    weft_problem lined_up = line_up(problem);
    int64_t key_heads = weft_max(weft_shape_size_from_end(k, 3),
                                 weft_shape_size_from_end(&call->inputs[WEFT_VALUES].shape, 3));
    weft_shape groups = *y;
    groups.size[y->rank - 1] = groups.size[y->rank - 2] = 1;
    if (y->rank > 2)
        groups.size[y->rank - 3] = key_heads;
    attention_args args = {.general = weft_general_args(&lined_up, launch),
                           .groups = weft_shape_args(&groups, weft_general_rank(problem)),
                           .heads_per_group = weft_divisor_args(weft_shape_size_from_end(y, 3) /
                                                                weft_max(key_heads, 1)),
                           .group_count = (int)weft_shape_count(&groups),
                           .queries = (int)weft_shape_size_from_end(y, 2),
                           .keys = (int)weft_shape_size_from_end(k, 2),
                           .depth = (int)weft_shape_size_from_end(k, 1),
                           .value_depth = (int)weft_shape_size_from_end(y, 1),
                           .scale = weft_attention_scale(call),
                           .softcap = weft_attention_softcap(call),
                           .masked_result = weft_attention_masked_result(call)};
    args.rows = (int)weft_min((int64_t)args.heads_per_group.size * args.queries, INT32_MAX);
    set_band(&call->arguments, &args);
    unsigned blocked = 0;
    for (int operand = 0; operand < weft_problem_operands(problem); operand++)
        blocked |= (unsigned)(lined_up.views[operand].block_axis >= 0) << operand;
    weft_text_add(&launch->options, " -DBLOCKED=%u -DHAS_MASK=%d -DHAS_SOFTCAP=%d", blocked,
                  weft_attention_has_mask(call), args.softcap != 0);
    return args;
}

void weft_attention_launch_by_element(const weft_problem *problem, const attention_args *args,
                                      const char *kernel_name, weft_launch *launch) {
    int lanes = weft_problem_is_image(problem, WEFT_Y_OPERAND) ? TEXEL_LANES : 1;
    weft_text_add(&launch->options, " -DITEMS_PER_OUTPUT=1");
    weft_launch_set(launch, kernel_name, args->general.order.count / lanes,
                    weft_problem_group_size(problem));
    WEFT_LAUNCH_SET_ARGS(launch, *args);
}

bool weft_attention_plan_general(const weft_problem *problem, weft_launch *launch) {
    attention_args args = weft_attention_args(problem, launch);
    weft_attention_launch_by_element(problem, &args, "attention/general", launch);
    /* Each element of the result computes its query's scores anew. */
    launch->operations += (double)args.general.order.count * args.keys * args.depth;
    return true;
}
