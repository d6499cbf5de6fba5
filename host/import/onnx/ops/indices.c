/* Checks the indices of gathers and scatters. */
#include "import/onnx/ops/indices.h"

#include <inttypes.h>

#include "import/derived.h"

weft_status weft_onnx_check_index(int64_t index, int64_t size) {
    if (index >= -size && index < size)
        return WEFT_OK;
    return WEFT_REFUSE("the index %" PRId64 " is outside an axis of %" PRId64, index, size);
}

/* The extremes show whether an index is bad. Only then are the indices searched for it. */
bool weft_onnx_check_indices(weft_builder *b, weft_value *indices, const int64_t *sizes,
                             int depth) {
    weft_type type = weft_value_type(indices);
    if (type != WEFT_I32 && type != WEFT_I64)
        WEFT_MALFORMED(b, "its indices must be int32 or int64");
    bool all_fit = weft_prepare_for_recipe(b, indices, "indices");
    for (int entry = 0; all_fit && entry < depth; entry++) {
        weft_extremes range = weft_extremes_by_steps(b, indices, entry, depth, "indices");
        all_fit = range.lowest >= (double)-sizes[entry] && range.highest < (double)sizes[entry];
    }
    const void *data = all_fit ? NULL : weft_build_evaluate(b, indices, "indices");
    for (int64_t at = 0; data && !b->status && at < weft_value_count(indices); at++)
        b->status =
            weft_onnx_check_index(weft_element_load_integer(type, data, at), sizes[at % depth]);
    return !b->status;
}

int weft_onnx_tuple_length(weft_builder *b, const weft_onnx_call *call, int64_t batch_axes) {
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

weft_value *weft_onnx_as_rows(weft_builder *b, weft_value *x, int axes) {
    weft_shape shape = weft_sizes(x);
    return weft_as_shape(b, x,
                         WEFT_SHAPE(weft_shape_product(&shape, 0, axes),
                                    weft_shape_product(&shape, axes, shape.rank)));
}
