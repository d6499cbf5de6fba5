/* Quantization as arithmetic: between these ops a model's 8-bit tensors are plain integers. */
#include "import/onnx/op.h"

/* A scale or a zero point, in f32 and shaped to broadcast with x. */
static weft_value *spread(weft_builder *b, const weft_onnx_call *call, weft_value *parameter) {
    weft_value *y = weft_as_type(b, parameter, WEFT_F32), *indices;
    int64_t block = weft_onnx_integer(call, "block_size", 0);
    if (weft_value_count(parameter) == 1)
        return weft_as_shape(b, y, WEFT_SCALAR);
    int axis = weft_onnx_axis(b, call, 1);
    int64_t size = weft_sizes(call->x).size[axis];
    if (block <= 0) {
        weft_onnx_has_count(b, "the scale or zero point", weft_value_count(parameter), size);
        return weft_along(b, y, axis, weft_rank(call->x));
    }
    weft_onnx_has_count(b, "the blocked axis of the scale or zero point",
                        weft_sizes(parameter).size[axis], weft_divide_up(size, block));
    int32_t *blocks = weft_build_blank(b, WEFT_I32, WEFT_SHAPE(size), &indices);
    for (int64_t place = 0; blocks && place < size; place++)
        blocks[place] = (int32_t)(place / block);
    return weft_gathered(b, y, indices, axis);
}

static weft_type type_or(weft_builder *b, const weft_onnx_call *call, const char *name,
                         weft_type otherwise) {
    if (!b->status && weft_onnx_integer(call, name, 0))
        b->status = weft_onnx_type(weft_onnx_integer(call, name, 0), &otherwise);
    return otherwise;
}

static weft_value *quantize(weft_builder *b, const weft_onnx_call *call) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    weft_type type = type_or(b, call, "output_dtype", zero ? weft_kind(zero) : WEFT_U8);
    weft_type precision = type_or(b, call, "precision", weft_kind(scale));
    weft_value *y = weft_as_type(b, call->x, WEFT_F32);
    y = weft_binary(b, "div", y, spread(b, call, scale));
    if (precision == WEFT_F16)
        y = weft_as_type(b, y, WEFT_F16);
    y = weft_unary(b, "round", y);
    return weft_as_type(b, zero ? weft_binary(b, "add", y, spread(b, call, zero)) : y, type);
}

static weft_value *dequantize(weft_builder *b, const weft_onnx_call *call) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    weft_value *y = weft_as_type(b, call->x, WEFT_F32);
    y = zero ? weft_binary(b, "sub", y, spread(b, call, zero)) : y;
    y = weft_binary(b, "mul", y, spread(b, call, scale));
    return weft_as_type(b, y, type_or(b, call, "output_dtype", weft_kind(scale)));
}

#define BLOCKS "axis:int block_size:int output_dtype:type"

const weft_onnx_op weft_onnx_quantization[] = {
    {"QuantizeLinear", 10, 2, 3, quantize, .attributes = BLOCKS " precision:type saturate:int"},
    {"DequantizeLinear", 10, 2, 3, dequantize, .attributes = BLOCKS},
    {NULL},
};
