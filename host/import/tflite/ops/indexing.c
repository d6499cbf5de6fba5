/* Ops that pick elements out: slices and gathers. */
#include <inttypes.h>

#include "import/tflite/op.h"

static weft_permuted stepped(weft_builder *b, weft_permuted x, int axis, int64_t start,
                             int64_t step, int64_t count) {
    int held = weft_held_axis(b, x, axis);
    if (step > 0 || count <= 1) {
        step = count <= 1 ? 1 : step;
        start = weft_max(start, 0);
        return weft_permuted_like(
            x, weft_sliced(b, x.held, held, start, start + (count - 1) * step + 1, step));
    }
    weft_tflite_check_table_length(b, count);
    return weft_permuted_like(x, weft_stepped_slice(b, x.held, held, start, step, count));
}

static weft_permuted slice(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted x = call->x;
    weft_shape shape = weft_model_sizes(x);
    weft_integer_list begin = weft_tflite_n_integers(b, call, 1, "begin", shape.rank);
    weft_integer_list sizes = weft_tflite_n_integers(b, call, 2, "size", shape.rank);
    for (int axis = 0; axis < sizes.count; axis++) {
        int64_t start = begin.values[axis], left = shape.size[axis] - start;
        int64_t count = sizes.values[axis] == -1 ? left : sizes.values[axis];
        if (start < 0 || count < 0 || count > left)
            WEFT_MALFORMED(b, "%" PRId64 " elements from %" PRId64 " leave an axis of %" PRId64,
                           count, start, shape.size[axis]);
        x = stepped(b, x, axis, start, 1, count);
    }
    return x;
}

/* A strided slice, as it goes through its entries. Each but a new axis takes some of the input's.
 */
typedef struct {
    const weft_tflite_call *call;
    weft_integer_list begin, end, strides;
    weft_permuted x;
    weft_shape input, output;
    int axis;
} slicing;

static bool has_bit(const slicing *own, const char *mask, int entry) {
    return weft_tflite_option(own->call, mask) >> entry & 1;
}

static void add_axis(weft_builder *b, slicing *own, int64_t size) {
    if (own->output.rank == WEFT_MAX_RANK)
        WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    else
        weft_shape_append(&own->output, size);
}

/* Leaves an axis for each entry from `next` on that takes one. */
static void keep_axes(weft_builder *b, slicing *own, int next) {
    int end = own->input.rank;
    for (int entry = next; entry < own->begin.count; entry++)
        end -= !has_bit(own, "new_axis_mask", entry);
    while (own->axis < end)
        add_axis(b, own, own->input.size[own->axis++]);
}

static void take_range(weft_builder *b, slicing *own, int entry) {
    int64_t size = own->input.size[own->axis], step = own->strides.values[entry];
    int64_t start = own->begin.values[entry], stop = own->end.values[entry];
    int64_t lowest = step < 0 ? -1 : 0, highest = lowest + size;
    start += start < 0 ? size : 0;
    start = has_bit(own, "begin_mask", entry) ? (step < 0 ? highest : lowest) : start;
    if (has_bit(own, "shrink_axis_mask", entry)) {
        if (start < 0 || start >= size)
            WEFT_MALFORMED(b, "there is no element %" PRId64 " among %" PRId64, start, size);
        own->x = stepped(b, own->x, own->axis++, start, 1, 1);
        return;
    }
    start = weft_clamp(start, lowest, highest);
    stop += weft_tflite_option(own->call, "offset") ? start : 0;
    stop = weft_clamp(stop < 0 ? stop + size : stop, lowest, highest);
    stop = has_bit(own, "end_mask", entry) ? (step < 0 ? lowest : highest) : stop;
    int64_t count = weft_slice_length(start, stop, step);
    own->x = stepped(b, own->x, own->axis++, start, step, count);
    add_axis(b, own, count);
}

static weft_permuted strided_slice(weft_builder *b, const weft_tflite_call *call) {
    slicing own = {call, weft_tflite_integers(b, call, 1, "begin"), .x = call->x,
                   .input = weft_model_sizes(call->x)};
    own.end = weft_tflite_n_integers(b, call, 2, "end", own.begin.count);
    own.strides = weft_tflite_n_integers(b, call, 3, "strides", own.begin.count);
    if (own.begin.count > WEFT_MAX_LIST)
        WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    for (int entry = 0; entry < own.strides.count && !b->status; entry++) {
        if (has_bit(&own, "ellipsis_mask", entry))
            keep_axes(b, &own, entry + 1);
        else if (has_bit(&own, "new_axis_mask", entry))
            add_axis(b, &own, 1);
        else if (own.axis == own.input.rank || own.strides.values[entry] == 0)
            WEFT_MALFORMED(b, "it has a stride of 0, or more ranges than axes");
        else
            take_range(b, &own, entry);
    }
    keep_axes(b, &own, own.begin.count);
    return weft_reshaped(b, own.x, own.output);
}

