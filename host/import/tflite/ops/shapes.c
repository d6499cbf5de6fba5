/* The ops that read a tensor's shape, that reshape, transpose, broadcast or tile it, and that make
 * a tensor from a shape or a range. A tensor's `held` is the net's value for it, whose axis k is
 * the model's axis `order.axes[k]`. */
#include <inttypes.h>

#include "import/tflite/op.h"

/* The sizes of a shape, as a constant of i32. */
static weft_permuted vector_of(weft_builder *b, weft_shape shape) {
    weft_value *vector;
    int32_t *sizes = weft_tflite_table(b, shape.rank, &vector);
    for (int axis = 0; sizes && axis < shape.rank; axis++)
        sizes[axis] = (int32_t)shape.size[axis];
    return weft_from_model_order(vector);
}

static weft_shape given_shape(weft_builder *b, const weft_tflite_call *call, int input) {
    return weft_integers_as_shape(b, weft_tflite_integers(b, call, input, "the shape"));
}

static weft_permuted shape_of(weft_builder *b, const weft_tflite_call *call) {
    return vector_of(b, weft_model_sizes(call->x));
}

static weft_permuted rank_of(weft_builder *b, const weft_tflite_call *call) {
    return weft_from_model_order(weft_scalar(b, WEFT_I32, weft_rank(call->x.held)));
}

static weft_permuted broadcast_args(weft_builder *b, const weft_tflite_call *call) {
    weft_shape first = given_shape(b, call, 0), second = given_shape(b, call, 1), both = {0};
    for (int from_end = (int)weft_max(first.rank, second.rank); from_end > 0; from_end--) {
        int64_t size = weft_shape_size_from_end(&first, from_end);
        int64_t other = weft_shape_size_from_end(&second, from_end);
        if (size != other && size != 1 && other != 1)
            WEFT_MALFORMED(b, "%" PRId64 " and %" PRId64 " don't broadcast", size, other);
        weft_shape_append(&both, size == 1 ? other : size);
    }
    return vector_of(b, both);
}

/* Old files have the shape as an option, in which a single 0 stands for a scalar. */
static weft_permuted reshape(weft_builder *b, const weft_tflite_call *call) {
    const weft_value *sizes = call->inputs[1].held;
    if (sizes && (weft_rank(sizes) == 1 || call->node->list_option.count == 0))
        return weft_reshaped(b, call->x, given_shape(b, call, 1));
    weft_shape shape = weft_integers_as_shape(b, weft_tflite_list_option(b, call));
    return weft_reshaped(b, call->x, shape.rank == 1 && shape.size[0] == 0 ? WEFT_SCALAR : shape);
}

static weft_permuted squeeze(weft_builder *b, const weft_tflite_call *call) {
    weft_shape shape = weft_model_sizes(call->x);
    weft_integer_list given = weft_tflite_list_option(b, call);
    unsigned axes = weft_integers_as_axis_mask(b, given, shape.rank);
    for (int axis = 0; axis < shape.rank && given.count == 0; axis++)
        axes |= (unsigned)(shape.size[axis] == 1) << axis;
    return weft_without_axes(b, call->x, axes);
}

static weft_permuted expand_dims(weft_builder *b, const weft_tflite_call *call) {
    return weft_with_axis(b, call->x, weft_tflite_integer(b, call, 1, "the axis"));
}

/* A transpose adds no op. It only changes which of the model's axes each held axis stands for. */
static weft_permuted transpose(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted y = call->x;
    weft_integer_list given = weft_tflite_n_integers(b, call, 1, "the order", weft_rank(y.held));
    unsigned named = 0;
    for (int axis = 0; axis < given.count; axis++) {
        int held = weft_held_axis(b, call->x, given.values[axis]);
        y.order.axes[held] = axis;
        named |= 1U << held;
    }
    if (named != weft_axes_between(0, given.count))
        WEFT_MALFORMED(b, "it names an axis twice");
    return y;
}

static weft_value *broadcast(weft_builder *b, weft_value *x, weft_shape shape) {
    weft_value *y = weft_expanded(b, x, shape);
    if (!weft_shape_equal(&y->description.shape, &shape))
        return WEFT_MALFORMED(b, "%s does not broadcast to %s",
                              weft_shape_text(&x->description.shape).text,
                              weft_shape_text(&shape).text);
    return y;
}

static weft_permuted broadcast_to(weft_builder *b, const weft_tflite_call *call) {
    return weft_from_model_order(
        broadcast(b, weft_in_model_order(b, call->x), given_shape(b, call, 1)));
}

static weft_permuted fill(weft_builder *b, const weft_tflite_call *call) {
    return weft_from_model_order(
        broadcast(b, weft_in_model_order(b, call->inputs[1]), given_shape(b, call, 0)));
}

static weft_permuted zeros_like(weft_builder *b, const weft_tflite_call *call) {
    weft_value *x = call->x.held;
    return weft_permuted_like(
        call->x, weft_expanded(b, weft_scalar(b, weft_value_type(x), 0), weft_sizes(x)));
}

/* Repeats an axis by broadcasting along a new axis in front of it, and merging the two. */
static weft_value *repeated(weft_builder *b, weft_value *x, int axis, int64_t copies) {
    weft_shape shape = weft_sizes(x);
    if (copies == 1 || shape.size[axis] == 1) {
        shape.size[axis] *= copies;
        return weft_expanded(b, x, shape);
    }
    weft_value *single = weft_with_axis(b, weft_from_model_order(x), axis).held;
    weft_shape with_copies = weft_sizes(single);
    with_copies.size[axis] = copies;
    shape.size[axis] *= copies;
    return weft_as_shape(b, weft_expanded(b, single, with_copies), shape);
}

static weft_permuted tile(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted x = call->x;
    weft_integer_list copies =
        weft_tflite_n_integers(b, call, 1, "the multiples", weft_rank(x.held));
    for (int axis = 0; axis < copies.count; axis++)
        x.held = repeated(b, x.held, axis, copies.values[x.order.axes[axis]]);
    return x;
}

static weft_permuted range(weft_builder *b, const weft_tflite_call *call) {
    return weft_from_model_order(
        weft_range(b, call->x.held, call->inputs[1].held, call->inputs[2].held, true));
}

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_shapes[] = {
    {"BROADCAST_ARGS", 2, 2, broadcast_args},
    {"BROADCAST_TO", 2, 2, broadcast_to},
    {"EXPAND_DIMS", 2, 2, expand_dims},
    {"FILL", 2, 2, fill},
    {"RANGE", 3, 3, range},
    {"RANK", 1, 1, rank_of},
    {"RESHAPE", 1, 2, reshape, .options = {17, "new_shape:ints"}},
    {"SHAPE", 1, 1, shape_of, .options = {55, "out_type:byte"}},
    {"SQUEEZE", 1, 1, squeeze, .options = {30, "squeeze_dims:ints"}},
    {"TILE", 2, 2, tile},
    {"TRANSPOSE", 2, 2, transpose},
    {"ZEROS_LIKE", 1, 1, zeros_like, .input_mode = WEFT_TFLITE_DEQUANTIZE},
    {NULL},
};
