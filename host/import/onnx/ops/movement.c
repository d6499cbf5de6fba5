/* The ops that concatenate, split, slice, tile and pad. */
#include <inttypes.h>
#include <string.h>

#include "import/onnx/op.h"

/* Whether Concat skips an input. PyTorch allows an empty vector beside inputs of any rank. ONNX
 * Runtime skips any input of size 0 on the axis, whatever its other sizes, and a decoder's empty
 * cache relies on that. */
static bool adds_nothing(const weft_onnx_call *call, const weft_value *x) {
    int64_t axis = weft_onnx_integer(call, "axis", 0), rank = weft_rank(x);
    if (rank == 1 && weft_value_count(x) == 0)
        return true;
    return axis >= -rank && axis < rank && weft_sizes(x).size[axis < 0 ? axis + rank : axis] == 0;
}

/* An empty cache stays in the concat if it can, so that the result gets room to grow in. */
static bool is_empty_cache(const weft_onnx_call *call) {
    const weft_value *next = call->inputs[1];
    int64_t axis = weft_onnx_integer(call, "axis", 0), rank = weft_rank(call->x);
    if (!call->x->is_input || !next || adds_nothing(call, next) || axis < -rank || axis >= rank)
        return false;
    weft_shape empty = weft_sizes(next);
    empty.size[axis < 0 ? axis + rank : axis] = 0;
    return weft_shape_equal(&empty, weft_shape_of(call->x));
}

/* The inputs that add something are moved to the front of `call->inputs`. If there is none, the
 * result is the empty input of the highest rank. */
static weft_value *concat(weft_builder *b, const weft_onnx_call *call) {
    int count = 0;
    weft_value *highest_rank = call->x;
    for (int index = 0; index < call->input_count; index++) {
        weft_value *x = call->inputs[index];
        highest_rank = weft_rank(x) > weft_rank(highest_rank) ? x : highest_rank;
        if (!adds_nothing(call, x) || (index == 0 && is_empty_cache(call)))
            call->inputs[count++] = x;
    }
    if (count == 0)
        return highest_rank;
    int axis = weft_build_axis(b, weft_rank(call->inputs[0]), weft_onnx_integer(call, "axis", 0));
    if (count == 1)
        return call->inputs[0];
    return weft_build(b, "concat", call->inputs, count, WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis)),
                      NULL);
}

static weft_value *split(weft_builder *b, const weft_onnx_call *call) {
    int axis = weft_onnx_axis(b, call, 0), parts = call->node->output_count;
    int64_t size = weft_sizes(call->x).size[axis], start = 0;
    weft_integer_list lengths = weft_onnx_integers(b, call, "split", 1);
    if (weft_onnx_integer(call, "num_outputs", parts) != parts)
        return WEFT_MALFORMED(b, "num_outputs is not the %d outputs that it has", parts);
    if (lengths.count && !weft_require_count(b, "split", lengths.count, parts))
        return call->x;
    for (int part = 0; part < parts; part++) {
        int64_t length = lengths.count ? lengths.values[part]
                                       : weft_min(weft_divide_up(size, parts), size - start);
        if (length < 0)
            return WEFT_MALFORMED(b, "a part's length is negative");
        call->outputs[part] = weft_sliced(b, call->x, axis, start, start + length, 1);
        start += length;
    }
    if (start != size)
        WEFT_MALFORMED(b, "its parts add up to %" PRId64 ", and axis %d has %" PRId64, start, axis,
                       size);
    return call->outputs[0];
}

/* A slice with a negative step. After clamping, a stop of -1 lies just before the first element. */
static weft_value *slice_backwards(weft_builder *b, weft_value *x, int axis, int64_t start,
                                   int64_t stop, int64_t step) {
    int64_t size = weft_sizes(x).size[axis];
    start = weft_clamp(start < 0 ? start + size : start, 0, size - 1);
    stop = weft_clamp(stop < 0 ? stop + size : stop, -1, size - 1);
    return weft_stepped_slice(b, x, axis, start, step, weft_slice_length(start, stop, step));
}

/* ONNX Runtime takes the largest int32 or int64 for the far end of the axis, even for a negative
 * step. This reads the input itself, since weft_onnx_integers() clamps such numbers. */
