/* The reduce family's ops, which combine the elements along any of the input's axes: their shape
 * rules, their rows of the op table, and their typed calls. */
#include "ops/core/families.h"
#include "ops/reduce/planners.h"
#include "ops/reduce/terms.h"

static weft_status infer_to_shape(weft_call *call) {
    const weft_shape *grad = &call->inputs[0].shape;
    int rank = weft_arguments_list(&call->arguments, "shape")->count;
    if (rank > grad->rank)
        return WEFT_REFUSE("shape has %d axes, and grad, %s, only %d; give the shape that was "
                           "broadcast to it",
                           rank, weft_shape_text(grad).text, grad->rank);
    for (int axis = 0; axis < rank; axis++)
        weft_shape_append(&call->output.shape,
                          weft_arguments_integer_or(&call->arguments, "shape", axis, 0));
    const int64_t *size = call->output.shape.size;
    for (int axis = 0; axis < rank; axis++)
        if (size[axis] != 1 && size[axis] != grad->size[grad->rank - rank + axis])
            return WEFT_REFUSE(
                "%s does not broadcast to grad, %s; counted from the last axis, each "
                "of its sizes must be grad's or 1",
                weft_shape_text(&call->output.shape).text, weft_shape_text(grad).text);
    return WEFT_OK;
}

/* The axes that sum_to_shape reduces, as bits: those that the output lacks, or has with size 1. */
static unsigned broadcast_axes(const weft_call *call) {
    int rank = call->inputs[0].shape.rank, added = rank - call->output.shape.rank;
    unsigned axes = 0;
    for (int axis = 0; axis < rank; axis++)
        axes |= (unsigned)(axis < added || call->output.shape.size[axis - added] == 1) << axis;
    return axes;
}

/* The axes that the op's first argument names, as bits. If it names none, all are reduced. */
static weft_status read_axes(const weft_call *call, unsigned *axes) {
    const char *name = call->op->parameters[0].name;
    int count = weft_arguments_list(&call->arguments, name)->count;
    *axes = count ? 0 : ~0U;
    for (int place = 0; place < count; place++) {
        int axis;
        WEFT_TRY(weft_shape_axis(&call->inputs[0].shape,
                                 weft_arguments_integer_or(&call->arguments, name, place, 0),
                                 &axis));
        if (weft_axes_include(*axes, axis))
            return WEFT_REFUSE("%s names axis %d twice", name, axis);
        *axes |= 1U << axis;
    }
    return WEFT_OK;
}

/* The shape rule of any reduction over the axes that an argument names. */
static weft_status infer_reduced(weft_call *call) {
    const weft_shape *shape = &call->inputs[0].shape;
    unsigned axes;
    WEFT_TRY(read_axes(call, &axes));
    for (int axis = 0; axis < shape->rank; axis++)
        if (!weft_axes_include(axes, axis) || weft_arguments_integer(&call->arguments, "keepdims"))
            weft_shape_append(&call->output.shape,
                              weft_axes_include(axes, axis) ? 1 : shape->size[axis]);
    return WEFT_OK;
}

/* The largest or smallest of no elements is undefined, unlike their sum or product. */
static weft_status infer_extreme(weft_call *call) {
    unsigned axes;
    WEFT_TRY(read_axes(call, &axes));
    weft_shape terms = weft_reduce_terms_shape(&call->inputs[0].shape, axes);
    if (weft_shape_count(&terms) == 0)
        return WEFT_REFUSE("%s has no elements along the axes to reduce, so none to choose",
                           weft_shape_text(&call->inputs[0].shape).text);
    return infer_reduced(call);
}

/* Returns the problem as the planners take it: as if `keepdims` were set. `axes` gets the bits of
 * the reduced axes. */
static weft_problem with_kept_axes(const weft_problem *problem, unsigned *axes) {
    weft_problem kept = *problem;
    if (problem->call->op->sums_to_shape)
        *axes = broadcast_axes(problem->call);
    else
        read_axes(problem->call, axes);
    int rank = problem->views[1].shape.rank;
    for (int axis = 0; kept.views[0].shape.rank < rank; axis++)
        if (weft_axes_include(*axes, axis))
            kept.views[0] = weft_view_insert_axis(&kept.views[0], axis);
    return kept;
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    unsigned axes;
    weft_problem kept = with_kept_axes(problem, &axes);
    return weft_reduce_plan_general(&kept, axes, launch);
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    unsigned axes;
    weft_problem kept = with_kept_axes(problem, &axes);
    return weft_reduce_plan_tile(&kept, axes, launch);
}

