/* The Reduce ops, ArgMax, ArgMin, Hardmax, CumSum and CumProd. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "import/derived.h"
#include "import/onnx/op.h"

typedef struct {
    unsigned axes; /* bit k is set if axis k is reduced */
    bool keepdims;
} reduction;

static reduction reduction_of(weft_builder *b, const weft_onnx_call *call) {
    int rank = weft_rank(call->x);
    unsigned axes = weft_integers_as_axis_mask(b, weft_onnx_integers(b, call, "axes", 1), rank);
    if (!axes && !weft_onnx_integer(call, "noop_with_empty_axes", 0))
        axes = weft_axes_between(0, rank);
    return (reduction){axes, weft_onnx_integer(call, "keepdims", 1)};
}

/* Reduces x, and gives the result x's type. */
static weft_value *reduced(weft_builder *b, const char *op, weft_value *x, reduction over) {
    return weft_as_type(b, weft_reduced(b, op, x, over.axes, over.keepdims), weft_value_type(x));
}

static weft_value *reduce(weft_builder *b, const weft_onnx_call *call) {
    return reduced(b, call->target_op, call->x, reduction_of(b, call));
}

/* The standard leaves the mean of no elements open, and ONNX Runtime gives 0. The mean of integers
 * is truncated, and is computed in i64, since the op `mean` would round them to floats. */
static weft_value *average(weft_builder *b, const weft_onnx_call *call) {
    reduction over = reduction_of(b, call);
    if (weft_value_count(call->x) == 0)
        return reduced(b, "sum", call->x, over);
    if (weft_is_float(call->x))
        return reduced(b, "mean", call->x, over);
    weft_value *sums = weft_reduced(b, "sum", call->x, over.axes, over.keepdims);
    int64_t terms = weft_value_count(call->x) / weft_value_count(sums);
    return weft_as_type(b, weft_with_scalar(b, "div", sums, (double)terms),
                        weft_value_type(call->x));
}

/* A maximum or a minimum. Over no elements, the result is the type's lowest or highest value.
 * Booleans are reduced as u8. */
static weft_value *extreme_of(weft_builder *b, const char *op, weft_value *x, reduction over) {
    weft_type type = weft_value_type(x);
    weft_value *numbers = weft_as_type(b, x, type == WEFT_BOOL ? WEFT_U8 : type);
    if (weft_value_count(x) > 0)
        return weft_as_type(b, reduced(b, op, numbers, over), type);
    const weft_type_info *info = weft_type_of(type);
    double lowest = info->is_float ? -INFINITY : (double)info->lowest;
    double highest = info->is_float ? INFINITY : (double)info->highest;
    weft_shape shape = weft_sizes(reduced(b, "sum", numbers, over));
    return weft_expanded(b, weft_scalar(b, type, strcmp(op, "amax") == 0 ? lowest : highest),
                         shape);
}

static weft_value *extreme(weft_builder *b, const weft_onnx_call *call) {
    return extreme_of(b, call->target_op, call->x, reduction_of(b, call));
}

static weft_value *sum_of_magnitudes(weft_builder *b, const weft_onnx_call *call) {
    return reduced(b, "sum", weft_unary(b, "abs", call->x), reduction_of(b, call));
}

static weft_value *sum_of_squares(weft_builder *b, const weft_onnx_call *call) {
    return reduced(b, "sum", weft_binary(b, "mul", call->x, call->x), reduction_of(b, call));
}

static weft_value *l2_norm(weft_builder *b, const weft_onnx_call *call) {
    return weft_unary(b, "sqrt", sum_of_squares(b, call));
}

static weft_value *log_sum(weft_builder *b, const weft_onnx_call *call) {
    return weft_unary(b, "log", reduced(b, "sum", call->x, reduction_of(b, call)));
}

/* log(sum(exp(x - shift))) + shift, where the shift is the maximum, which keeps exp() in range. The
 * shift is clipped to a finite number, since infinity minus infinity is NaN. */
static weft_value *log_sum_exp(weft_builder *b, const weft_onnx_call *call) {
    reduction over = reduction_of(b, call);
    weft_value *largest = extreme_of(b, "amax", call->x, (reduction){over.axes, true});
    weft_value *shift =
        WEFT_APPLY(b, "clip", largest, WEFT_NUMBERS("min", -FLT_MAX), WEFT_NUMBERS("max", FLT_MAX));
    weft_value *terms = weft_unary(b, "exp", weft_binary(b, "sub", call->x, shift));
    weft_value *rest = weft_unary(b, "log", reduced(b, "sum", terms, over));
    return weft_binary(b, "add", rest, weft_as_shape(b, shift, weft_sizes(rest)));
}

static weft_value *reversed(weft_builder *b, weft_value *x, int axis) {
    int64_t size = weft_sizes(x).size[axis];
    return weft_stepped_slice(b, x, axis, size - 1, -1, size);
}

static weft_value *first_largest(weft_builder *b, weft_value *x, int axis, bool keepdims) {
    return WEFT_APPLY(b, "argmax", x, WEFT_NUMBERS("axis", axis),
                      WEFT_NUMBERS("keepdims", keepdims));
}

