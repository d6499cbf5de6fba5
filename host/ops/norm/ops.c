/* The norm family's ops: softmax, log_softmax and the norms. Each measures a normalization group of
 * elements, and then scales every element by its group's statistics. This file has their shape
 * rules, their rows of the op table, and their typed calls. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"
#include "ops/norm/planners.h"

static weft_status infer_softmax(weft_call *call) {
    int axis;
    call->output.shape = call->inputs[0].shape;
    return weft_call_axis(call, &axis);
}

static int weight_input(const weft_call *call) {
    return 1 + call->op->adds_residual;
}

static weft_status check_residual(const weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape, *residual = &call->inputs[1].shape;
    bool fits = residual->rank <= x->rank;
    for (int place = 1; fits && place <= residual->rank; place++)
        fits = weft_shape_size_from_end(residual, place) == 1 ||
               weft_shape_size_from_end(residual, place) == weft_shape_size_from_end(x, place);
    return fits ? WEFT_OK
                : WEFT_REFUSE("the residual is %s, and must broadcast to x, which is %s",
                              weft_shape_text(residual).text, weft_shape_text(x).text);
}

/* The weight and the bias, where given, must have the shape `wanted`. */
static weft_status check_weights(const weft_call *call, const weft_shape *wanted,
                                 const char *what) {
    for (int input = weight_input(call); input < call->input_count; input++)
        if (!weft_shape_equal(&call->inputs[input].shape, wanted))
            return WEFT_REFUSE("%s is %s, and must be %s: one value for each %s of x, which is %s",
                               input == weight_input(call) ? "weight" : "bias",
                               weft_shape_text(&call->inputs[input].shape).text,
                               weft_shape_text(wanted).text, what,
                               weft_shape_text(&call->inputs[0].shape).text);
    return WEFT_OK;
}

static weft_status infer_over_last_axes(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    weft_shape normalized = {0};
    int first;
    WEFT_TRY(weft_call_axis(call, &first));
    for (int axis = first; axis < x->rank; axis++)
        weft_shape_append(&normalized, x->size[axis]);
    call->output.shape = *x;
    if (call->op->adds_residual)
        WEFT_TRY(check_residual(call));
    const weft_shape *weight = &call->inputs[weight_input(call)].shape;
    if (call->input_count > weight_input(call) && weight->rank != normalized.rank &&
        weight->rank >= 1 && weight->rank <= x->rank)
        return WEFT_REFUSE("weight is %s, and must be %s, as x (%s) is from `axis` on; to "
                           "normalise %d axes, give axis=%d",
                           weft_shape_text(weight).text, weft_shape_text(&normalized).text,
                           weft_shape_text(x).text, weight->rank, -weight->rank);
    return check_weights(call, &normalized, "place from `axis` on");
}

static weft_status infer_group_norm(weft_call *call) {
    const weft_shape *x = &call->inputs[0].shape;
    int64_t groups = weft_arguments_integer(&call->arguments, "groups");
    WEFT_TRY(weft_shape_check_channels(x));
    if (x->size[1] % groups != 0)
        return WEFT_REFUSE("groups=%" PRId64 " must divide the %" PRId64
                           " channels of %s; 1 and their number always do",
                           groups, x->size[1], weft_shape_text(x).text);
    call->output.shape = *x;
    return check_weights(call, &WEFT_SHAPE(x->size[1]), "channel");
}

static bool has_channel_groups(const weft_call *call) {
    return call->op->norm_axes == WEFT_OVER_CHANNEL_GROUPS;
}

/* The shape of one normalization group, with size 1 on the axes that a group does not span. */
static weft_shape norm_group_of(const weft_call *call) {
    weft_shape norm_group = call->output.shape;
    int first = 1;
    if (has_channel_groups(call))
        norm_group.size[1] /= weft_arguments_integer(&call->arguments, "groups");
    else
        weft_call_axis(call, &first);
    for (int axis = 0; axis < norm_group.rank; axis++)
        if (axis < first || (axis > first && call->op->norm_axes == WEFT_OVER_ONE_AXIS))
            norm_group.size[axis] = 1;
    return norm_group;
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    weft_problem broadcast = weft_problem_broadcast(problem, has_channel_groups(problem->call));
    weft_shape norm_group = norm_group_of(problem->call);
    return weft_norm_plan_general(&broadcast, &norm_group, launch);
}

static bool plan_rows(const weft_problem *problem, weft_launch *launch) {
    weft_problem broadcast = weft_problem_broadcast(problem, has_channel_groups(problem->call));
    weft_shape norm_group = norm_group_of(problem->call);
    return weft_norm_plan_rows(&broadcast, &norm_group, launch);
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    weft_shape norm_group = norm_group_of(problem->call);
    return problem->call->op->norm_axes == WEFT_OVER_ONE_AXIS &&
           weft_norm_plan_tile(problem, &norm_group, launch);
}

static bool plan_tree(const weft_problem *problem, weft_launch *launch) {
    weft_problem broadcast = weft_problem_broadcast(problem, has_channel_groups(problem->call));
    weft_shape norm_group = norm_group_of(problem->call);
    return weft_norm_plan_tree(&broadcast, &norm_group, launch);
}

static const weft_variant variants[] = {{"general", plan_general},
                                        {"tile", plan_tile},
                                        {"rows", plan_rows},
                                        {"tree", plan_tree},
                                        {NULL}};

static const weft_parameter along_axis[] = {
    {"axis", "along which the exponentials sum to 1", WEFT_INTEGER, .fallback = -1},
    {NULL},
};

