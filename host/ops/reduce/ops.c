/* Reductions over any set of axes. */
#include "ops/reduce/ops.h"

#include "cl_kernels/reduce/args.h"
#include "ops/core/families.h"
#include "ops/core/general.h"
#include "ops/cpu/tile.h"
#include "ops/gpu/tree.h"

static bool has_axis(unsigned axes, int axis) {
    return axes >> axis & 1;
}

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

/* Those that the output lacks, or has with size 1. */
static unsigned broadcast_axes(const weft_call *call) {
    int rank = call->inputs[0].shape.rank, added = rank - call->output.shape.rank;
    unsigned axes = 0;
    for (int axis = 0; axis < rank; axis++)
        axes |= (unsigned)(axis < added || call->output.shape.size[axis - added] == 1) << axis;
    return axes;
}

static weft_status read_axes(const weft_call *call, unsigned *axes) {
    const char *name = call->op->parameters[0].name;
    int count = weft_arguments_list(&call->arguments, name)->count;
    *axes = count ? 0 : ~0U;
    for (int place = 0; place < count; place++) {
        int axis;
        WEFT_TRY(weft_shape_axis(&call->inputs[0].shape,
                                 weft_arguments_integer_or(&call->arguments, name, place, 0),
                                 &axis));
        if (has_axis(*axes, axis))
            return WEFT_REFUSE("%s names axis %d twice", name, axis);
        *axes |= 1U << axis;
    }
    return WEFT_OK;
}

/* The shape with size 1 on the axes that are kept. */
static weft_shape terms_of(const weft_shape *shape, unsigned axes) {
    weft_shape terms = *shape;
    for (int axis = 0; axis < shape->rank; axis++)
        terms.size[axis] = has_axis(axes, axis) ? shape->size[axis] : 1;
    return terms;
}

static weft_status infer_sum(weft_call *call) {
    const weft_shape *shape = &call->inputs[0].shape;
    unsigned axes;
    WEFT_TRY(read_axes(call, &axes));
    for (int axis = 0; axis < shape->rank; axis++)
        if (!has_axis(axes, axis) || weft_arguments_integer(&call->arguments, "keepdims"))
            weft_shape_append(&call->output.shape, has_axis(axes, axis) ? 1 : shape->size[axis]);
    return WEFT_OK;
}

static weft_status infer_extreme(weft_call *call) {
    unsigned axes;
    WEFT_TRY(read_axes(call, &axes));
    weft_shape terms = terms_of(&call->inputs[0].shape, axes);
    if (weft_shape_count(&terms) == 0)
        return WEFT_REFUSE("%s has no elements along the axes to reduce, so none to choose",
                           weft_shape_text(&call->inputs[0].shape).text);
    return infer_sum(call);
}

static bool finds_indices(const weft_problem *problem) {
    return problem->call->op->arithmetic == WEFT_FINDS_INDICES;
}

bool weft_reduce_general(const weft_problem *problem, unsigned axes, weft_launch *launch) {
    const weft_view *input = &problem->views[1];
    /* Terms are taken in memory order, unless their numbers are the result. */
    weft_shape shape = terms_of(&input->shape, axes);
    weft_view terms = weft_view_dense(&shape, WEFT_NCHW);
    for (int axis = 0; axis < shape.rank && !finds_indices(problem); axis++)
        terms.stride[axis] = axis == input->block_axis ? 0 : input->stride[axis];
    int64_t count = weft_shape_count(&shape);
    int items_per_output = weft_general_items_per_output(
        problem, count, has_axis(axes, weft_view_innermost_axis(input)));
    reduce_args args = {weft_general_launch(problem, "reduce/general", items_per_output, launch),
                        weft_order_args(&terms, weft_general_rank(problem))};
    args.general.numbers.terms = (float)count;
    weft_text_add(&launch->options, " -DREDUCE_%s", weft_problem_function(problem));
    WEFT_LAUNCH_SET_ARGS(launch, args);
    return true;
}

/* Digit k is the input's axis k. One more, of size 1, can grow over the output's padding lanes
 * where its blocked axis is a reduced one. */
static weft_nest nest_of(const weft_problem *problem, unsigned axes) {
    const weft_shape *shape = &problem->views[1].shape;
    int spare = shape->rank, blocked = problem->views[0].block_axis;
    weft_nest nest = {.loop_count = spare + 1};
    weft_spelling spellings[] = {weft_spelling_plain(spare), weft_spelling_plain(spare)};
    nest.size[spare] = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        nest.size[axis] = shape->size[axis];
        if (has_axis(axes, axis))
            spellings[0].axis[axis] = -1;
    }
    if (blocked >= 0 && has_axis(axes, blocked))
        spellings[0].axis[spare] = blocked;
    weft_nest_place(&nest, problem->views, spellings, 2);
    if (finds_indices(problem)) {
        weft_shape terms = terms_of(shape, axes);
        weft_affine_index *position = weft_nest_add_affine(&nest, WEFT_AFFINE_POSITION, 0);
        for (int axis = 0; axis < terms.rank; axis++)
            if (has_axis(axes, axis))
                position->step[axis] = weft_shape_product(&terms, axis + 1, terms.rank);
    }
    return nest;
}

static int64_t count_terms(const weft_problem *problem, unsigned axes) {
    weft_shape terms = terms_of(&problem->views[1].shape, axes);
    return weft_shape_count(&terms);
}

bool weft_reduce_tile(const weft_problem *problem, unsigned axes, weft_launch *launch) {
    weft_nest nest = nest_of(problem, axes);
    return weft_problem_suits_cpu_vectors(problem) &&
           weft_tile_reduce(problem, &nest, count_terms(problem, axes), launch);
}

bool weft_reduce_tree(const weft_problem *problem, unsigned axes, weft_launch *launch) {
    weft_nest nest = nest_of(problem, axes);
    tree_args args = {.nest.numbers.terms = (float)count_terms(problem, axes)};
    weft_text_add(&launch->options, " -DREDUCE_%s", weft_problem_function(problem));
    return weft_tree_reduce(problem, &nest, args, launch);
}

/* The job as if `keepdims` were set, and its axes. */
static weft_problem keeping_axes(const weft_problem *problem, unsigned *axes) {
    weft_problem kept = *problem;
    if (problem->call->op->sums_to_shape)
        *axes = broadcast_axes(problem->call);
    else
        read_axes(problem->call, axes);
    int rank = problem->views[1].shape.rank;
    for (int axis = 0; kept.views[0].shape.rank < rank; axis++)
        if (has_axis(*axes, axis))
            kept.views[0] = weft_view_insert_axis(&kept.views[0], axis);
    return kept;
}

static bool plan_general(const weft_problem *problem, weft_launch *launch) {
    unsigned axes;
    weft_problem kept = keeping_axes(problem, &axes);
    return weft_reduce_general(&kept, axes, launch);
}

static bool plan_tile(const weft_problem *problem, weft_launch *launch) {
    unsigned axes;
    weft_problem kept = keeping_axes(problem, &axes);
    return weft_reduce_tile(&kept, axes, launch);
}

static bool plan_tree(const weft_problem *problem, weft_launch *launch) {
    unsigned axes;
    weft_problem kept = keeping_axes(problem, &axes);
    return weft_reduce_tree(&kept, axes, launch);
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
    {REDUCTION(mean, WEFT_MAKES_FRACTIONS, infer_sum, "the average"), OVER_AXES},
    {REDUCTION(sum, WEFT_SUMS, infer_sum, "the total"), OVER_AXES},
    {REDUCTION(prod, WEFT_KEEPS_INTEGERS, infer_sum, "the product"), OVER_AXES},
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