/* For select_last_index, the axis is reversed, and the index found there is mirrored back. */
static weft_value *find_largest(weft_builder *b, const weft_onnx_call *call, weft_value *x) {
    int axis = weft_onnx_axis(b, call, 0);
    bool keepdims = weft_onnx_integer(call, "keepdims", 1);
    if (!weft_onnx_integer(call, "select_last_index", 0))
        return first_largest(b, x, axis, keepdims);
    weft_value *from_end = first_largest(b, reversed(b, x, axis), axis, keepdims);
    weft_value *last = weft_scalar(b, WEFT_I64, (double)(weft_sizes(x).size[axis] - 1));
    return weft_binary(b, "sub", last, from_end);
}

static weft_value *arg_max(weft_builder *b, const weft_onnx_call *call) {
    return find_largest(b, call, call->x);
}

/* The argmax of x with its order reversed. Integers use lowest + highest - x, since negating the
 * lowest one would wrap. */
static weft_value *arg_min(weft_builder *b, const weft_onnx_call *call) {
    const weft_type_info *info = weft_type_of(weft_value_type(call->x));
    if (info->is_float)
        return find_largest(b, call, weft_unary(b, "neg", call->x));
    weft_value *lowest_plus_highest =
        weft_scalar(b, weft_value_type(call->x), (double)(info->lowest + info->highest));
    return find_largest(b, call, weft_binary(b, "sub", lowest_plus_highest, call->x));
}

/* 1 at the first maximum along the axis, and 0 elsewhere. Before opset 13, all axes from `axis` on
 * count as one. */
static weft_value *hardmax(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x);
    if (weft_value_count(call->x) == 0)
        return call->x;
    bool flattens = call->node->opset < 13;
    int axis = weft_onnx_axis(b, call, flattens ? 1 : -1), end = flattens ? shape.rank : axis + 1;
    weft_shape merged =
        WEFT_SHAPE(weft_shape_product(&shape, 0, axis), weft_shape_product(&shape, axis, end),
                   weft_shape_product(&shape, end, shape.rank));
    weft_value *found = first_largest(b, weft_as_shape(b, call->x, merged), 1, true);
    bool is_open = call->x->open_axes & weft_axes_between(axis, end);
    weft_value *numbers = weft_with_open_axes(weft_iota(b, WEFT_SHAPE(merged.size[1], 1)), is_open);
    weft_value *is_largest = weft_binary(b, "equal", weft_as_type(b, found, WEFT_I32), numbers);
    return weft_as_shape(b, weft_as_type(b, is_largest, weft_value_type(call->x)), shape);
}

static weft_value *scan(weft_builder *b, const weft_onnx_call *call) {
    weft_integer_list given = weft_onnx_integers(b, call, "an axis", 1);
    if (!weft_require_count(b, "axis", given.count, 1))
        return call->x;
    int axis = weft_build_axis(b, weft_rank(call->x), given.values[0]);
    weft_value *y =
        WEFT_APPLY(b, call->target_op, call->x, WEFT_NUMBERS("axis", axis),
                   WEFT_NUMBERS("exclusive", weft_onnx_integer(call, "exclusive", 0) != 0),
                   WEFT_NUMBERS("reverse", weft_onnx_integer(call, "reverse", 0) != 0));
    return weft_cast(b, y, weft_value_type(call->x));
}

#define OVER_AXES "axes:ints keepdims:0|1 noop_with_empty_axes:0|1"
#define ALONG_AXIS "axis:int keepdims:0|1 select_last_index:0|1"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_reductions[] = {
    {"ReduceSum", 1, 1, 2, reduce, WEFT_ONNX_ANY, OVER_AXES, "sum"},
    {"ReduceProd", 1, 1, 2, reduce, WEFT_ONNX_ANY, OVER_AXES, "prod"},
    {"ReduceMean", 1, 1, 2, average, WEFT_ONNX_ANY, OVER_AXES},
    {"ReduceMax", 1, 1, 2, extreme, WEFT_ONNX_ANY, OVER_AXES, "amax"},
    {"ReduceMin", 1, 1, 2, extreme, WEFT_ONNX_ANY, OVER_AXES, "amin"},
    {"ReduceL1", 1, 1, 2, sum_of_magnitudes, WEFT_ONNX_ANY, OVER_AXES},
    {"ReduceL2", 1, 1, 2, l2_norm, WEFT_ONNX_WIDENED, OVER_AXES},
    {"ReduceSumSquare", 1, 1, 2, sum_of_squares, WEFT_ONNX_ANY, OVER_AXES},
    {"ReduceLogSum", 1, 1, 2, log_sum, WEFT_ONNX_WIDENED, OVER_AXES},
    {"ReduceLogSumExp", 1, 1, 2, log_sum_exp, WEFT_ONNX_WIDENED, OVER_AXES},
    {"ArgMax", 1, 1, 1, arg_max, WEFT_ONNX_ANY, ALONG_AXIS},
    {"ArgMin", 1, 1, 1, arg_min, WEFT_ONNX_ANY, ALONG_AXIS},
    {"Hardmax", 1, 1, 1, hardmax, WEFT_ONNX_FLOATS, "axis:int"},
    {"CumSum", 11, 2, 2, scan, WEFT_ONNX_ANY, "exclusive:0|1 reverse:0|1", "cumsum"},
    {"CumProd", 26, 2, 2, scan, WEFT_ONNX_ANY, "exclusive:0|1 reverse:0|1", "cumprod"},
    {NULL},
};