static bool is_open_ended(const weft_value *ends, int index) {
    int64_t end = weft_element_load_integer(weft_value_type(ends), ends->data, index);
    return end == INT32_MAX || end == INT64_MAX;
}

static weft_value *slice(weft_builder *b, const weft_onnx_call *call) {
    weft_integer_list starts = weft_onnx_integers(b, call, "starts", 1);
    weft_integer_list stops = weft_onnx_integers(b, call, "ends", 2);
    weft_integer_list axes = weft_onnx_integers(b, call, "axes", 3);
    weft_integer_list steps = weft_onnx_integers(b, call, "steps", 4);
    weft_value *y = call->x;
    weft_shape order = weft_onnx_axis_list(b, axes, weft_rank(y));
    int count = axes.is_given ? order.rank : (int)weft_min(starts.count, order.rank);
    if (!starts.is_given)
        return WEFT_MALFORMED(b, "its starts are missing");
    if (!weft_require_count(b, "starts", starts.count, count) ||
        !weft_require_count(b, "ends", stops.count, count) ||
        (steps.is_given && !weft_require_count(b, "steps", steps.count, count)))
        return y;
    for (int index = 0; index < count; index++) {
        int64_t step = steps.is_given ? weft_min(steps.values[index], INT32_MAX) : 1;
        int64_t stop = stops.values[index];
        if (step < 0 && call->inputs[2] && is_open_ended(call->inputs[2], index))
            stop = INT32_MIN;
        y = (step < 0 ? slice_backwards : weft_sliced)(b, y, (int)order.size[index],
                                                       starts.values[index], stop, step);
    }
    return y;
}

/* Each axis is repeated by broadcasting along a new axis in front of it, and merging the two. */
static weft_value *tile(weft_builder *b, const weft_onnx_call *call) {
    weft_value *y = call->x;
    weft_integer_list repeats = weft_onnx_integers(b, call, "repeats", 1);
    if (!weft_require_count(b, "repeats", repeats.count, weft_rank(y)))
        return y;
    for (int axis = 0; axis < repeats.count; axis++) {
        weft_shape shape = weft_sizes(y), tiled = shape;
        int64_t times = repeats.values[axis];
        tiled.size[axis] *= times;
        if (times < 0)
            return WEFT_MALFORMED(b, "repeats has a negative number");
        if (shape.size[axis] != 1 && times != 1) {
            weft_shape with_copies = WEFT_SHAPE(weft_shape_product(&shape, 0, axis), 1,
                                                weft_shape_product(&shape, axis, shape.rank));
            y = weft_as_shape(b, y, with_copies);
            with_copies.size[1] = times;
            y = weft_as_shape(b, weft_expanded(b, y, with_copies), tiled);
        }
        y = weft_expanded(b, y, tiled);
    }
    return y;
}

/* The pad before (side 0) or after (side 1) an axis. */
static int64_t pad_of(const weft_list *pads, int axis, int side) {
    return (int64_t)pads->values[2 * axis + side];
}

/* Reflection for pads of any width. The reflected axis repeats with the period 2 * size - 2. */
static weft_value *reflect_by_gather(weft_builder *b, weft_value *x, int axis, int64_t before,
                                     int64_t count) {
    int64_t size = weft_sizes(x).size[axis], period = weft_max(2 * size - 2, 1);
    weft_value *indices;
    int32_t *table = weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(count), &indices);
    for (int64_t index = 0; table && index < count; index++) {
        int64_t phase = ((index - before) % period + period) % period;
        table[index] = (int32_t)(phase < size ? phase : period - phase);
    }
    return weft_gather_or_zero(b, x, indices, axis);
}

/* The modes reflect, edge and wrap. Negative pads crop first, so the padding repeats only what is
 * left. Wrapping, and reflecting by the axis's size or more, are gathers. The op `pad` does the
 * rest. */
