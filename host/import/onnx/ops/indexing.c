/* Gathers, and Trilu, which is lowered to a gather. */
#include "import/derived.h"
#include "import/onnx/ops/indices.h"

/* Constant indices are checked here, so that a bad one is refused before the model runs. The device
 * checks all others. */
static void check_constant_indices(weft_builder *b, weft_value *indices, int64_t size) {
    if (indices->is_constant)
        weft_onnx_check_indices(b, indices, &size, 1);
}

static weft_value *gather(weft_builder *b, const weft_onnx_call *call) {
    weft_value *indices = call->inputs[1];
    weft_shape shape = weft_sizes(call->x), result_shape = {0};
    int axis = weft_onnx_axis(b, call, 0);
    check_constant_indices(b, indices, shape.size[axis]);
    if (!indices->is_constant)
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
    check_constant_indices(b, call->inputs[1], weft_sizes(call->x).size[axis]);
    return weft_build(b, "gather_elements", call->inputs, 2,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis)), NULL);
}

/* A vector that holds, for each tuple of the indices, the row of weft_onnx_as_rows() that it
 * addresses. */
static weft_value *rows_of(weft_builder *b, const weft_onnx_call *call, int batch_axes, int depth) {
    weft_shape x = weft_sizes(call->x), tuples = weft_sizes(call->inputs[1]);
    int64_t batches = weft_shape_product(&x, 0, batch_axes);
    int64_t tuples_per_batch = weft_shape_product(&tuples, batch_axes, tuples.rank - 1);
    weft_value *indices =
        weft_as_shape(b, call->inputs[1], WEFT_SHAPE(batches, tuples_per_batch, depth));
    bool is_open = call->x->open_axes & weft_axes_between(0, batch_axes);
    weft_value *batch = weft_with_open_axes(weft_iota(b, WEFT_SHAPE(batches, 1, 1)), is_open);
    weft_shape rows_shape = WEFT_SHAPE(batches, tuples_per_batch, 1);
    weft_value *rows = weft_gather_nd_rows(b, indices, rows_shape, &x, batch_axes, batch, true);
    return weft_as_shape(b, weft_expanded(b, rows, rows_shape),
                         WEFT_SHAPE(batches * tuples_per_batch));
}

static weft_value *gather_nd(weft_builder *b, const weft_onnx_call *call) {
    int64_t batch_axes = weft_onnx_integer(call, "batch_dims", 0);
    int depth = weft_onnx_tuple_length(b, call, batch_axes);
    if (b->status)
        return call->x;
    int addressed = (int)batch_axes + depth;
    weft_shape x = weft_sizes(call->x), shape = weft_sizes(call->inputs[1]);
    /* The result has the indices' axes without the last, and then x's axes that are not
     * addressed. */
    if (--shape.rank + x.rank - addressed > WEFT_MAX_RANK)
        return WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    for (int axis = addressed; axis < x.rank; axis++)
        weft_shape_append(&shape, x.size[axis]);
    weft_value *rows = rows_of(b, call, (int)batch_axes, depth);
    return weft_as_shape(
        b, weft_gather_or_zero(b, weft_onnx_as_rows(b, call->x, addressed), rows, 0), shape);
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
    weft_value *matrices = weft_onnx_as_rows(b, call->x, shape.rank - 2);
    return weft_as_shape(b, weft_gather_or_zero(b, matrices, indices, 1), shape);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_indexing[] = {
    {"Gather", 1, 2, 2, gather, .attributes = "axis:int"},
    {"GatherElements", 11, 2, 2, gather_elements, .attributes = "axis:int"},
    {"GatherND", 11, 2, 2, gather_nd, .attributes = "batch_dims:int"},
    {"Trilu", 14, 1, 2, trilu, .attributes = "upper:0|1"},
    {NULL},
};
