/* tensor_scatter, which writes a run of positions into a cache of fixed size: its shape rule, its
 * planner, its row of the op table, and its typed call. */
#include "base/integers.h"
#include "base/type.h"
#include "cl_kernels/index/args.h"
#include "layouts/transform.h"
#include "ops/core/families.h"
#include "ops/core/general.h"

enum { X, STARTS, UPDATES };
enum { IS_ERROR, SKIPS, WRAPS };

static weft_status infer(weft_call *call) {
    const weft_shape *x = &call->inputs[X].shape, *starts = &call->inputs[STARTS].shape;
    const weft_shape *updates = &call->inputs[UPDATES].shape;
    int axis;
    WEFT_TRY(weft_call_axis(call, &axis));
    weft_shape widened = *updates;
    widened.size[axis] = x->size[axis];
    if (!weft_shape_equal(&widened, x) || updates->size[axis] > x->size[axis])
        return WEFT_REFUSE("the updates are %s and x is %s; they may only be shorter, on axis %d",
                           weft_shape_text(updates).text, weft_shape_text(x).text, axis);
    if (call->inputs[STARTS].type != WEFT_I32 && call->inputs[STARTS].type != WEFT_I64)
        return WEFT_REFUSE("the starts are %s, and must be i32 or i64",
                           weft_type_of(call->inputs[STARTS].type)->name);
    bool has_one_each = axis > 0 && starts->rank == 1 && starts->size[0] == x->size[0];
    if (!has_one_each && (starts->rank > 1 || weft_shape_count(starts) != 1))
        return WEFT_REFUSE("the starts are %s and x is %s; give one number%s",
                           weft_shape_text(starts).text, weft_shape_text(x).text,
                           axis > 0 ? ", or one for each index of axis 0" : "");
    call->reports = weft_arguments_integer(&call->arguments, "outside") == IS_ERROR;
    call->output.shape = *x;
    return WEFT_OK;
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    const weft_call *call = problem->call;
    const weft_shape *x = &call->inputs[X].shape, *updates = &call->inputs[UPDATES].shape;
    int axis, rank = weft_general_rank(problem);
    weft_call_axis(call, &axis);
    weft_problem lined_up = *problem;
    weft_view *starts = &lined_up.views[1 + STARTS];
    while (starts->shape.rank < x->rank)
        *starts = weft_view_insert_axis(starts, starts->shape.rank);
    /* The launch is sized by operand 0, which in place has a result only for each update. */
    if (problem->updates_in_place)
        lined_up.views[0] = weft_view_dense(updates, WEFT_NCHW);
    tensor_scatter_args args = {
        weft_general_launch(&lined_up, "index/general_tensor_scatter", 1, launch),
        axis + rank - x->rank, (int)x->size[axis], (int)updates->size[axis],
        weft_arguments_integer(&call->arguments, "outside") == WRAPS};
    args.general.views[0] = weft_view_args(&problem->views[0], rank);
    weft_text_add(&launch->options, " -DIN_PLACE=%d", problem->updates_in_place);
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

static const weft_variant variants[] = {{"general", plan_general}, {NULL}};
static const char *const outcomes[] = {
    [IS_ERROR] = "error", [SKIPS] = "skip", [WRAPS] = "wrap", NULL};

const weft_op weft_tensor_scatter_ops[] = {
    {.name = "tensor_scatter",
     .summary = "x with the updates written along an axis from each start on, as in a cache",
     .family = WEFT_FAMILY_INDEX,
     .input_names = "x starts updates",
     .fewest_inputs = 3,
     .most_inputs = 3,
     .parameters = WEFT_PARAMETERS(
         {"axis", "of the positions", WEFT_INTEGER, .fallback = -2},
         {"outside", "what a position outside the axis does", WEFT_CHOICE, .choices = outcomes}),
     .arithmetic = WEFT_LOOKS_UP,
     .updates_first_input = true,
     .infer = infer,
     .variants = variants},
    {NULL},
};

weft_status weft_tensor_scatter(weft_tensor *x, weft_tensor *starts, weft_tensor *updates, int axis,
                                const weft_result *result, weft_tensor **y) {
    return weft_run("tensor_scatter", (weft_tensor *[]){x, starts, updates}, 3,
                    WEFT_ARGUMENTS(WEFT_GIVEN(axis)), result, y);
}
