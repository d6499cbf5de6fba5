/* The exact sums of products of bytes, whatever their zero points are: constants or not, and one
 * for a whole tensor or one for each channel. */
#ifndef WEFT_IMPORT_ONNX_OPS_QUANTIZED_SUMS_H
#define WEFT_IMPORT_ONNX_OPS_QUANTIZED_SUMS_H

#include "import/onnx/op.h"

/* A factor of a product: plain i8 or u8, and its zero point, which may be NULL. */
typedef struct {
    weft_value *bytes, *zero;
} weft_onnx_factor;

/* The convolution of x - its zero point by w - its zero points, in i32, with the node's windows. w
 * may have a zero point for each output channel. */
weft_value *weft_onnx_conv_sums(weft_builder *b, const weft_onnx_node *node, weft_onnx_factor x,
                                weft_onnx_factor w);
/* The same for a matrix product. x may have a zero point for each row, and w one for each column.
 */
weft_value *weft_onnx_matmul_sums(weft_builder *b, weft_onnx_factor x, weft_onnx_factor w);
/* Reshapes a scale or a zero point of a matrix product's left side so that it broadcasts with the
 * result: a vector has an element for each row. */
weft_value *weft_onnx_by_row(weft_builder *b, weft_value *parameter);
/* The same for a convolution's result of that rank, where a vector goes by output channel. */
weft_value *weft_onnx_by_channel(weft_builder *b, weft_value *parameter, int rank);

#endif
