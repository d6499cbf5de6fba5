/* Gathers and scatters, and Trilu, which is lowered to a gather. */
#include <inttypes.h>

#include "import/onnx/op.h"

/* Element `at` of indices that the host knows, as an index in [0, size). A negative one counts from
 * the end. For one outside the axis, it fails and returns 0. */
static int64_t index_at(weft_builder *b, const weft_value *indices, int64_t at, int64_t size) {
    int64_t index = weft_element_load_integer(weft_value_type(indices), indices->data, at);
    if (index >= -size && index < size)
        return index < 0 ? index + size : index;
    WEFT_MALFORMED(b, "the index %" PRId64 " is outside an axis of %" PRId64, index, size);
    return 0;
}

/* Computes the indices on the host. Returns false if that, or anything before it, has failed. */
static bool evaluate_indices(weft_builder *b, weft_value *indices) {
    if (weft_value_type(indices) != WEFT_I32 && weft_value_type(indices) != WEFT_I64)
        WEFT_MALFORMED(b, "its indices must be int32 or int64");
    return weft_build_evaluate(b, indices, "indices") != NULL;
}

/* Constant indices are checked here, so that a bad one is refused before the model runs. The device
 * checks all others. */
static void check_constant_indices(weft_builder *b, weft_value *indices, int64_t size) {
    if (indices->is_constant && evaluate_indices(b, indices))
        for (int64_t at = 0; at < weft_value_count(indices); at++)
            index_at(b, indices, at, size);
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
    int64_t index = index_at(b, indices, 0, shape.size[axis]);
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

/* Checks the indices of GatherND or ScatterND against x. Returns the length of each tuple of
 * indices, which is the size of their last axis. */
static int tuple_length(weft_builder *b, const weft_onnx_call *call, int64_t batch_axes) {
    weft_shape indices = weft_sizes(call->inputs[1]), x = weft_sizes(call->x);
    int64_t depth = weft_shape_size_from_end(&indices, 1);
    bool fits = batch_axes >= 0 && batch_axes < indices.rank && batch_axes + depth <= x.rank;
    for (int axis = 0; fits && axis < batch_axes; axis++)
        fits = indices.size[axis] == x.size[axis];
    if (!fits)
        WEFT_MALFORMED(b, "the indices %s don't suit x, %s", weft_shape_text(&indices).text,
                       weft_shape_text(&x).text);
    return fits ? (int)depth : 0;
}

/* x as a matrix, whose rows merge its first `axes` axes and whose columns merge the rest. */
static weft_value *as_rows(weft_builder *b, weft_value *x, int axes) {
    weft_shape shape = weft_sizes(x);
    return weft_as_shape(b, x,
                         WEFT_SHAPE(weft_shape_product(&shape, 0, axes),
                                    weft_shape_product(&shape, axes, shape.rank)));
}

/* A vector that holds, for each tuple of the indices, the row of as_rows() that it addresses. */
static weft_value *rows_of(weft_builder *b, const weft_onnx_call *call, int batch_axes, int depth) {
    weft_shape x = weft_sizes(call->x), tuples = weft_sizes(call->inputs[1]);
    int64_t batches = weft_shape_product(&x, 0, batch_axes);
    int64_t tuples_per_batch = weft_shape_product(&tuples, batch_axes, tuples.rank - 1);
    weft_value *indices =
        weft_as_shape(b, call->inputs[1], WEFT_SHAPE(batches, tuples_per_batch, depth));
    weft_value *batch;
    weft_build_iota(b, WEFT_SHAPE(batches, 1, 1), &batch);
    weft_shape rows_shape = WEFT_SHAPE(batches, tuples_per_batch, 1);
    weft_value *rows = weft_gather_nd_rows(b, indices, rows_shape, &x, batch_axes, batch, true);
    return weft_as_shape(b, weft_expanded(b, rows, rows_shape),
                         WEFT_SHAPE(batches * tuples_per_batch));
}

static weft_value *gather_nd(weft_builder *b, const weft_onnx_call *call) {
    int64_t batch_axes = weft_onnx_integer(call, "batch_dims", 0);
    int depth = tuple_length(b, call, batch_axes);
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
    return weft_as_shape(b, weft_gather_or_zero(b, as_rows(b, call->x, addressed), rows, 0), shape);
}

/* The table for scattered() before any update, in which each row comes from the same row of x. */
static int32_t *identity_sources(weft_builder *b, int64_t count, weft_value **sources) {
    return weft_build_iota(b, WEFT_SHAPE(count), sources);
}

/* A scatter by indices that the host knows is lowered to a gather: y[row] = concat(x,
 * updates)[sources[row]], with x as the matrix of as_rows(). So the source of a row that update k
 * replaces is x's number of rows plus k. */
static weft_value *scattered(weft_builder *b, const weft_onnx_call *call, int depth,
                             int64_t updates, weft_value *sources) {
    weft_shape x = weft_sizes(call->x);
    weft_value *both[] = {as_rows(b, call->x, depth), call->inputs[2]};
    both[1] = weft_as_shape(b, both[1], WEFT_SHAPE(updates, weft_shape_product(&x, depth, x.rank)));
    weft_value *joined =
        weft_build(b, "concat", both, 2, WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 0)), NULL);
    return weft_as_shape(b, weft_gather_or_zero(b, joined, sources, 0), x);
}