static weft_permuted reverse(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted x = call->x;
    weft_shape shape = weft_model_sizes(x);
    weft_shape axes = weft_integers_as_shape(b, weft_tflite_integers(b, call, 1, "the axes"));
    for (int index = 0; index < axes.rank; index++) {
        int axis = weft_build_axis(b, shape.rank, axes.size[index]);
        x = stepped(b, x, axis, shape.size[axis] - 1, -1, shape.size[axis]);
    }
    return x;
}

/* The places of each batch move on by the length of the axis, which then spans all batches. */
static weft_value *gather_in_batches(weft_builder *b, weft_value *x, weft_value *indices,
                                     int axis) {
    weft_shape shape = weft_sizes(x), places = weft_sizes(indices), joined = WEFT_SHAPE(-1);
    for (int own = 0; own < axis; own++)
        if (own >= places.rank || places.size[own] != shape.size[own])
            return WEFT_MALFORMED(b, "its inputs differ in their batches");
    for (int own = axis + 1; own < shape.rank; own++)
        weft_shape_append(&joined, shape.size[own]);
    int64_t batches = weft_shape_product(&shape, 0, axis);
    weft_value *table;
    int32_t *starts = weft_tflite_table(b, batches, &table);
    for (int64_t batch = 0; starts && batch < batches; batch++)
        starts[batch] = (int32_t)(batch * shape.size[axis]);
    for (int own = axis; own < places.rank; own++)
        places.size[own] = 1;
    weft_value *shifted =
        weft_binary(b, "add", weft_checked_indices(b, indices, axis, shape.size[axis], false),
                    weft_as_shape(b, table, places));
    return weft_gather_or_zero(b, weft_as_shape(b, x, joined), shifted, 0);
}

static weft_permuted gather(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted x = call->x;
    weft_value *indices = weft_in_model_order(b, call->inputs[1]);
    int axis = weft_build_axis(b, weft_rank(x.held), weft_tflite_option(call, "axis"));
    int64_t batch_axes = weft_tflite_option(call, "batch_dims");
    batch_axes += batch_axes < 0 ? weft_rank(indices) : 0;
    if (batch_axes != 0 && batch_axes != axis)
        return weft_from_model_order(WEFT_LACKING(b, "axes between its batches and its axis"));
    if (batch_axes != 0)
        return weft_from_model_order(
            gather_in_batches(b, weft_in_model_order(b, x), indices, axis));
    if (weft_rank(indices) == 1)
        return weft_permuted_like(
            x, weft_gather_checked(b, x.held, indices, weft_held_axis(b, x, axis), false));
    return weft_from_model_order(
        weft_gather_checked(b, weft_in_model_order(b, x), indices, axis, false));
}

/* The last axis of the indices is a place in the first axes of x, which are joined into one. */
static weft_permuted gather_nd(weft_builder *b, const weft_tflite_call *call) {
    weft_value *indices = weft_in_model_order(b, call->inputs[1]);
    weft_shape shape = weft_model_sizes(call->x), places = weft_sizes(indices);
    int64_t depth = weft_shape_size_from_end(&places, 1);
    if (places.rank == 0 || depth < 1 || depth > shape.rank)
        return weft_from_model_order(
            WEFT_MALFORMED(b, "its indices name %" PRId64 " axes of %d", depth, shape.rank));
    places.rank--;
    weft_value *rows = weft_gather_nd_rows(b, indices, places, &shape, 0, NULL, false);
    weft_shape joined = WEFT_SHAPE(weft_shape_product(&shape, 0, (int)depth));
    for (int axis = (int)depth; axis < shape.rank; axis++)
        weft_shape_append(&joined, shape.size[axis]);
    return weft_from_model_order(
        weft_gather_or_zero(b, weft_in_model_order(b, weft_reshaped(b, call->x, joined)), rows, 0));
}

static weft_permuted embedding_lookup(weft_builder *b, const weft_tflite_call *call) {
    /* TensorFlow Lite then reads it as signed bytes. */
    if (weft_value_type(call->inputs[1].held) == WEFT_U8 && call->result->type != WEFT_U8)
        WEFT_LACKING(b, "a uint8 table for a result of another type");
    return weft_from_model_order(weft_gather_checked(b, weft_in_model_order(b, call->inputs[1]),
                                                     weft_in_model_order(b, call->x), 0, false));
}

const weft_tflite_op weft_tflite_indexing[] = {
    {"EMBEDDING_LOOKUP", 2, 2, embedding_lookup},
    {"GATHER", 2, 2, gather, .options = {23, "axis:int batch_dims:int"}},
    {"GATHER_ND", 2, 2, gather_nd},
    {"REVERSE_V2", 2, 2, reverse},
    {"SLICE", 3, 3, slice},
    {"STRIDED_SLICE", 4, 4, strided_slice,
     .options = {32, "begin_mask:int end_mask:int ellipsis_mask:int new_axis_mask:int "
                     "shrink_axis_mask:int offset:flag"}},
    {NULL},
};
