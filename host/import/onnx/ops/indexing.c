/* Gathers and scatters, and Trilu, which is lowered to a gather. */
#include <inttypes.h>

#include "graph/ir/open_sizes.h"
#include "import/derived.h"
#include "import/onnx/op.h"

/* A table over two open axes, such as the distance of each pair of tokens, would take the host far
 * longer to compute at each new size than the device takes to run the model. */
static bool is_checked_on_host(const weft_value *indices) {
    return indices->is_constant && !(indices->producer && weft_count_open_axes(indices) > 1);
}

/* Constant indices are checked here, so that a bad one is refused before the model runs. The device
 * checks all others. They are tuples of `length` indices into axes of those sizes. */
static void check_constant_indices(weft_builder *b, weft_value *indices, const int64_t *sizes,
                                   int length) {
    if (!is_checked_on_host(indices))
        return;
    weft_type type = weft_value_type(indices);
    if (type != WEFT_I32 && type != WEFT_I64)
        WEFT_MALFORMED(b, "its indices must be int32 or int64");
    bool all_fit = weft_prepare_for_recipe(b, indices, "indices");
    for (int entry = 0; all_fit && entry < length; entry++) {
        weft_extremes range = weft_extremes_by_steps(b, indices, entry, length, "indices");
        all_fit = range.lowest >= (double)-sizes[entry] && range.highest < (double)sizes[entry];
    }
    /* The extremes show whether an index is bad. Only then are the indices searched for it. */
    const void *data = all_fit ? NULL : weft_build_evaluate(b, indices, "indices");
    for (int64_t at = 0; data && !b->status && at < weft_value_count(indices); at++) {
        int64_t index = weft_element_load_integer(type, data, at), size = sizes[at % length];
        if (index < -size || index >= size)
            WEFT_MALFORMED(b, "the index %" PRId64 " is outside an axis of %" PRId64, index, size);
    }
}

static weft_value *gather(weft_builder *b, const weft_onnx_call *call) {
    weft_value *indices = call->inputs[1];
    weft_shape shape = weft_sizes(call->x), result_shape = {0};
    int axis = weft_onnx_axis(b, call, 0);
    check_constant_indices(b, indices, &shape.size[axis], 1);
    if (!is_checked_on_host(indices))
        return weft_gather_checked(b, call->x, indices, axis, true);
    if (b->status || weft_value_count(indices) != 1 || weft_rank(indices) > 1)
        return weft_gather_or_zero(b, call->x, indices, axis);
    /* A single constant index is a slice, which can be a view and need no launch. */
    int64_t index = (int64_t)weft_build_evaluate_number(b, indices, "indices");
    index += index < 0 ? shape.size[axis] : 0;
    for (int at = 0; at < shape.rank; at++)
        if (at != axis || weft_rank(indices) == 1)
            weft_shape_append(&result_shape, at == axis ? 1 : shape.size[at]);
    return weft_as_shape(b, weft_sliced(b, call->x, axis, index, index + 1, 1), result_shape);
}

static weft_value *gather_elements(weft_builder *b, const weft_onnx_call *call) {
    int axis = weft_onnx_axis(b, call, 0);
    check_constant_indices(b, call->inputs[1], &weft_shape_of(call->x)->size[axis], 1);
    return weft_build(b, "gather_elements", call->inputs, 2,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis)), NULL);
}

/* Checks constant tuples, which index the axes of x from `first_axis` on. If the shapes don't suit
 * each other, it leaves the refusal to the op. */
static void check_constant_tuples(weft_builder *b, const weft_onnx_call *call, int64_t first_axis) {
    int64_t length = weft_shape_size_from_end(weft_shape_of(call->inputs[1]), 1);
    if (first_axis >= 0 && first_axis + length <= weft_rank(call->x))
        check_constant_indices(b, call->inputs[1], weft_shape_of(call->x)->size + first_axis,
                               (int)length);
}

static weft_value *gather_nd(weft_builder *b, const weft_onnx_call *call) {
    int64_t batch_axes = weft_onnx_integer(call, "batch_dims", 0);
    check_constant_tuples(b, call, batch_axes);
    return weft_build(b, "gather_nd", call->inputs, 2,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("batch_axes", (double)batch_axes)), NULL);
}

/* A reduction of bools is that of the numbers 0 and 1, in which a sum stops at 1. */
static weft_value *scattered(weft_builder *b, const weft_onnx_call *call, const char *op,
                             weft_argument axis) {
    const char *reduction = weft_onnx_string(call, "reduction", "none");
    bool reduces_bools = weft_value_type(call->x) == WEFT_BOOL && strcmp(reduction, "none") != 0;
    weft_value *inputs[] = {call->x, call->inputs[1], call->inputs[2]};
    if (reduces_bools) {
        reduction = strcmp(reduction, "add") == 0 ? "max" : reduction;
        inputs[0] = weft_as_type(b, inputs[0], WEFT_U8);
        inputs[2] = weft_as_type(b, inputs[2], WEFT_U8);
    }
    weft_value *y =
        weft_build(b, op, inputs, 3, WEFT_ARGUMENTS(WEFT_WORD("reduction", reduction), axis), NULL);
    return reduces_bools ? weft_as_type(b, y, WEFT_BOOL) : y;
}

