/* QuantizeLinear and DequantizeLinear. In ONNX, the 8-bit tensors between these ops are plain
 * integers. If the scale and the zero point fit one of Weft's quantized types, the ops are lowered
 * to `quantize` and `dequantize`, which the `integers` pass recognises. The op `relabel` attaches
 * or removes that type's scale. All other cases are lowered to arithmetic in floats. */
#include <float.h>

#include "import/derived.h"
#include "import/onnx/op.h"

/* Reads the node's scale and zero point as the quantization of a tensor of that type. With a scale
 * for each channel, it sets the scale to 1. Returns false unless the scales are positive constants
 * and all channels share one constant zero point. */
static bool as_quantization(weft_builder *b, const weft_onnx_call *call, weft_type type,
                            weft_quantization *quantization) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    if ((type != WEFT_I8 && type != WEFT_U8) || weft_value_type(scale) != WEFT_F32 ||
        !scale->is_constant || weft_value_count(scale) == 0 ||
        weft_onnx_integer(call, "block_size", 0) ||
        (zero && (!zero->is_constant || weft_value_type(zero) != type ||
                  weft_value_count(zero) != weft_value_count(scale))))
        return false;
    weft_extremes scales = weft_extremes_of(b, scale, "a scale");
    weft_extremes zeros = zero ? weft_extremes_of(b, zero, "a zero point") : (weft_extremes){0};
    if (b->status || !(scales.lowest >= FLT_MIN && scales.highest <= FLT_MAX) ||
        zeros.lowest != zeros.highest)
        return false;
    *quantization = (weft_quantization){weft_value_count(scale) == 1 ? (float)scales.lowest : 1,
                                        (int32_t)zeros.lowest};
    return true;
}

static weft_value *apply_with_quantization(weft_builder *b, const char *op, weft_value *x,
                                           weft_type type, weft_quantization quantization) {
    return weft_build(b, op, &x, 1, NULL, WEFT_RESULT(.type = type, .quantization = quantization));
}

/* The recipe of the table that gives each index its block. numbers[0] is the size of a block. */
static weft_status read_blocks(weft_net *net, const weft_recipe *recipe, int64_t first,
                               int64_t count, void *elements) {
    (void)net;
    for (int64_t at = 0; at < count; at++)
        ((int32_t *)elements)[at] = (int32_t)((first + at) / (int64_t)recipe->numbers[0]);
    return WEFT_OK;
}

/* A scale or a zero point in f32, shaped to broadcast with x. One that is given for each block is
 * repeated for each element of the block. */
static weft_value *broadcast_parameter(weft_builder *b, const weft_onnx_call *call,
                                       weft_value *parameter) {
    weft_value *y = weft_as_type(b, parameter, WEFT_F32);
    int64_t block = weft_onnx_integer(call, "block_size", 0);
    if (weft_value_count(parameter) == 1)
        return weft_as_shape(b, y, WEFT_SCALAR);
    int axis = weft_onnx_axis(b, call, 1);
    int64_t size = weft_sizes(call->x).size[axis];
    if (block <= 0) {
        weft_require_count(b, "the scale or zero point", weft_value_count(parameter), size);
        return weft_along_axis(b, y, axis, weft_rank(call->x));
    }
    weft_require_count(b, "the blocked axis of the scale or zero point",
                       weft_sizes(parameter).size[axis], weft_divide_up(size, block));
    weft_recipe blocks = {read_blocks, .goes_by_element = true, .numbers = {(double)block}};
    return weft_gather_or_zero(b, y, weft_derived(b, WEFT_I32, WEFT_SHAPE(size), &blocks), axis);
}

/* The element type that an attribute names, or `otherwise` if it is absent or 0. */
static weft_type type_or(weft_builder *b, const weft_onnx_call *call, const char *name,
                         weft_type otherwise) {
    if (!b->status && weft_onnx_integer(call, name, 0))
        b->status = weft_onnx_type(weft_onnx_integer(call, name, 0), &otherwise);
    return otherwise;
}

/* y = round(x / scale) + zero_point, saturated to the result's type. */
static weft_value *quantize(weft_builder *b, const weft_onnx_call *call) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    weft_type type = type_or(b, call, "output_dtype", zero ? weft_value_type(zero) : WEFT_U8);
    weft_type precision = type_or(b, call, "precision", weft_value_type(scale));
    weft_value *y = weft_as_type(b, call->x, WEFT_F32);
    weft_quantization quantization;
    if (precision == WEFT_F32 && weft_value_count(scale) == 1 &&
        as_quantization(b, call, type, &quantization))
        return weft_unary(b, "relabel",
                          apply_with_quantization(b, "quantize", y, type, quantization));
    y = weft_binary(b, "div", y, broadcast_parameter(b, call, scale));
    if (precision == WEFT_F16)
        y = weft_as_type(b, y, WEFT_F16);
    y = weft_unary(b, "round", y);
    return weft_as_type(b, zero ? weft_binary(b, "add", y, broadcast_parameter(b, call, zero)) : y,
                        type);
}

/* (x - zero_point) * scale, in f32. */
static weft_value *dequantized(weft_builder *b, const weft_onnx_call *call) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    weft_quantization quantization;
    if (as_quantization(b, call, weft_value_type(call->x), &quantization)) {
        weft_value *stored =
            apply_with_quantization(b, "relabel", call->x, weft_value_type(call->x), quantization);
        return weft_value_count(scale) == 1
                   ? weft_unary(b, "dequantize", stored)
                   : weft_binary(b, "dequantize_by", stored, broadcast_parameter(b, call, scale));
    }
    weft_value *y = weft_as_type(b, call->x, WEFT_F32);
    y = zero ? weft_binary(b, "sub", y, broadcast_parameter(b, call, zero)) : y;
    return weft_binary(b, "mul", y, broadcast_parameter(b, call, scale));
}

static weft_value *dequantize(weft_builder *b, const weft_onnx_call *call) {
    weft_value *y = dequantized(b, call);
    return weft_as_type(b, y, type_or(b, call, "output_dtype", weft_value_type(call->inputs[1])));
}

#define SHARED_ATTRIBUTES "axis:int block_size:int output_dtype:type"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_quantization[] = {
    {"QuantizeLinear", 10, 2, 3, quantize,
     .attributes = SHARED_ATTRIBUTES " precision:type saturate:int"},
    {"DequantizeLinear", 10, 2, 3, dequantize, .attributes = SHARED_ATTRIBUTES},
    {NULL},
};
