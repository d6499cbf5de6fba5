/* The view ops: identity, relabel, flatten, reshape, permute (a transpose) and slice. This file has
 * their shape inference, rows in the op table and typed C functions. Each op has a view_ function,
 * which gives the result as a view of the input's buffer where strides can express it, and a move_
 * function, which gives the movement (layouts/movement.h) for when the data must be copied. */
#include <inttypes.h>

#include "base/integers.h"
#include "ops/core/families.h"

static weft_status infer_identity(weft_call *call) {
    call->output.shape = call->inputs[0].shape;
    return WEFT_OK;
}

static weft_status infer_flatten(weft_call *call) {
    const weft_shape *shape = &call->inputs[0].shape;
    int start, end;
    WEFT_TRY(weft_shape_axis(shape, weft_arguments_integer(&call->arguments, "start"), &start));
    WEFT_TRY(weft_shape_axis(shape, weft_arguments_integer(&call->arguments, "end"), &end));
    if (start > end)
        return WEFT_REFUSE("start, axis %d, comes after end, axis %d", start, end);
    for (int axis = 0; axis < start; axis++)
        weft_shape_append(&call->output.shape, shape->size[axis]);
    weft_shape_append(&call->output.shape,
                      weft_shape_product(shape, start, (int)weft_min(end + 1, shape->rank)));
    for (int axis = end + 1; axis < shape->rank; axis++)
        weft_shape_append(&call->output.shape, shape->size[axis]);
    return WEFT_OK;
}

static weft_status infer_reshape(weft_call *call) {
    weft_shape *shape = &call->output.shape;
    int rank = weft_arguments_list(&call->arguments, "shape")->count, open_axis = -1;
    if (rank > WEFT_MAX_RANK)
        return WEFT_REFUSE("a tensor has 0 to %d axes, not %d", WEFT_MAX_RANK, rank);
    int64_t count = weft_shape_count(&call->inputs[0].shape), known = 1;
    if (rank == 0 && count != 1)
        return WEFT_REFUSE("shape= is missing: the sizes, of which one may be -1");
    for (int axis = 0; axis < rank; axis++) {
        int64_t size = weft_arguments_integer_or(&call->arguments, "shape", axis, 0);
        if (size < -1 || (size == -1 && open_axis >= 0))
            return WEFT_REFUSE("shape has %" PRId64 " on axis %d; sizes are 0 or more, and one may "
                               "be -1",
                               size, axis);
        open_axis = size == -1 ? axis : open_axis;
        known = size == -1 ? known : weft_multiply(known, size);
        weft_shape_append(shape, size);
    }
    if (open_axis < 0 ? known != count : known == 0 || count % known != 0)
        return WEFT_REFUSE("%s has %" PRId64 " elements, which don't make the shape %s",
                           weft_shape_text(&call->inputs[0].shape).text, count,
                           weft_shape_text(shape).text);
    if (open_axis >= 0)
        shape->size[open_axis] = count / known;
    return WEFT_OK;
}

static bool view_reshaped(const weft_call *call, const weft_view *input, weft_view *result) {
    return weft_view_reshape(input, &call->output.shape, result);
}

static weft_movement move_reshaped(const weft_call *call) {
    return weft_movement_between(&call->inputs[0].shape, &call->output.shape);
}

/* Reads and checks permute's `axes`: axis k of the result is axis order[k] of the input. */
static weft_status read_order(const weft_call *call, int *order) {
    const weft_shape *shape = &call->inputs[0].shape;
    int count = weft_arguments_list(&call->arguments, "axes")->count;
    if (count != shape->rank)
        return WEFT_REFUSE("axes must name each of the %d axes of %s, and names %d", shape->rank,
                           weft_shape_text(shape).text, count);
    bool is_named[WEFT_MAX_RANK] = {0};
    for (int place = 0; place < count; place++) {
        int64_t given = weft_arguments_integer_or(&call->arguments, "axes", place, 0);
        WEFT_TRY(weft_shape_axis(shape, given, &order[place]));
        if (is_named[order[place]])
            return WEFT_REFUSE("axes names axis %d twice", order[place]);
        is_named[order[place]] = true;
    }
    return WEFT_OK;
}

static weft_status infer_permute(weft_call *call) {
    int order[WEFT_MAX_RANK] = {0};
    WEFT_TRY(read_order(call, order));
    for (int axis = 0; axis < call->inputs[0].shape.rank; axis++)
        weft_shape_append(&call->output.shape, call->inputs[0].shape.size[order[axis]]);
    return WEFT_OK;
}

static bool view_permuted(const weft_call *call, const weft_view *input, weft_view *result) {
    int order[WEFT_MAX_RANK];
    read_order(call, order);
    *result = weft_view_permute(input, order);
    return true;
}

static weft_movement move_permuted(const weft_call *call) {
    int order[WEFT_MAX_RANK];
    read_order(call, order);
    weft_movement movement = move_reshaped(call);
    weft_movement_reorder(&movement, call->inputs[0].shape.rank, call->inputs[0].shape.size, order);
    return movement;
}