static bool plan_tree(const weft_problem *problem, weft_launch *launch) {
    unsigned axes;
    weft_problem kept = with_kept_axes(problem, &axes);
    return weft_reduce_plan_tree(&kept, axes, launch);
}

static const weft_variant variants[] = {
    {"general", plan_general}, {"tile", plan_tile}, {"tree", plan_tree}, {NULL}};

#define KEEPDIMS                                                                                   \
    { "keepdims", "leaves the reduced axes in, with size 1", WEFT_FLAG }

static const weft_parameter over_axes[] = {
    {"axes", "to reduce; by default all", WEFT_INTEGERS, .presence = WEFT_OPTIONAL},
    KEEPDIMS,
    {NULL},
};

#define REDUCTION(op, kind, rule, text)                                                            \
    .name = #op, .summary = (text), WEFT_ONE_INPUT, .arithmetic = (kind), .infer = (rule),         \
    .family = WEFT_FAMILY_REDUCE, .variants = variants
#define OVER_AXES .parameters = over_axes

const weft_op weft_reduce_ops[] = {
    {REDUCTION(mean, WEFT_MAKES_FRACTIONS, infer_reduced, "the average"), OVER_AXES},
    {REDUCTION(sum, WEFT_SUMS, infer_reduced, "the total"), OVER_AXES},
    {REDUCTION(prod, WEFT_KEEPS_INTEGERS, infer_reduced, "the product"), OVER_AXES},
    {REDUCTION(amax, WEFT_KEEPS_INTEGERS, infer_extreme, "the largest value"), OVER_AXES},
    {REDUCTION(amin, WEFT_KEEPS_INTEGERS, infer_extreme, "the smallest value"), OVER_AXES},
    {REDUCTION(argmax, WEFT_FINDS_INDICES, infer_extreme, "where the largest value first is"),
     .parameters = WEFT_PARAMETERS({"axis", "to search along; by default the flattened tensor",
                                    WEFT_INTEGER, .presence = WEFT_OPTIONAL},
                                   KEEPDIMS)},
    {.name = "sum_to_shape",
     .summary = "the gradient of a broadcast: sums over the axes that it added or stretched",
     .input_names = "grad",
     .fewest_inputs = 1,
     .most_inputs = 1,
     .parameters = WEFT_PARAMETERS({"shape", "that was broadcast; none for a scalar", WEFT_INTEGERS,
                                    WEFT_NOT_NEGATIVE, WEFT_OPTIONAL}),
     .arithmetic = WEFT_SUMS,
     .function = "sum",
     .sums_to_shape = true,
     .infer = infer_to_shape,
     .family = WEFT_FAMILY_REDUCE,
     .variants = variants},
    {NULL},
};

weft_status weft_argmax(weft_tensor *x, int axis, bool keepdims, const weft_result *result,
                        weft_tensor **y) {
    return WEFT_RUN_ON_X("argmax", WEFT_GIVEN(axis), WEFT_GIVEN(keepdims));
}

weft_status weft_sum_to_shape(weft_tensor *grad, weft_shape shape, const weft_result *result,
                              weft_tensor **y) {
    return weft_run("sum_to_shape", &grad, 1, WEFT_ARGUMENTS(weft_shape_argument("shape", &shape)),
                    result, y);
}

#define FUNCTION(op)                                                                               \
    weft_status weft_##op(weft_tensor *x, weft_list axes, bool keepdims,                           \
                          const weft_result *result, weft_tensor **y) {                            \
        return WEFT_RUN_ON_X(#op, WEFT_GIVEN_LIST(axes), WEFT_GIVEN(keepdims));                    \
    }

FUNCTION(mean)
FUNCTION(sum)
FUNCTION(prod)
FUNCTION(amax)
FUNCTION(amin)
