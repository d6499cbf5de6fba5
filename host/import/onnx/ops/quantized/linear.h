/* QuantizeLinear and DequantizeLinear as functions, for the ops that are defined by them. */
#ifndef WEFT_IMPORT_ONNX_OPS_QUANTIZED_LINEAR_H
#define WEFT_IMPORT_ONNX_OPS_QUANTIZED_LINEAR_H

#include "import/onnx/op.h"

/* A tensor's scale and zero point, as a node's inputs give them. `zero` may be NULL. With several
 * elements they lie along `axis`, one for each index or, if `block` is not 0, for each so many. */
typedef struct {
    weft_value *scale, *zero;
    int64_t axis, block;
} weft_onnx_scaling;

/* The scale that is the node's input of that number, and the zero point that follows it. */
static inline weft_onnx_scaling weft_onnx_scaling_at(const weft_onnx_call *call, int scale) {
    return (weft_onnx_scaling){call->inputs[scale], call->inputs[scale + 1]};
}

/* Whether the zero point, which may be NULL, is a constant of that type whose elements are all
 * equal. If so, it sets `shared`. */
bool weft_onnx_shared_zero(weft_builder *b, weft_value *zero, weft_type type, int32_t *shared);
/* Reads a scaling as the quantization of a tensor of that type. With a scale for each channel, it
 * sets the scale to 1. Returns false unless the scales are positive constants and all channels
 * share one constant zero point. */
bool weft_onnx_as_quantization(weft_builder *b, weft_onnx_scaling scaling, weft_type type,
                               weft_quantization *quantization);
/* Gives plain integers a scale and a zero point. */
weft_value *weft_onnx_labelled(weft_builder *b, weft_value *x, weft_quantization quantization);

/* round(x / scale) + zero, saturated to plain integers of that type. */
weft_value *weft_onnx_quantize(weft_builder *b, weft_value *x, weft_onnx_scaling scaling,
                               weft_type type);
/* The same, where `precision` is the type that the quotient is rounded to first. */
weft_value *weft_onnx_quantize_in(weft_builder *b, weft_value *x, weft_onnx_scaling scaling,
                                  weft_type type, weft_type precision);
/* (x - zero) * scale, in f32. */
weft_value *weft_onnx_dequantize(weft_builder *b, weft_value *x, weft_onnx_scaling scaling);

#endif
