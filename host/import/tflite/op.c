/* Helpers for the translations in ops/, which is where ops are defined: integer inputs,
 * dequantization, fused activations and padding. An input's `held` is the net's value for it, whose
 * axes may be in another order than the model's. */
#include <inttypes.h>

#include "import/tflite/op.h"

/* A damaged file can declare a vast axis or list, and these limits keep it from taking the host's
 * memory. */
enum { LONGEST_TABLE = 1 << 24, LONGEST_LIST = 1 << 16 };

static void check_list_length(weft_builder *b, int64_t count, const char *role) {
    if (count > LONGEST_LIST)
        WEFT_MALFORMED(b, "%s has %" PRId64 " numbers", role, count);
}

weft_integer_list weft_tflite_integers(weft_builder *b, const weft_tflite_call *call, int input,
                                       const char *role) {
    weft_value *given = weft_in_model_order(b, call->inputs[input]);
    if (weft_value_type(given) != WEFT_I32 && weft_value_type(given) != WEFT_I64)
        WEFT_MALFORMED(b, "%s must be int32 or int64", role);
    check_list_length(b, weft_value_count(given), role);
    return weft_integers_from_value(b, given, role);
}

weft_integer_list weft_tflite_n_integers(weft_builder *b, const weft_tflite_call *call, int input,
                                         const char *role, int count) {
    weft_integer_list list = weft_tflite_integers(b, call, input, role);
    return weft_require_count(b, role, list.count, count) ? list : (weft_integer_list){0};
}

int64_t weft_tflite_integer(weft_builder *b, const weft_tflite_call *call, int input,
                            const char *role) {
    weft_integer_list list = weft_tflite_n_integers(b, call, input, role, 1);
    return list.count ? list.values[0] : 0;
}

weft_integer_list weft_tflite_list_option(weft_builder *b, const weft_tflite_call *call) {
    weft_flatbuffer_vector list_option = call->node->list_option;
    check_list_length(b, list_option.count, "an option");
    int64_t *values = weft_build_memory(b, list_option.count, sizeof *values);
    for (int index = 0; values && index < list_option.count; index++)
        values[index] = weft_flatbuffer_integer_at(list_option, index);
    return (weft_integer_list){true, values ? list_option.count : 0, values};
}

void weft_tflite_check_table_length(weft_builder *b, int64_t count) {
    if (count > LONGEST_TABLE)
        WEFT_LACKING(b, "an axis of over %d elements", LONGEST_TABLE);
}

int32_t *weft_tflite_table(weft_builder *b, int64_t count, weft_value **value) {
    weft_tflite_check_table_length(b, count);
    return weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(count), value);
}

const weft_tflite_tensor *weft_tflite_input(const weft_tflite_call *call, int input) {
    return &call->parsed->tensors[weft_flatbuffer_integer_at(call->node->inputs, input)];
}

weft_value *weft_tflite_scales(weft_builder *b, const weft_tflite_tensor *tensor) {
    if (tensor->channel_count == 0)
        return NULL;
    return weft_stored(b, WEFT_F32, WEFT_SHAPE(tensor->channel_count), &tensor->scales);
}

/* (bytes - zero_points[channel]) * scales[channel]. The value `bytes` carries the scale 1 and the
 * first channel's zero point, so only the differences from that zero point are left to subtract. */
static weft_value *dequantize_by_channel(weft_builder *b, const weft_tflite_tensor *tensor,
                                         weft_value *bytes) {
    int axis = tensor->channel_axis, rank = weft_rank(bytes);
    weft_value *scales = weft_along_axis(b, weft_tflite_scales(b, tensor), axis, rank);
    if (!tensor->shifts.data)
        return weft_binary(b, "dequantize_by", bytes, scales);
    weft_value *shifts =
        weft_stored(b, WEFT_F32, WEFT_SHAPE(tensor->channel_count), &tensor->shifts);
    weft_value *steps = weft_binary(b, "sub", weft_unary(b, "dequantize", bytes),
                                    weft_along_axis(b, shifts, axis, rank));
    return weft_binary(b, "mul", steps, scales);
}

