/* Slices, gathers and a scatter. A tensor's `held` is the net's value for it, whose axis k is the
 * model's axis `order.axes[k]`. */
#include <inttypes.h>

#include "import/tflite/op.h"

/* Takes `count` elements from `start` by `step`, along the model's axis. Only a slice that runs
 * backwards needs a gather. */
static weft_permuted take_slice(weft_builder *b, weft_permuted x, int axis, int64_t start,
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
        x = take_slice(b, x, axis, start, 1, count);
    }
    return x;
}

/* The state of a STRIDED_SLICE. Its begin, end and strides have one entry for each item of a NumPy
 * index: a range, a single index, a new axis or an ellipsis. The options' masks say which, by a bit
 * for each entry. */
typedef struct {
    const weft_tflite_call *call;
    weft_integer_list begin, end, strides;
    weft_permuted x;          /* sliced by the entries so far, and still of the input's rank */
    weft_shape input, output; /* `output` grows as the entries are taken */
    int axis;                 /* the input's axis that the next entry applies to */
} slicing;

static bool has_bit(const slicing *state, const char *mask, int entry) {
    return weft_tflite_option(state->call, mask) >> entry & 1;
}

static void add_axis(weft_builder *b, slicing *state, int64_t size) {
    if (state->output.rank == WEFT_MAX_RANK)
        WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    else
        weft_shape_append(&state->output, size);
}

/* Passes the input's axes on unsliced, until only those are left that the entries from `next` on
 * need. */
static void keep_axes(weft_builder *b, slicing *state, int next) {
    int end = state->input.rank;
    for (int entry = next; entry < state->begin.count; entry++)
        end -= !has_bit(state, "new_axis_mask", entry);
    while (state->axis < end)
        add_axis(b, state, state->input.size[state->axis++]);
}

/* Applies an entry that is a range or a single index to the next axis. */
static void take_range(weft_builder *b, slicing *state, int entry) {
    int64_t size = state->input.size[state->axis], step = state->strides.values[entry];
    int64_t start = state->begin.values[entry], stop = state->end.values[entry];
    /* A range lies within [0, size] if it runs forwards, and within [-1, size - 1] if backwards. */
    int64_t lowest = step < 0 ? -1 : 0, highest = lowest + size;
    start += start < 0 ? size : 0;
    start = has_bit(state, "begin_mask", entry) ? (step < 0 ? highest : lowest) : start;
    if (has_bit(state, "shrink_axis_mask", entry)) {
        if (start < 0 || start >= size)
            WEFT_MALFORMED(b, "there is no element %" PRId64 " among %" PRId64, start, size);
        state->x = take_slice(b, state->x, state->axis++, start, 1, 1);
        return;
    }
    start = weft_clamp(start, lowest, highest);
    /* With the option `offset`, the end counts from the start. */
    stop += weft_tflite_option(state->call, "offset") ? start : 0;
    stop = weft_clamp(stop < 0 ? stop + size : stop, lowest, highest);
    stop = has_bit(state, "end_mask", entry) ? (step < 0 ? lowest : highest) : stop;
    int64_t count = weft_slice_length(start, stop, step);
    state->x = take_slice(b, state->x, state->axis++, start, step, count);
    add_axis(b, state, count);
}

static weft_permuted strided_slice(weft_builder *b, const weft_tflite_call *call) {
    slicing state = {call, weft_tflite_integers(b, call, 1, "begin"), .x = call->x,
                     .input = weft_model_sizes(call->x)};
    state.end = weft_tflite_n_integers(b, call, 2, "end", state.begin.count);
    state.strides = weft_tflite_n_integers(b, call, 3, "strides", state.begin.count);
    if (state.begin.count > WEFT_MAX_LIST)
        WEFT_LACKING(b, "more than %d axes", WEFT_MAX_RANK);
    for (int entry = 0; entry < state.strides.count && !b->status; entry++) {
        if (has_bit(&state, "ellipsis_mask", entry))
            keep_axes(b, &state, entry + 1);
        else if (has_bit(&state, "new_axis_mask", entry))
            add_axis(b, &state, 1);
        else if (state.axis == state.input.rank || state.strides.values[entry] == 0)
            WEFT_MALFORMED(b, "it has a stride of 0, or more ranges than axes");
        else
            take_range(b, &state, entry);
    }
    keep_axes(b, &state, state.begin.count);
    return weft_reshaped(b, state.x, state.output);
}

static weft_permuted reverse(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted x = call->x;
    weft_shape shape = weft_model_sizes(x);
    weft_shape axes = weft_integers_as_shape(b, weft_tflite_integers(b, call, 1, "the axes"));
    for (int index = 0; index < axes.rank; index++) {
        int axis = weft_build_axis(b, shape.rank, axes.size[index]);
        x = take_slice(b, x, axis, shape.size[axis] - 1, -1, shape.size[axis]);
    }
    return x;
}

/* A gather whose batch axes are all those before `axis`. They are merged with that axis, and the
 * indices of batch k are shifted by k times its size. */