#define SOFTMAX(op, text)                                                                          \
    .name = #op, .summary = (text), WEFT_ONE_INPUT, .parameters = along_axis,                      \
    .arithmetic = WEFT_MAKES_FRACTIONS, .may_run_in_place = true, .infer = infer_softmax,          \
    .norm_axes = WEFT_OVER_ONE_AXIS, .family = WEFT_FAMILY_NORM, .variants = variants

#define NORM(op, statistics, text)                                                                 \
    .name = #op, .summary = (text), .arithmetic = WEFT_FLOATS_ONLY, .function = #statistics,       \
    .may_run_in_place = true, .family = WEFT_FAMILY_NORM, .variants = variants

#define EPSILON                                                                                    \
    { "eps", "added under the square root", WEFT_REAL, WEFT_NOT_NEGATIVE, .fallback = 1e-5 }

static const weft_parameter from_axis[] = {
    {"axis", "the first of the axes that are normalised", WEFT_INTEGER, .fallback = -1},
    EPSILON,
    {NULL},
};

#define OVER_LAST_AXES                                                                             \
    .norm_axes = WEFT_OVER_LAST_AXES, .parameters = from_axis, .infer = infer_over_last_axes
#define INPUTS(names, fewest, most)                                                                \
    .input_names = (names), .fewest_inputs = (fewest), .most_inputs = (most)

const weft_op weft_norm_ops[] = {
    {SOFTMAX(softmax, "exp(x) over its sum along an axis")},
    {SOFTMAX(log_softmax, "the logarithm of softmax, without its underflow")},
    {NORM(layer_norm, moments, "(x - mean) / sqrt(var + eps) * weight + bias, over the last axes"),
     INPUTS("x [weight bias]", 1, 3), OVER_LAST_AXES},
    {NORM(rms_norm, squares, "x / sqrt(mean(x^2) + eps) * weight, over the last axes"),
     INPUTS("x [weight]", 1, 2), OVER_LAST_AXES},
    {NORM(add_layer_norm, moments, "layer_norm of x + residual, in one pass"),
     INPUTS("x residual [weight bias]", 2, 4), OVER_LAST_AXES, .adds_residual = true},
    {NORM(add_rms_norm, squares, "rms_norm of x + residual, in one pass"),
     INPUTS("x residual [weight]", 2, 3), OVER_LAST_AXES, .adds_residual = true},
    {NORM(group_norm, moments,
          "(x - mean) / sqrt(var + eps) * weight + bias, by groups of channels"),
     INPUTS("x [weight bias]", 1, 3), .infer = infer_group_norm,
     .norm_axes = WEFT_OVER_CHANNEL_GROUPS, .channels_first = true,
     .parameters = WEFT_PARAMETERS(
         {"groups", "how many the channels form", WEFT_INTEGER, WEFT_POSITIVE, WEFT_REQUIRED},
         EPSILON)},
    {NULL},
};

// clang-format off
WEFT_FUNCTION_WITH(softmax, int, axis)
WEFT_FUNCTION_WITH(log_softmax, int, axis)

/* The last two of `inputs`, from `weight` on, are the optional weight and bias. */
static weft_status run_norm(const char *op, weft_tensor *const *inputs, int weight,
                            const weft_argument *arguments, const weft_result *result,
                            weft_tensor **y) {
    if (inputs[weight + 1] && !inputs[weight])
        return WEFT_REFUSE("%s: a bias needs a weight; give one of ones", op);
    int count = weight + (inputs[weight] != NULL) + (inputs[weight + 1] != NULL);
    return weft_run(op, inputs, count, arguments, result, y);
}
// clang-format on

weft_status weft_layer_norm(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, int axis,
                            double epsilon, const weft_result *result, weft_tensor **y) {
    return run_norm("layer_norm", (weft_tensor *[]){x, weight, bias}, 1,
                    WEFT_ARGUMENTS(WEFT_GIVEN(axis), WEFT_NUMBERS("eps", epsilon)), result, y);
}

weft_status weft_rms_norm(weft_tensor *x, weft_tensor *weight, int axis, double epsilon,
                          const weft_result *result, weft_tensor **y) {
    return run_norm("rms_norm", (weft_tensor *[]){x, weight, NULL}, 1,
                    WEFT_ARGUMENTS(WEFT_GIVEN(axis), WEFT_NUMBERS("eps", epsilon)), result, y);
}

weft_status weft_add_layer_norm(weft_tensor *x, weft_tensor *residual, weft_tensor *weight,
                                weft_tensor *bias, int axis, double epsilon,
                                const weft_result *result, weft_tensor **y) {
    return run_norm("add_layer_norm", (weft_tensor *[]){x, residual, weight, bias}, 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN(axis), WEFT_NUMBERS("eps", epsilon)), result, y);
}

weft_status weft_add_rms_norm(weft_tensor *x, weft_tensor *residual, weft_tensor *weight, int axis,
                              double epsilon, const weft_result *result, weft_tensor **y) {
    return run_norm("add_rms_norm", (weft_tensor *[]){x, residual, weight, NULL}, 2,
                    WEFT_ARGUMENTS(WEFT_GIVEN(axis), WEFT_NUMBERS("eps", epsilon)), result, y);
}

weft_status weft_group_norm(weft_tensor *x, weft_tensor *weight, weft_tensor *bias, int groups,
                            double epsilon, const weft_result *result, weft_tensor **y) {
    return run_norm("group_norm", (weft_tensor *[]){x, weight, bias}, 1,
                    WEFT_ARGUMENTS(WEFT_GIVEN(groups), WEFT_NUMBERS("eps", epsilon)), result, y);
}
