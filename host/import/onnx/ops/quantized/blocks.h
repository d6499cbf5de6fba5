/* Weights by blocks, for DequantizeLinear. */
#ifndef WEFT_IMPORT_ONNX_OPS_QUANTIZED_BLOCKS_H
#define WEFT_IMPORT_ONNX_OPS_QUANTIZED_BLOCKS_H

#include "import/onnx/ops/quantized/linear.h"

/* Dequantizes a constant matrix of integers of that many bits into `type`, as the unpacking of its
 * packed blocks. The `blocks` pass lets products and gathers read those directly. Returns NULL if x
 * is no such matrix, or is better kept as a quantized tensor. */
weft_value *weft_onnx_dequantize_by_blocks(weft_builder *b, weft_value *x,
                                           weft_onnx_scaling scaling, int bits, weft_type type);

#endif