static weft_value *gather_in_batches(weft_builder *b, weft_value *x, weft_value *indices,
                                     int axis) {
    weft_shape shape = weft_sizes(x), index_shape = weft_sizes(indices), merged = WEFT_SHAPE(-1);
    for (int at = 0; at < axis; at++)
        if (at >= index_shape.rank || index_shape.size[at] != shape.size[at])
            return WEFT_MALFORMED(b, "its inputs differ in their batches");
    for (int at = axis + 1; at < shape.rank; at++)
        weft_shape_append(&merged, shape.size[at]);
    int64_t batches = weft_shape_product(&shape, 0, axis);
    weft_value *table;
    int32_t *starts = weft_tflite_table(b, batches, &table);
    for (int64_t batch = 0; starts && batch < batches; batch++)
        starts[batch] = (int32_t)(batch * shape.size[axis]);
    for (int at = axis; at < index_shape.rank; at++)
        index_shape.size[at] = 1;
    weft_value *shifted =
        weft_binary(b, "add", weft_checked_indices(b, indices, axis, shape.size[axis], false),
                    weft_as_shape(b, table, index_shape));
    return weft_gather_or_zero(b, weft_as_shape(b, x, merged), shifted, 0);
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

static weft_permuted gather_nd(weft_builder *b, const weft_tflite_call *call) {
    weft_value *inputs[] = {weft_in_model_order(b, call->x),
                            weft_in_model_order(b, call->inputs[1])};
    return weft_from_model_order(
        weft_build(b, "gather_nd", inputs, 2, WEFT_ARGUMENTS(WEFT_NUMBERS("from_end", 0)), NULL));
}

/* Adds the updates into zeros of the given shape. Bools are joined by their maximum. */
static weft_permuted scatter_nd(weft_builder *b, const weft_tflite_call *call) {
    weft_shape shape = weft_integers_as_shape(b, weft_tflite_integers(b, call, 2, "the shape"));
    weft_value *updates = weft_in_model_order(b, call->inputs[1]);
    bool is_bool = weft_value_type(updates) == WEFT_BOOL;
    updates = is_bool ? weft_as_type(b, updates, WEFT_U8)
                      : weft_relabelled(b, updates, (weft_quantization){0});
    weft_value *inputs[] = {weft_expanded(b, weft_scalar(b, weft_value_type(updates), 0), shape),
                            weft_in_model_order(b, call->x), updates};
    return weft_from_model_order(
        weft_build(b, "scatter_nd", inputs, 3,
                   WEFT_ARGUMENTS(WEFT_WORD("reduction", is_bool ? "max" : "add"),
                                  WEFT_NUMBERS("from_end", 0)),
                   NULL));
}

static weft_permuted embedding_lookup(weft_builder *b, const weft_tflite_call *call) {
    /* In this case TensorFlow Lite would read the table as signed bytes. */
    if (weft_value_type(call->inputs[1].held) == WEFT_U8 && call->result->type != WEFT_U8)
        WEFT_LACKING(b, "a uint8 table for a result of another type");
    return weft_from_model_order(weft_gather_checked(b, weft_in_model_order(b, call->inputs[1]),
                                                     weft_in_model_order(b, call->x), 0, false));
}

static weft_permuted one_hot(weft_builder *b, const weft_tflite_call *call) {
    return weft_from_model_order(weft_one_hot(
        b, weft_in_model_order(b, call->x), call->inputs[1].held, weft_tflite_option(call, "axis"),
        false, call->inputs[2].held, call->inputs[3].held));
}

static weft_permuted reverse_sequence(weft_builder *b, const weft_tflite_call *call) {
    int batch_axis = weft_held_axis(b, call->x, weft_tflite_option(call, "batch_dim"));
    int time_axis = weft_held_axis(b, call->x, weft_tflite_option(call, "seq_dim"));
    return weft_permuted_like(call->x, weft_reverse_sequences(b, call->x.held, call->inputs[1].held,
                                                              batch_axis, time_axis));
}

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_indexing[] = {
    {"EMBEDDING_LOOKUP", 2, 2, embedding_lookup},
    {"GATHER", 2, 2, gather, .options = {23, "axis:int batch_dims:int"}},
    {"GATHER_ND", 2, 2, gather_nd},
    {"ONE_HOT", 4, 4, one_hot, .options = {61, "axis:int"}},
    {"REVERSE_SEQUENCE", 2, 2, reverse_sequence, .options = {87, "seq_dim:int batch_dim:int"}},
    {"REVERSE_V2", 2, 2, reverse},
    {"SCATTER_ND", 3, 3, scatter_nd},
    {"SLICE", 3, 3, slice},
    {"STRIDED_SLICE", 4, 4, strided_slice,
     .options = {32, "begin_mask:int end_mask:int ellipsis_mask:int new_axis_mask:int "
                     "shrink_axis_mask:int offset:flag"}},
    {NULL},
};
