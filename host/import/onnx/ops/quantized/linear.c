/* What QuantizeLinear and DequantizeLinear compute. In ONNX, the tensors between these ops are
 * plain integers. If the scale and the zero point fit one of Weft's quantized types, the ops are
 * lowered to `quantize` and `dequantize`, which the `integers` pass recognises. The op `relabel`
 * attaches or removes that type's scale. All other cases are lowered to arithmetic in floats. */
#include "import/onnx/ops/quantized/linear.h"

#include <float.h>

#include "import/derived.h"

bool weft_onnx_shared_zero(weft_builder *b, weft_value *zero, weft_type type, int32_t *shared) {
    if (zero && (!zero->is_constant || weft_value_type(zero) != type))
        return false;
    weft_extremes zeros = zero ? weft_extremes_of(b, zero, "a zero point") : (weft_extremes){0};
    if (b->status || zeros.lowest != zeros.highest)
        return false;
    *shared = (int32_t)zeros.lowest;
    return true;
}

bool weft_onnx_as_quantization(weft_builder *b, weft_onnx_scaling scaling, weft_type type,
                               weft_quantization *quantization) {
    int64_t count = weft_value_count(scaling.scale);
    int64_t zeros = scaling.zero ? weft_value_count(scaling.zero) : 1;
    if (!weft_type_takes_scale(type) || weft_value_type(scaling.scale) != WEFT_F32 ||
        !scaling.scale->is_constant || count == 0 || scaling.block ||
        (zeros != 1 && zeros != count) ||
        !weft_onnx_shared_zero(b, scaling.zero, type, &quantization->zero_point))
        return false;
    weft_extremes scales = weft_extremes_of(b, scaling.scale, "a scale");
    quantization->scale = count == 1 ? (float)scales.lowest : 1;
    return !b->status && scales.lowest >= FLT_MIN && scales.highest <= FLT_MAX;
}

weft_value *weft_onnx_labelled(weft_builder *b, weft_value *x, weft_quantization quantization) {
    return weft_build(b, "relabel", &x, 1, NULL, WEFT_RESULT(.quantization = quantization));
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
static weft_value *broadcast_parameter(weft_builder *b, weft_value *x, weft_onnx_scaling scaling,
                                       weft_value *parameter) {
    weft_value *y = weft_as_type(b, parameter, WEFT_F32);
    if (weft_value_count(parameter) == 1)
        return weft_as_shape(b, y, WEFT_SCALAR);
    int axis = weft_build_axis(b, weft_rank(x), scaling.axis);
    int64_t size = weft_sizes(x).size[axis];
    if (scaling.block <= 0) {
        weft_require_count(b, "the scale or zero point", weft_value_count(parameter), size);
        return weft_along_axis(b, y, axis, weft_rank(x));
    }
    weft_require_count(b, "the blocked axis of the scale or zero point",
                       weft_sizes(parameter).size[axis], weft_divide_up(size, scaling.block));
    weft_recipe blocks = {read_blocks, .goes_by_element = true, .numbers = {(double)scaling.block}};
    return weft_gather_or_zero(b, y, weft_derived(b, WEFT_I32, WEFT_SHAPE(size), &blocks), axis);
}

weft_value *weft_onnx_quantize_in(weft_builder *b, weft_value *x, weft_onnx_scaling scaling,
                                  weft_type type, weft_type precision) {
    weft_value *y = weft_as_type(b, x, WEFT_F32);
    weft_quantization quantization;
    if (precision == WEFT_F32 && weft_value_count(scaling.scale) == 1 &&
        weft_onnx_as_quantization(b, scaling, type, &quantization))
        return weft_unary(b, "relabel",
                          weft_build(b, "quantize", &y, 1, NULL,
                                     WEFT_RESULT(.type = type, .quantization = quantization)));
    y = weft_binary(b, "div", y, broadcast_parameter(b, x, scaling, scaling.scale));
    if (precision == WEFT_F16)
        y = weft_as_type(b, y, WEFT_F16);
    y = weft_unary(b, "round", y);
    if (scaling.zero)
        y = weft_binary(b, "add", y, broadcast_parameter(b, x, scaling, scaling.zero));
    return weft_as_type(b, y, type);
}

weft_value *weft_onnx_quantize(weft_builder *b, weft_value *x, weft_onnx_scaling scaling,
                               weft_type type) {
    return weft_onnx_quantize_in(b, x, scaling, type, WEFT_F32);
}

weft_value *weft_onnx_dequantize(weft_builder *b, weft_value *x, weft_onnx_scaling scaling) {
    weft_quantization quantization;
    if (weft_onnx_as_quantization(b, scaling, weft_value_type(x), &quantization)) {
        weft_value *stored = weft_onnx_labelled(b, x, quantization);
        return weft_value_count(scaling.scale) == 1
                   ? weft_unary(b, "dequantize", stored)
                   : weft_binary(b, "dequantize_by", stored,
                                 broadcast_parameter(b, x, scaling, scaling.scale));
    }
    weft_value *y = weft_as_type(b, x, WEFT_F32);
    if (scaling.zero)
        y = weft_binary(b, "sub", y, broadcast_parameter(b, x, scaling, scaling.zero));
    return weft_binary(b, "mul", y, broadcast_parameter(b, x, scaling, scaling.scale));
}