static weft_value *pad_from_input(weft_builder *b, weft_value *x, weft_list pads,
                                  const char *mode) {
    bool wraps = strcmp(mode, "wrap") == 0, reflects = strcmp(mode, "reflect") == 0,
         needs_pad_op = false;
    for (int axis = 0; axis < pads.count / 2; axis++) {
        int64_t before = pad_of(&pads, axis, 0), after = pad_of(&pads, axis, 1);
        int64_t end = weft_sizes(x).size[axis] + weft_min(after, 0);
        int64_t size = end + weft_min(before, 0);
        if (size < 0 || (size == 0 && (before > 0 || after > 0)))
            return WEFT_MALFORMED(b, "axis %d has nothing left to pad with", axis);
        x = weft_sliced(b, x, axis, end - size, end, 1);
        before = weft_max(before, 0);
        after = weft_max(after, 0);
        bool gathers =
            before + after > 0 && (wraps || (reflects && weft_max(before, after) >= size));
        if (gathers)
            x = wraps ? weft_stepped_slice(b, x, axis, -before, 1, before + size + after)
                      : reflect_by_gather(b, x, axis, before, before + size + after);
        for (int side = 0; side < 2; side++)
            pads.values[2 * axis + side] = gathers ? 0 : (double)(side ? after : before);
        needs_pad_op |= !gathers && before + after > 0;
    }
    if (!needs_pad_op)
        return x;
    return WEFT_APPLY(b, "pad", x, {"pads", pads},
                      WEFT_WORD("mode", reflects ? "reflect" : "replicate"));
}

/* A negative pad may crop the whole axis and go on into the padding of the other side. This takes
 * that excess off both pads. Pads come in pairs, so index ^ 1 is the other side of the axis. */
static void cancel_crops(weft_list *pads, weft_shape shape) {
    for (int index = 0; index < pads->count; index++) {
        int64_t size = shape.size[index / 2];
        double excess = -pads->values[index] - (double)size;
        if (excess > 0 && pads->values[index ^ 1] >= excess) {
            pads->values[index] += excess;
            pads->values[index ^ 1] -= excess;
        }
    }
}

/* ONNX lists all the leading pads and then all the trailing ones. Weft's list has a pair for each
 * axis. */
static weft_value *pad(weft_builder *b, const weft_onnx_call *call) {
    int rank = weft_rank(call->x);
    weft_integer_list given = weft_onnx_integers(b, call, "pads", 1);
    weft_shape axes = weft_onnx_axis_list(b, weft_onnx_integers(b, call, "axes", 3), rank);
    if (!weft_require_count(b, "pads", given.count, 2 * (int64_t)axes.rank) || rank == 0)
        return call->x;
    weft_list pads = {2 * rank};
    for (int index = 0; index < axes.rank; index++)
        for (int side = 0; side < 2; side++)
            pads.values[2 * axes.size[index] + side] =
                (double)given.values[side * axes.rank + index];
    const char *mode = weft_onnx_string(call, "mode", "constant");
    if (strcmp(mode, "constant") != 0)
        return pad_from_input(b, call->x, pads, mode);
    cancel_crops(&pads, weft_sizes(call->x));
    weft_value *fill = call->inputs[2];
    if (weft_onnx_find_attribute(call->node, "value"))
        fill = weft_scalar(b, WEFT_F32, weft_onnx_real(call, "value", 0));
    return weft_padded(b, call->x, pads, fill && weft_value_count(fill) > 0 ? fill : NULL);
}

static weft_value *center_crop_pad(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x);
    weft_integer_list sizes = weft_onnx_integers(b, call, "a shape", 1);
    weft_shape axes = weft_onnx_axis_list(b, weft_onnx_integers(b, call, "axes", -1), shape.rank);
    if (!weft_require_count(b, "shape", sizes.count, axes.rank))
        return call->x;
    weft_list pads = {2 * shape.rank};
    for (int index = 0; index < axes.rank; index++) {
        int64_t axis = axes.size[index];
        int64_t added = sizes.values[index] - shape.size[axis], before = added / 2;
        pads.values[2 * axis] = (double)before;
        pads.values[2 * axis + 1] = (double)(added - before);
    }
    return WEFT_APPLY(b, "pad", call->x, {"pads", pads});
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_movement[] = {
    {"Concat", 4, 1, WEFT_ONNX_MANY, concat, .attributes = "axis:int!"},
    {"Split", 2, 1, 2, split, .attributes = "axis:int split:ints num_outputs:int"},
    {"Slice", 1, 1, 5, slice, .attributes = "starts:ints ends:ints axes:ints"},
    {"Tile", 6, 2, 2, tile},
    {"Pad", 2, 1, 4, pad, .attributes = "mode:constant|reflect|edge|wrap pads:ints value:float"},
    {"CenterCropPad", 18, 2, 2, center_crop_pad, .attributes = "axes:ints"},
    {NULL},
};
