/* A scatter by indices that the host knows is lowered to a gather: y[row] = concat(x,
 * updates)[sources[row]], with x as the matrix of weft_onnx_as_rows(). So the source of a row that
 * update k replaces is x's number of rows plus k, and any other row is its own source. */
#include <stdlib.h>

#include "import/derived.h"
#include "import/onnx/ops/indices.h"

/* The recipe of the sources has these inputs, the second being the sizes of the axes that the rows
 * merge. Its numbers are the count of updates, and ScatterElements' axis or BY_TUPLES. */
enum { INDICES, SIZES };
enum { UPDATES, AXIS };
enum { BY_TUPLES = -1 };

/* ScatterND has a tuple of indices for each update. ScatterElements has one index, which replaces
 * the update's own position along its axis. */
static weft_status fill_sources(const weft_recipe *recipe, const void *indices, int64_t rows,
                                int32_t *sources) {
    const int64_t *sizes = recipe->inputs[SIZES]->data;
    int depth = (int)weft_value_count(recipe->inputs[SIZES]), along = (int)recipe->numbers[AXIS];
    int64_t position[WEFT_MAX_RANK] = {0}, next = 0;
    for (int64_t row = 0; row < rows; row++)
        sources[row] = (int32_t)row;
    for (int64_t update = 0; update < (int64_t)recipe->numbers[UPDATES]; update++) {
        int64_t row = 0;
        for (int axis = 0; axis < depth; axis++) {
            int64_t index = along == BY_TUPLES || axis == along
                                ? weft_element_load_integer(
                                      weft_value_type(recipe->inputs[INDICES]), indices, next++)
                                : position[axis];
            WEFT_TRY(weft_onnx_check_index(index, sizes[axis]));
            row = row * sizes[axis] + (index < 0 ? index + sizes[axis] : index);
        }
        sources[row] = (int32_t)(rows + update);
        if (along != BY_TUPLES)
            weft_shape_next(weft_shape_of(recipe->inputs[INDICES]), position);
    }
    return WEFT_OK;
}

static weft_status read_sources(weft_net *net, const weft_recipe *recipe, int64_t first,
                                int64_t count, void *elements) {
    (void)first;
    const weft_value *source = recipe->inputs[INDICES];
    void *indices;
    weft_status status = weft_constant_copy(net, source, 0, weft_value_count(source), &indices);
    if (!status)
        status = fill_sources(recipe, indices, count, elements);
    free(indices);
    return status;
}

static weft_value *scattered(weft_builder *b, const weft_onnx_call *call, int depth,
                             int64_t updates, int along) {
    weft_shape x = weft_sizes(call->x);
    weft_recipe recipe = {read_sources, {call->inputs[1]}, .numbers = {(double)updates, along}};
    int64_t *sizes = weft_build_zeros(b, WEFT_I64, WEFT_SHAPE(depth), &recipe.inputs[SIZES]);
    for (int axis = 0; sizes && axis < depth; axis++)
        sizes[axis] = x.size[axis];
    weft_value *sources =
        weft_derived(b, WEFT_I32, WEFT_SHAPE(weft_shape_product(&x, 0, depth)), &recipe);
    weft_value *both[] = {weft_onnx_as_rows(b, call->x, depth), call->inputs[2]};
    both[1] = weft_as_shape(b, both[1], WEFT_SHAPE(updates, weft_shape_product(&x, depth, x.rank)));
    weft_value *joined =
        weft_build(b, "concat", both, 2, WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 0)), NULL);
    return weft_as_shape(b, weft_gather_or_zero(b, joined, sources, 0), x);
}

static weft_value *scatter_nd(weft_builder *b, const weft_onnx_call *call) {
    weft_shape x = weft_sizes(call->x), tuples = weft_sizes(call->inputs[1]);
    int depth = weft_onnx_tuple_length(b, call, 0);
    if (!weft_onnx_check_indices(b, call->inputs[1], x.size, depth))
        return call->x;
    return scattered(b, call, depth, weft_shape_product(&tuples, 0, tuples.rank - 1), BY_TUPLES);
}

static weft_value *scatter_elements(weft_builder *b, const weft_onnx_call *call) {
    weft_shape x = weft_sizes(call->x), index_shape = weft_sizes(call->inputs[1]);
    int along = weft_onnx_axis(b, call, 0);
    bool fits = index_shape.rank == x.rank;
    for (int axis = 0; fits && axis < x.rank; axis++)
        fits = axis == along || index_shape.size[axis] <= x.size[axis];
    if (!fits)
        WEFT_MALFORMED(b, "the indices %s don't suit x, %s", weft_shape_text(&index_shape).text,
                       weft_shape_text(&x).text);
    if (!weft_onnx_check_indices(b, call->inputs[1], &x.size[along], 1))
        return call->x;
    return scattered(b, call, x.rank, weft_shape_count(&index_shape), along);
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_scatters[] = {
    {"ScatterND", 11, 3, 3, scatter_nd, .attributes = "reduction:none"},
    {"ScatterElements", 11, 3, 3, scatter_elements, .attributes = "axis:int reduction:none"},
    {NULL},
};