/* Resolves a slice's start or stop as Python does: a negative one counts from the end, and one
 * outside the axis is clamped. */
static int64_t resolve_bound(int64_t place, int64_t size) {
    return weft_clamp(place < 0 ? place + size : place, 0, size);
}

static weft_window window_of(const weft_call *call) {
    const weft_arguments *arguments = &call->arguments;
    weft_window window = weft_window_over(&call->inputs[0].shape);
    for (int axis = 0; axis < window.shape.rank; axis++) {
        int64_t size = window.shape.size[axis];
        int64_t start =
            resolve_bound(weft_arguments_integer_or(arguments, "starts", axis, 0), size);
        int64_t stop =
            resolve_bound(weft_arguments_integer_or(arguments, "stops", axis, size), size);
        int64_t step = weft_arguments_integer_or(arguments, "steps", axis, 1);
        window.start[axis] = start;
        window.shape.size[axis] = weft_divide_up(weft_max(stop - start, 0), step);
        window.step[axis] = window.shape.size[axis] > 1 ? step : 1;
    }
    return window;
}

static weft_status infer_slice(weft_call *call) {
    const weft_shape *shape = &call->inputs[0].shape;
    for (const weft_parameter *parameter = call->op->parameters; parameter->name; parameter++) {
        int count = weft_arguments_list(&call->arguments, parameter->name)->count;
        if (count > shape->rank)
            return WEFT_REFUSE("%s has %d numbers, and %s only %d axes", parameter->name, count,
                               weft_shape_text(shape).text, shape->rank);
    }
    call->output.shape = window_of(call).shape;
    return WEFT_OK;
}

static bool view_sliced(const weft_call *call, const weft_view *input, weft_view *result) {
    weft_window window = window_of(call);
    return weft_view_slice(input, &window, result);
}

static weft_movement move_sliced(const weft_call *call) {
    weft_movement movement = move_reshaped(call);
    movement.source = window_of(call);
    return movement;
}

#define VIEW(op, kind, text)                                                                       \
    .name = #op, .summary = (text), WEFT_MOVEMENT_OP, .infer = infer_##op, .as_view = view_##kind, \
    .movement = move_##kind

const weft_op weft_view_ops[] = {
    {VIEW(identity, reshaped, "the same tensor")},
    {.name = "relabel",
     .summary = "the same bytes, with the scale and zero point of to=, or none",
     WEFT_ONE_INPUT,
     .arithmetic = WEFT_RELABELS,
     .function = "copy",
     .family = WEFT_FAMILY_MOVEMENT,
     .variants = weft_movement_variants,
     .infer = infer_identity,
     .as_view = view_reshaped,
     .movement = move_reshaped},
    {VIEW(flatten, reshaped, "joins a range of axes, in logical order"),
     .parameters = WEFT_PARAMETERS({"start", "the first axis", WEFT_INTEGER},
                                   {"end", "the last axis", WEFT_INTEGER, .fallback = -1})},
    {VIEW(reshape, reshaped, "another shape, in logical order"),
     .parameters = WEFT_PARAMETERS({"shape", "the sizes, of which one may be -1; none for a scalar",
                                    WEFT_INTEGERS, .presence = WEFT_OPTIONAL})},
    {VIEW(permute, permuted, "reorders the axes"),
     .parameters = WEFT_PARAMETERS({"axes", "the input's axis for each of the result's",
                                    WEFT_INTEGERS, .presence = WEFT_OPTIONAL})},
    {VIEW(slice, sliced, "start:stop:step on each axis, as in Python"),
     .parameters = WEFT_PARAMETERS(
         {"starts", "from axis 0 on; by default 0", WEFT_INTEGERS, .presence = WEFT_OPTIONAL},
         {"stops", "by default the end", WEFT_INTEGERS, .presence = WEFT_OPTIONAL},
         {"steps", "by default 1", WEFT_INTEGERS, WEFT_POSITIVE, WEFT_OPTIONAL})},
    {NULL},
};

weft_status weft_flatten(weft_tensor *x, int start, int end, const weft_result *result,
                         weft_tensor **y) {
    return WEFT_RUN_ON_X("flatten", WEFT_GIVEN(start), WEFT_GIVEN(end));
}

weft_status weft_reshape(weft_tensor *x, weft_shape shape, const weft_result *result,
                         weft_tensor **y) {
    return WEFT_RUN_ON_X("reshape", weft_shape_argument("shape", &shape));
}

weft_status weft_permute(weft_tensor *x, weft_list axes, const weft_result *result,
                         weft_tensor **y) {
    return WEFT_RUN_ON_X("permute", WEFT_GIVEN_LIST(axes));
}

weft_status weft_slice(weft_tensor *x, weft_list starts, weft_list stops, weft_list steps,
                       const weft_result *result, weft_tensor **y) {
    return WEFT_RUN_ON_X("slice", WEFT_GIVEN_LIST(starts), WEFT_GIVEN_LIST(stops),
                         WEFT_GIVEN_LIST(steps));
}

WEFT_UNARY_FUNCTION(identity)