static weft_value *scatter_nd(weft_builder *b, const weft_onnx_call *call) {
    weft_value *indices = call->inputs[1], *sources;
    weft_shape x = weft_sizes(call->x), tuples = weft_sizes(indices);
    int depth = tuple_length(b, call, 0);
    if (!evaluate_indices(b, indices))
        return call->x;
    int64_t rows = weft_shape_product(&x, 0, depth);
    int64_t updates = weft_shape_product(&tuples, 0, tuples.rank - 1);
    int32_t *source = identity_sources(b, rows, &sources);
    for (int64_t update = 0; source && update < updates; update++) {
        int64_t row = 0;
        for (int axis = 0; axis < depth; axis++)
            row = row * x.size[axis] + index_at(b, indices, update * depth + axis, x.size[axis]);
        if (!b->status)
            source[row] = (int32_t)(rows + update);
    }
    return scattered(b, call, depth, updates, sources);
}

static weft_value *scatter_elements(weft_builder *b, const weft_onnx_call *call) {
    weft_value *indices = call->inputs[1], *sources;
    weft_shape x = weft_sizes(call->x), index_shape = weft_sizes(indices);
    int along = weft_onnx_axis(b, call, 0);
    bool fits = index_shape.rank == x.rank;
    for (int axis = 0; fits && axis < x.rank; axis++)
        fits = axis == along || index_shape.size[axis] <= x.size[axis];
    if (!fits)
        WEFT_MALFORMED(b, "the indices %s don't suit x, %s", weft_shape_text(&index_shape).text,
                       weft_shape_text(&x).text);
    if (!evaluate_indices(b, indices))
        return call->x;
    int64_t count = weft_shape_count(&x), updates = weft_shape_count(&index_shape);
    int64_t index[WEFT_MAX_RANK] = {0};
    int32_t *source = identity_sources(b, count, &sources);
    for (int64_t update = 0; source && update < updates; update++) {
        int64_t at = 0;
        for (int axis = 0; axis < x.rank; axis++)
            at = at * x.size[axis] +
                 (axis == along ? index_at(b, indices, update, x.size[axis]) : index[axis]);
        if (!b->status)
            source[at] = (int32_t)(count + update);
        weft_shape_next(&index_shape, index);
    }
    return scattered(b, call, x.rank, updates, sources);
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
    weft_value *indices;
    int32_t *table = weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(count), &indices);
    for (int64_t at = 0; table && at < count; at++) {
        int64_t offset = at % columns - at / columns;
        bool is_kept = is_upper ? (double)offset >= diagonal : (double)offset <= diagonal;
        table[at] = (int32_t)(is_kept ? at : count);
    }
    weft_value *matrices = as_rows(b, call->x, shape.rank - 2);
    return weft_as_shape(b, weft_gather_or_zero(b, matrices, indices, 1), shape);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_indexing[] = {
    {"Gather", 1, 2, 2, gather, .attributes = "axis:int"},
    {"GatherElements", 11, 2, 2, gather_elements, .attributes = "axis:int"},
    {"GatherND", 11, 2, 2, gather_nd, .attributes = "batch_dims:int"},
    {"ScatterND", 11, 3, 3, scatter_nd, .attributes = "reduction:none"},
    {"ScatterElements", 11, 3, 3, scatter_elements, .attributes = "axis:int reduction:none"},
    {"Trilu", 14, 1, 2, trilu, .attributes = "upper:0|1"},
    {NULL},
};
