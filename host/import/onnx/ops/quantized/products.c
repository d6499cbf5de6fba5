/* The convolutions and matrix products of bytes, and DynamicQuantizeLinear, which feeds some of
 * them.
 *
 * A QLinear product whose scales and zero points suit Weft's quantized types is lowered to the
 * float op between a dequantize and a quantize, which the `integers` pass turns into one launch.
 * All other products are lowered to their exact sums (sums.h) and the arithmetic that follows
 * those, which the `dynamic` pass fuses where it can. */
#include "import/onnx/ops/quantized/linear.h"
#include "import/onnx/ops/quantized/sums.h"
#include "import/onnx/ops/windows.h"

static weft_value *dynamic_quantize(weft_builder *b, const weft_onnx_call *call) {
    weft_value *outputs[3];
    weft_build_outputs(b, "dynamic_quantize", &call->x, 1, NULL, outputs, WEFT_LENGTH(outputs));
    for (int index = 1; index < WEFT_LENGTH(outputs) && index < call->node->output_count; index++)
        call->outputs[index] = outputs[index];
    return outputs[0];
}

static weft_onnx_factor factor_at(const weft_onnx_call *call, int bytes, int zero) {
    return (weft_onnx_factor){call->inputs[bytes], call->inputs[zero]};
}

static weft_value *conv_integer(weft_builder *b, const weft_onnx_call *call) {
    return weft_onnx_conv_sums(b, call->node, factor_at(call, 0, 2), factor_at(call, 1, 3));
}

static weft_value *matmul_integer(weft_builder *b, const weft_onnx_call *call) {
    return weft_onnx_matmul_sums(b, factor_at(call, 0, 2), factor_at(call, 1, 3));
}

/* The value of one step of a sum, in f32. The scales broadcast with the result. */
static weft_value *unit_of(weft_builder *b, weft_value *x_scale, weft_value *w_scale) {
    return weft_binary(b, "mul", weft_as_type(b, x_scale, WEFT_F32),
                       weft_as_type(b, w_scale, WEFT_F32));
}

static weft_value *times(weft_builder *b, weft_value *sums, weft_value *factor) {
    return weft_binary(b, "mul", weft_as_type(b, sums, WEFT_F32), factor);
}

/* A scale of a matrix product's right side, which broadcasts with the result as it is. */
static weft_value *by_column(weft_builder *b, weft_value *scale) {
    return weft_value_count(scale) == 1 ? weft_as_shape(b, scale, WEFT_SCALAR) : scale;
}

/* `bias` may be NULL. */
static weft_value *matmul_to_float(weft_builder *b, weft_onnx_factor x, weft_onnx_factor w,
                                   weft_value *x_scale, weft_value *w_scale, weft_value *bias) {
    weft_value *unit = unit_of(b, weft_onnx_by_row(b, x_scale), by_column(b, w_scale));
    weft_value *y = times(b, weft_onnx_matmul_sums(b, x, w), unit);
    return weft_as_result_type(b, bias ? weft_binary(b, "add", y, bias) : y,
                               weft_value_type(w_scale));
}

static weft_value *matmul_integer_to_float(weft_builder *b, const weft_onnx_call *call) {
    return matmul_to_float(b, factor_at(call, 0, 4), factor_at(call, 1, 5), call->inputs[2],
                           call->inputs[3], call->inputs[6]);
}

static weft_value *dynamic_quantize_matmul(weft_builder *b, const weft_onnx_call *call) {
    enum { BYTES, SCALE, ZERO, OUTPUTS };
    weft_value *x[OUTPUTS];
    weft_build_outputs(b, "dynamic_quantize", &call->x, 1, NULL, x, OUTPUTS);
    return matmul_to_float(b, (weft_onnx_factor){x[BYTES], x[ZERO]}, factor_at(call, 1, 3),
                           x[SCALE], call->inputs[2], call->inputs[4]);
}

/* A QLinear product: y = quantize(dequantize(x) * dequantize(w) + bias). The bias is i32, in steps
 * of both scales, and may be NULL. */
typedef struct {
    weft_value *x, *w, *bias;
    weft_onnx_scaling of_x, of_w, of_y;
} linear_product;

/* x and w come first among the inputs, each with its scale and zero point. */
static linear_product product_of(const weft_onnx_call *call, int y_scale, weft_value *bias,
                                 int64_t output_axis) {
    linear_product product = {call->x,
                              call->inputs[3],
                              bias,
                              weft_onnx_scaling_at(call, 1),
                              weft_onnx_scaling_at(call, 4),
                              weft_onnx_scaling_at(call, y_scale)};
    product.of_w.axis = output_axis;
    return product;
}

static weft_type result_type(const linear_product *product) {
    return weft_value_type(product->of_y.zero ? product->of_y.zero : product->x);
}

static bool suits_quantized_types(weft_builder *b, const linear_product *product) {
    weft_quantization unused;
    return weft_value_count(product->of_x.scale) == 1 &&
           weft_value_count(product->of_y.scale) == 1 &&
           (!product->bias || product->bias->is_constant) &&
           weft_onnx_as_quantization(b, product->of_x, weft_value_type(product->x), &unused) &&
           weft_onnx_as_quantization(b, product->of_w, weft_value_type(product->w), &unused) &&
           weft_onnx_as_quantization(b, product->of_y, result_type(product), &unused);
}