weft_permuted weft_tflite_dequantized(weft_builder *b, const weft_tflite_call *call, int input) {
    weft_permuted x = call->inputs[input];
    if (!weft_has_scale(x.held))
        return x;
    const weft_tflite_tensor *tensor = weft_tflite_input(call, input);
    if (tensor->channel_count > 0)
        return weft_from_model_order(dequantize_by_channel(b, tensor, weft_in_model_order(b, x)));
    return weft_permuted_like(x, weft_unary(b, "dequantize", x.held));
}

weft_value *weft_relabelled(weft_builder *b, weft_value *x, weft_quantization quantization) {
    if (weft_quantization_equal(x->description.quantization, quantization))
        return x;
    return weft_build(b, "relabel", &x, 1, NULL,
                      WEFT_RESULT(.type = weft_value_type(x), .quantization = quantization));
}

/* Adds the op that ends a node's translation, with the node's fused activation. A quantized result
 * must be rounded once, after the activation, so the activation is part of the op's node. In floats
 * it is a node of its own, which the passes fuse. The second input, if there is one, tells whether
 * the op computes on bytes, since the first may be a condition. */
weft_value *weft_tflite_last_op(weft_builder *b, const weft_tflite_call *call, const char *op,
                                weft_value *const *inputs, int input_count,
                                const weft_argument *arguments) {
    enum { NONE, RELU, RELU_N1_TO_1, RELU6 };
    int64_t activation = weft_tflite_option(call, "activation");
    const char *then = activation == NONE ? NULL : activation == RELU ? "relu" : "clip";
    const weft_argument *range = WEFT_ARGUMENTS(WEFT_NUMBERS("min", activation == RELU6 ? 0 : -1),
                                                WEFT_NUMBERS("max", activation == RELU6 ? 6 : 1));
    range = activation > RELU ? range : NULL;
    const weft_tflite_tensor *result = call->result;
    if (weft_is_quantized(result->quantization) && weft_has_scale(inputs[input_count > 1]))
        return weft_build(b, op, inputs, input_count, arguments,
                          WEFT_RESULT(.type = result->type, .quantization = result->quantization,
                                      .then = then, .then_arguments = range));
    weft_value *y = weft_build(b, op, inputs, input_count, arguments, NULL);
    return then ? weft_build(b, then, &y, 1, range, NULL) : y;
}

/* The options NAME_d, NAME_h and NAME_w, for the spatial axes that the op has. One that its row
 * lacks is 1. */
static weft_list along_spatial_axes(const weft_tflite_call *call, const char *name) {
    weft_list list = {0};
    for (const char *axis = weft_tflite_has_option(call, "stride_d") ? "dhw" : "hw"; *axis;
         axis++) {
        weft_text option = {0};
        weft_text_add(&option, "%s_%c", name, *axis);
        list.values[list.count++] = weft_tflite_has_option(call, option.text)
                                        ? weft_tflite_real_option(call, option.text)
                                        : 1;
    }
    return list;
}

weft_list weft_tflite_strides(const weft_tflite_call *call) {
    return along_spatial_axes(call, "stride");
}

weft_list weft_tflite_dilations(const weft_tflite_call *call) {
    return along_spatial_axes(call, "dilation");
}

/* SAME gives ceil(size / stride) windows, and puts an odd element of padding at the end. */
weft_list weft_tflite_padding(weft_builder *b, const weft_tflite_call *call, weft_shape x,
                              weft_list extents) {
    /* The option's values are SAME, which is 0, and VALID. */
    bool is_same = weft_tflite_option(call, "padding") == 0;
    weft_list strides = weft_tflite_strides(call), padding = {2 * strides.count};
    for (int side = 0; side < strides.count; side++) {
        int64_t stride = (int64_t)strides.values[side];
        if (stride < 1)
            WEFT_MALFORMED(b, "its stride is %" PRId64, stride);
        if (b->status || !is_same)
            continue;
        int64_t size = x.size[2 + side], last = (weft_divide_up(size, stride) - 1) * stride;
        int64_t total = weft_max(last + (int64_t)extents.values[side] - size, 0);
        int64_t before = total / 2;
        padding.values[side] = (double)before;
        padding.values[strides.count + side] = (double)(total - before);
    }
    return padding;
}

weft_permuted weft_tflite_round_like(weft_builder *b, weft_value *y, const weft_value *x) {
    if (y && weft_is_float(y) && !weft_is_float(x) && !weft_has_scale(x))
        y = weft_unary(b, "floor", weft_with_scalar(b, "add", y, 0.5));
    return weft_from_nchw(y);
}
