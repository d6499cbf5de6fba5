/* The ops QuantizeLinear and DequantizeLinear, which linear.c and blocks.c lower. */
#include "import/onnx/ops/quantized/blocks.h"

/* The element type that an attribute names, or `otherwise` if it is absent or 0. */
static weft_type type_or(weft_builder *b, const weft_onnx_call *call, const char *name,
                         weft_type otherwise) {
    if (!b->status && weft_onnx_integer(call, name, 0))
        b->status = weft_onnx_type(weft_onnx_integer(call, name, 0), &otherwise);
    return otherwise;
}

static weft_onnx_scaling scaling_of(const weft_onnx_call *call) {
    return (weft_onnx_scaling){call->inputs[1], call->inputs[2], weft_onnx_integer(call, "axis", 1),
                               weft_onnx_integer(call, "block_size", 0)};
}

static weft_value *quantize(weft_builder *b, const weft_onnx_call *call) {
    weft_value *scale = call->inputs[1], *zero = call->inputs[2];
    weft_type type = type_or(b, call, "output_dtype", zero ? weft_value_type(zero) : WEFT_U8);
    weft_type precision = type_or(b, call, "precision", weft_value_type(scale));
    weft_value *y = weft_onnx_quantize_in(b, call->x, scaling_of(call), type, precision);
    /* A type such as int4 is held in bytes, and saturates sooner. */
    int levels = 1 << weft_onnx_input_bits(call, 2), lowest = type == WEFT_I8 ? -levels / 2 : 0;
    return levels < 256 ? WEFT_APPLY(b, "clip", y, WEFT_NUMBERS("min", lowest),
                                     WEFT_NUMBERS("max", lowest + levels - 1))
                        : y;
}

static weft_value *dequantize(weft_builder *b, const weft_onnx_call *call) {
    weft_type type = type_or(b, call, "output_dtype", weft_value_type(call->inputs[1]));
    weft_value *y = weft_onnx_dequantize_by_blocks(b, call->x, scaling_of(call),
                                                   weft_onnx_input_bits(call, 0), type);
    return y ? y : weft_as_type(b, weft_onnx_dequantize(b, call->x, scaling_of(call)), type);
}

#define SHARED_ATTRIBUTES "axis:int block_size:int output_dtype:type"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_quantization[] = {
    {"QuantizeLinear", 10, 2, 3, quantize,
     .attributes = SHARED_ATTRIBUTES " precision:type saturate:int"},
    {"DequantizeLinear", 10, 2, 3, dequantize, .attributes = SHARED_ATTRIBUTES},
    {"com.microsoft.QuantizeLinear", 1, 2, 3, quantize, .attributes = "axis:int"},
    {"com.microsoft.DequantizeLinear", 1, 2, 3, dequantize, .attributes = "axis:int"},
    {NULL},
};