static weft_value *scatter_nd(weft_builder *b, const weft_onnx_call *call) {
    check_constant_tuples(b, call, 0);
    return scattered(b, call, "scatter_nd", (weft_argument){NULL});
}

static weft_value *tensor_scatter(weft_builder *b, const weft_onnx_call *call) {
    weft_value *starts = call->inputs[2] ? call->inputs[2] : weft_scalar(b, WEFT_I32, 0);
    bool wraps = weft_onnx_string_is(call, "mode", "circular");
    return weft_build(b, "tensor_scatter", (weft_value *[]){call->x, starts, call->inputs[1]}, 3,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", weft_onnx_axis(b, call, -2)),
                                     WEFT_WORD("outside", wraps ? "wrap" : "error")),
                      NULL);
}

static weft_value *scatter_elements(weft_builder *b, const weft_onnx_call *call) {
    int axis = weft_onnx_axis(b, call, 0);
    check_constant_indices(b, call->inputs[1], &weft_shape_of(call->x)->size[axis], 1);
    return scattered(b, call, "scatter_elements", (weft_argument)WEFT_NUMBERS("axis", axis));
}

/* The recipe of trilu()'s table, which has each element's own index or else `count`. */
static weft_status read_triangle(weft_net *net, const weft_recipe *recipe, int64_t first,
                                 int64_t length, void *elements) {
    (void)net;
    int64_t columns = (int64_t)recipe->numbers[0], count = (int64_t)recipe->numbers[1];
    double diagonal = recipe->numbers[2];
    bool is_upper = recipe->numbers[3] != 0;
    for (int64_t at = first; at < first + length; at++) {
        int64_t offset = at % columns - at / columns;
        bool is_kept = is_upper ? (double)offset >= diagonal : (double)offset <= diagonal;
        ((int32_t *)elements)[at - first] = (int32_t)(is_kept ? at : count);
    }
    return WEFT_OK;
}

/* Keeps a triangle of each matrix, by a gather whose index is past the end for each element to be
 * zeroed. Unlike a multiplication by a mask, that works for every type. */
static weft_value *trilu(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x);
    if (shape.rank < 2)
        return WEFT_MALFORMED(b, "x is %s, and needs two axes", weft_shape_text(&shape).text);
    double diagonal = call->inputs[1] ? weft_build_evaluate_number(b, call->inputs[1], "a k") : 0;
    bool is_upper = weft_onnx_integer(call, "upper", 1);
    int64_t columns = shape.size[shape.rank - 1], count = shape.size[shape.rank - 2] * columns;
    weft_recipe triangle = {read_triangle, .goes_by_element = true,
                            .numbers = {(double)columns, (double)count, diagonal, is_upper}};
    weft_value *indices = weft_derived(b, WEFT_I32, WEFT_SHAPE(count), &triangle);
    weft_value *matrices =
        weft_as_shape(b, call->x, WEFT_SHAPE(weft_shape_product(&shape, 0, shape.rank - 2), count));
    return weft_as_shape(b, weft_gather_or_zero(b, matrices, indices, 1), shape);
}

#define REDUCTION "reduction:none|add|mul|max|min"

static weft_value *one_hot(weft_builder *b, const weft_onnx_call *call) {
    weft_value *values = weft_as_shape(b, call->inputs[2], WEFT_SHAPE(2));
    return weft_one_hot(b, call->x, call->inputs[1], weft_onnx_integer(call, "axis", -1), true,
                        weft_sliced(b, values, 0, 1, 2, 1), weft_sliced(b, values, 0, 0, 1, 1));
}

static weft_value *reverse_sequence(weft_builder *b, const weft_onnx_call *call) {
    return weft_reverse_sequences(b, call->x, call->inputs[1],
                                  weft_onnx_integer(call, "batch_axis", 1),
                                  weft_onnx_integer(call, "time_axis", 0));
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_indexing[] = {
    {"Gather", 1, 2, 2, gather, .attributes = "axis:int"},
    {"GatherElements", 11, 2, 2, gather_elements, .attributes = "axis:int"},
    {"GatherND", 11, 2, 2, gather_nd, .attributes = "batch_dims:int"},
    {"TensorScatter", 24, 2, 3, tensor_scatter, .attributes = "axis:int mode:linear|circular"},
    {"Scatter", 9, 3, 3, scatter_elements, .attributes = "axis:int"},
    {"ScatterElements", 11, 3, 3, scatter_elements, .attributes = "axis:int " REDUCTION},
    {"ScatterND", 11, 3, 3, scatter_nd, .attributes = REDUCTION},
    {"OneHot", 9, 3, 3, one_hot, .attributes = "axis:int"},
    {"ReverseSequence", 10, 2, 2, reverse_sequence, .attributes = "batch_axis:0|1 time_axis:0|1"},
    {"Trilu", 14, 1, 2, trilu, .attributes = "upper:0|1"},
    {NULL},
};