/* The product as the float op of that name. */
static weft_value *between_scalings(weft_builder *b, const weft_onnx_call *call, const char *op,
                                    const linear_product *product) {
    weft_value *inputs[3] = {weft_onnx_dequantize(b, product->x, product->of_x),
                             weft_onnx_dequantize(b, product->w, product->of_w)};
    if (product->bias)
        inputs[2] =
            times(b, product->bias,
                  unit_of(b, by_column(b, product->of_x.scale), by_column(b, product->of_w.scale)));
    weft_value *y = weft_onnx_translate_as(b, call->node, weft_onnx_conv_matmul, op, inputs, 3);
    return weft_onnx_quantize(b, y, product->of_y, result_type(product));
}

/* round(sums * (unit / the result's scale)) + its zero point, as ONNX Runtime takes those steps. */
static weft_value *requantized(weft_builder *b, const linear_product *product, weft_value *sums,
                               weft_value *unit) {
    weft_value *scale = weft_as_type(b, weft_onnx_by_row(b, product->of_y.scale), WEFT_F32);
    weft_onnx_scaling in_steps = {weft_scalar(b, WEFT_F32, 1), product->of_y.zero};
    return weft_onnx_quantize(b, times(b, sums, weft_binary(b, "div", unit, scale)), in_steps,
                              result_type(product));
}

static weft_value *qlinear_conv(weft_builder *b, const weft_onnx_call *call) {
    linear_product product = product_of(call, 6, call->inputs[8], 0);
    int rank = weft_rank(call->x);
    /* A 1-D convolution is lowered between reshapes, which the `integers` pass stops at. */
    if (rank > 3 && suits_quantized_types(b, &product))
        return between_scalings(b, call, "Conv", &product);
    weft_value *sums =
        weft_onnx_conv_sums(b, call->node, factor_at(call, 0, 2), factor_at(call, 3, 5));
    if (product.bias)
        sums = weft_binary(b, "add", sums, weft_onnx_by_channel(b, product.bias, rank));
    return requantized(b, &product, sums,
                       unit_of(b, weft_as_shape(b, product.of_x.scale, WEFT_SCALAR),
                               weft_onnx_by_channel(b, product.of_w.scale, rank)));
}

static weft_value *unit_of_matrices(weft_builder *b, const linear_product *product) {
    return unit_of(b, weft_onnx_by_row(b, product->of_x.scale), by_column(b, product->of_w.scale));
}

static weft_value *qlinear_matmul(weft_builder *b, const weft_onnx_call *call) {
    linear_product product = product_of(call, 6, NULL, -1);
    if ((weft_rank(product.w) == 2 || weft_value_count(product.of_w.scale) == 1) &&
        suits_quantized_types(b, &product))
        return between_scalings(b, call, "MatMul", &product);
    weft_value *sums = weft_onnx_matmul_sums(b, factor_at(call, 0, 2), factor_at(call, 3, 5));
    return requantized(b, &product, sums, unit_of_matrices(b, &product));
}

static weft_onnx_factor matrix_at(weft_builder *b, const weft_onnx_call *call, int input,
                                  const char *transposes) {
    weft_onnx_factor factor = factor_at(call, input, input + 2);
    if (weft_onnx_integer(call, transposes, 0))
        factor.bytes = WEFT_APPLY(b, "permute", factor.bytes, WEFT_NUMBERS("axes", 1, 0));
    return factor;
}

/* Its C is added to the sums, so alpha scales that too. Without a last scale, it gives floats. */
static weft_value *qgemm(weft_builder *b, const weft_onnx_call *call) {
    linear_product product =
        product_of(call, 7, call->inputs[6], !weft_onnx_integer(call, "transB", 0));
    double alpha = weft_onnx_real(call, "alpha", 1);
    bool is_layer = alpha == 1 && !weft_onnx_integer(call, "transA", 0) &&
                    (!product.bias || (weft_rank(product.bias) == 1 &&
                                       weft_value_count(product.bias) ==
                                           weft_sizes(product.w).size[product.of_w.axis]));
    if (is_layer && product.of_y.scale && suits_quantized_types(b, &product))
        return between_scalings(b, call, "Gemm", &product);
    weft_onnx_factor x = matrix_at(b, call, 0, "transA");
    weft_value *sums = weft_onnx_matmul_sums(b, x, matrix_at(b, call, 3, "transB"));
    sums = product.bias ? weft_binary(b, "add", sums, product.bias) : sums;
    weft_value *unit = weft_with_scalar(b, "mul", unit_of_matrices(b, &product), alpha);
    return product.of_y.scale ? requantized(b, &product, sums, unit) : times(b, sums, unit);
}

#define CONVOLUTION WEFT_ONNX_WINDOWS "kernel_shape:ints group:int"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_quantized_products[] = {
    {"DynamicQuantizeLinear", 11, 1, 1, dynamic_quantize, WEFT_ONNX_FLOATS},
    {"ConvInteger", 10, 2, 4, conv_integer, .attributes = CONVOLUTION},
    {"MatMulInteger", 10, 2, 4, matmul_integer},
    {"QLinearConv", 10, 8, 9, qlinear_conv, .attributes = CONVOLUTION},
    {"QLinearMatMul", 10, 8, 8, qlinear_matmul},
    {"com.microsoft.MatMulIntegerToFloat", 1, 4, 7, matmul_integer_to_float},
    {"com.microsoft.DynamicQuantizeMatMul", 1, 3, 5, dynamic_quantize_matmul, WEFT_ONNX_FLOATS},
    {"com.microsoft.QLinearConv", 1, 8, 9, qlinear_conv,
     .attributes = CONVOLUTION " channels_last:0"},
    {"com.microsoft.QGemm", 1, 6, 9, qgemm, .attributes = "alpha:float transA:int transB:int"},
    {NULL},
};
