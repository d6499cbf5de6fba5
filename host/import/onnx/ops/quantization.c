/* Between these ops a model's 8-bit tensors are plain integers. Where Weft's quantized types can
 * say the same, they are used, so that the `integers` pass finds them; the rest is arithmetic. */
#include <math.h>

#include "import/onnx/op.h"

/* Leaves the scale at 1 if there is one for each channel. False if the parameters are not constants
 * that a tensor of that type can carry. */
static bool as_quantization(weft_builder *b, const weft_onnx_call *call, weft_type type,
                            weft_quantization *own) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    if ((type != WEFT_I8 && type != WEFT_U8) || weft_value_type(scale) != WEFT_F32 ||
        !scale->is_constant || weft_value_count(scale) == 0 ||
        weft_onnx_integer(call, "block_size", 0) ||
        (zero && (!zero->is_constant || weft_value_type(zero) != type ||
                  weft_value_count(zero) != weft_value_count(scale))))
        return false;
    const float *scales = weft_build_know(b, scale, "a scale");
    const void *zeros = zero ? weft_build_know(b, zero, "a zero point") : NULL;
    if (b->status)
        return false;
    *own = (weft_quantization){weft_value_count(scale) == 1 ? scales[0] : 1,
                               zeros ? (int32_t)weft_element_load_integer(type, zeros, 0) : 0};
    for (int64_t at = 0; at < weft_value_count(scale); at++)
        if (!isnormal(scales[at]) || scales[at] < 0 ||
            (zeros && weft_element_load_integer(type, zeros, at) != own->zero_point))
            return false;
    return true;
}

static weft_value *with_scale(weft_builder *b, const char *op, weft_value *x, weft_type type,
                              weft_quantization own) {
    return weft_build(b, op, &x, 1, NULL, WEFT_RESULT(.type = type, .quantization = own));
}

/* A scale or a zero point, in f32 and shaped to broadcast with x. */
static weft_value *spread(weft_builder *b, const weft_onnx_call *call, weft_value *parameter) {
    weft_value *y = weft_as_type(b, parameter, WEFT_F32), *indices;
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
    int32_t *blocks = weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(size), &indices);
    for (int64_t place = 0; blocks && place < size; place++)
        blocks[place] = (int32_t)(place / block);
    return weft_gather_or_zero(b, y, indices, axis);
}

static weft_type type_or(weft_builder *b, const weft_onnx_call *call, const char *name,
                         weft_type otherwise) {
    if (!b->status && weft_onnx_integer(call, name, 0))
        b->status = weft_onnx_type(weft_onnx_integer(call, name, 0), &otherwise);
    return otherwise;
}

static weft_value *quantize(weft_builder *b, const weft_onnx_call *call) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    weft_type type = type_or(b, call, "output_dtype", zero ? weft_value_type(zero) : WEFT_U8);
    weft_type precision = type_or(b, call, "precision", weft_value_type(scale));
    weft_value *y = weft_as_type(b, call->x, WEFT_F32);
    weft_quantization own;
    if (precision == WEFT_F32 && weft_value_count(scale) == 1 &&
        as_quantization(b, call, type, &own))
        return weft_unary(b, "relabel", with_scale(b, "quantize", y, type, own));
    y = weft_binary(b, "div", y, spread(b, call, scale));
    if (precision == WEFT_F16)
        y = weft_as_type(b, y, WEFT_F16);
    y = weft_unary(b, "round", y);
    return weft_as_type(b, zero ? weft_binary(b, "add", y, spread(b, call, zero)) : y, type);
}

static weft_value *in_floats(weft_builder *b, const weft_onnx_call *call) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    weft_quantization own;
    if (as_quantization(b, call, weft_value_type(call->x), &own)) {
        weft_value *stored = with_scale(b, "relabel", call->x, weft_value_type(call->x), own);
        return weft_value_count(scale) == 1
                   ? weft_unary(b, "dequantize", stored)
                   : weft_binary(b, "dequantize_by", stored, spread(b, call, scale));
    }
    weft_value *y = weft_as_type(b, call->x, WEFT_F32);
    y = zero ? weft_binary(b, "sub", y, spread(b, call, zero)) : y;
    return weft_binary(b, "mul", y, spread(b, call, scale));
}

static weft_value *dequantize(weft_builder *b, const weft_onnx_call *call) {
    weft_value *y = in_floats(b, call);
    return weft_as_type(b, y, type_or(b, call, "output_dtype", weft_value_type(call->inputs[1])));
}

#define BLOCKS "axis:int block_size:int output_dtype:type"

const weft_onnx_op weft_onnx_quantization[] = {
    {"QuantizeLinear", 10, 2, 3, quantize, .attributes = BLOCKS " precision:type saturate:int"},
    {"DequantizeLinear", 10, 2, 3, dequantize, .attributes = BLOCKS},
    {NULL},
};
