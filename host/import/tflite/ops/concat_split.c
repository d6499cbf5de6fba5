/* The ops that concatenate or stack tensors, and those that split one. A tensor's `held` is the
 * net's value for it, whose axis k is the model's axis `order.axes[k]`. */
#include <inttypes.h>

#include "import/tflite/op.h"

static weft_permuted concatenate(weft_builder *b, const weft_tflite_call *call,
                                 const weft_permuted *inputs) {
    weft_value **held = weft_build_memory(b, call->input_count, sizeof(weft_value *));
    for (int index = 0; index < call->input_count; index++)
        if (weft_rank(inputs[index].held) != weft_rank(inputs[0].held))
            WEFT_MALFORMED(b, "its inputs have %d and %d axes", weft_rank(inputs[0].held),
                           weft_rank(inputs[index].held));
    if (b->status)
        return call->x;
    weft_axis_order order = weft_align_orders(b, inputs, call->input_count, held);
    int axis = weft_held_axis(b, (weft_permuted){held[0], order}, weft_tflite_option(call, "axis"));
    return (weft_permuted){weft_tflite_last_op(b, call, "concat", held, call->input_count,
                                               WEFT_ARGUMENTS(WEFT_NUMBERS("axis", axis))),
                           order};
}

static weft_permuted concatenation(weft_builder *b, const weft_tflite_call *call) {
    return concatenate(b, call, call->inputs);
}

/* PACK stacks its inputs along a new axis. */
static weft_permuted pack(weft_builder *b, const weft_tflite_call *call) {
    for (int index = 0; index < call->input_count; index++)
        call->inputs[index] =
            weft_with_axis(b, call->inputs[index], weft_tflite_option(call, "axis"));
    return concatenate(b, call, call->inputs);
}

/* Slices x along a held axis into the call's outputs. If `sizes` is NULL, they are equally long. A
 * negative size stands for what the others leave. */
static void split_into_outputs(weft_builder *b, const weft_tflite_call *call, weft_permuted x,
                               int axis, const int64_t *sizes) {
    int64_t total = weft_sizes(x.held).size[axis], known = 0, start = 0;
    for (int index = 0; sizes && index < call->output_count; index++)
        known += weft_max(sizes[index], 0);
    for (int index = 0; index < call->output_count; index++) {
        int64_t size = !sizes              ? total / call->output_count
                       : sizes[index] >= 0 ? sizes[index]
                                           : weft_max(total - known, 0);
        call->outputs[index] =
            weft_permuted_like(x, weft_sliced(b, x.held, axis, start, start + size, 1));
        start += size;
    }
    if (start != total)
        WEFT_MALFORMED(b, "its %d parts don't add up to the axis of %" PRId64, call->output_count,
                       total);
}

/* SPLIT takes the axis first, and then the tensor. */
static weft_permuted split(weft_builder *b, const weft_tflite_call *call) {
    weft_permuted x = call->inputs[1];
    split_into_outputs(b, call, x,
                       weft_held_axis(b, x, weft_tflite_integer(b, call, 0, "the axis")), NULL);
    return call->outputs[0];
}

static weft_permuted split_v(weft_builder *b, const weft_tflite_call *call) {
    int axis = weft_held_axis(b, call->x, weft_tflite_integer(b, call, 2, "the axis"));
    split_into_outputs(b, call, call->x, axis,
                       weft_tflite_n_integers(b, call, 1, "the sizes", call->output_count).values);
    return call->outputs[0];
}

static weft_permuted unpack(weft_builder *b, const weft_tflite_call *call) {
    int axis = weft_held_axis(b, call->x, weft_tflite_option(call, "axis"));
    split_into_outputs(b, call, call->x, axis, NULL);
    for (int index = 0; index < call->output_count; index++)
        call->outputs[index] =
            weft_without_axes(b, call->outputs[index], 1U << call->x.order.axes[axis]);
    return call->outputs[0];
}

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_concat_split[] = {
    {"CONCATENATION", 1, WEFT_TFLITE_MANY, concatenation,
     .options = {10, "axis:int " WEFT_TFLITE_ACTIVATION}},
    {"PACK", 1, WEFT_TFLITE_MANY, pack, .options = {59, "values_count:int axis:int"}},
    {"SPLIT", 2, 2, split, .options = {35, "num_splits:int"}},
    {"SPLIT_V", 3, 3, split_v, .options = {79, "num_splits:int"}},
    {"UNPACK", 1, 1, unpack, .options = {64, "num:int axis:int"}},
    {NULL},
};
