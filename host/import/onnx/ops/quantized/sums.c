/* Lowers sums of products of bytes to the dynamic products. Those take one zero point for x, from
 * the device, and one constant one for the weights. Any other is taken off afterwards, since
 *
 *     sum (x - a)(w - b) = sum (x - a)w - b * sum (x - a),
 *
 * and the last sum is a product too, by weights of ones. */
#include "import/onnx/ops/quantized/sums.h"

#include "graph/ir/ranges.h"
#include "import/onnx/ops/quantized/linear.h"

weft_value *weft_onnx_by_row(weft_builder *b, weft_value *parameter) {
    if (weft_value_count(parameter) == 1)
        return weft_as_shape(b, parameter, WEFT_SCALAR);
    return weft_rank(parameter) == 1 ? weft_along_axis(b, parameter, 0, 2) : parameter;
}

weft_value *weft_onnx_by_channel(weft_builder *b, weft_value *parameter, int rank) {
    return weft_value_count(parameter) == 1 || rank < 2 ? weft_as_shape(b, parameter, WEFT_SCALAR)
                                                        : weft_along_axis(b, parameter, 1, rank);
}

static void check_factor(weft_builder *b, weft_onnx_factor factor) {
    weft_type type = weft_value_type(factor.bytes);
    if (type != WEFT_I8 && type != WEFT_U8)
        WEFT_LACKING(b, "an input of %s", weft_type_of(type)->name);
    if (factor.zero && weft_value_type(factor.zero) != type)
        WEFT_MALFORMED(b, "a zero point is %s, and its tensor %s",
                       weft_type_of(weft_value_type(factor.zero))->name, weft_type_of(type)->name);
}

/* A range that gives x its zero point. Unless dynamic_quantize has one, it is the range of the
 * type less the zero point, whose scale is 1. */
static weft_value *range_for(weft_builder *b, weft_onnx_factor x) {
    weft_value *range = x.zero ? weft_range_of_zero_point(x.zero) : NULL;
    if (range)
        return range;
    float *limits = weft_build_zeros(b, WEFT_F32, WEFT_SHAPE(2), &range);
    if (limits) {
        limits[0] = (float)weft_type_of(weft_value_type(x.bytes))->lowest;
        limits[1] = limits[0] + UINT8_MAX;
    }
    if (!x.zero)
        return range;
    weft_require_count(b, "the input's zero point", weft_value_count(x.zero), 1);
    return weft_binary(b, "sub", range,
                       weft_as_type(b, weft_as_shape(b, x.zero, WEFT_SCALAR), WEFT_F32));
}

static weft_value *ones(weft_builder *b, weft_type type, weft_shape shape) {
    return weft_expanded(b, weft_scalar(b, type, 1), shape);
}

/* The sums for weights with one constant zero point. `conv` is the node that has a convolution's
 * windows, and is NULL for a matrix product. */
static weft_value *bare_sums(weft_builder *b, const weft_onnx_node *conv, weft_onnx_factor x,
                             weft_value *w, int32_t w_zero) {
    int rank = weft_rank(w);
    int64_t outputs = rank < 2 ? 1 : weft_sizes(w).size[conv ? 0 : rank - 1];
    /* The bare sums ignore the bias and the scales. */
    weft_value *unused = ones(b, WEFT_F32, WEFT_SHAPE(outputs));
    weft_value *inputs[] = {x.bytes, weft_onnx_labelled(b, w, (weft_quantization){1, w_zero}),
                            unused, unused, range_for(b, x)};
    return conv ? weft_onnx_translate_as(b, conv, weft_onnx_conv_matmul, "Conv", inputs,
                                         WEFT_LENGTH(inputs))
                : weft_build(b, "dynamic_matmul", inputs, WEFT_LENGTH(inputs), NULL,
                             WEFT_RESULT(.type = WEFT_I32));
}

/* The shape of the weights of ones. One output channel serves all, unless there are groups. */
static weft_shape shape_of_ones(const weft_onnx_node *conv, weft_shape w) {
    const weft_onnx_attribute *groups = conv ? weft_onnx_find_attribute(conv, "group") : NULL;
    if (w.rank > 1 && (!groups || groups->integer == 1))
        w.size[conv ? 0 : w.rank - 1] = 1;
    return w;
}

/* sums - zero * totals, which must not broadcast the sums. */
static weft_value *take_off(weft_builder *b, weft_value *sums, weft_value *zero,
                            weft_value *totals) {
    weft_value *y =
        weft_binary(b, "sub", sums, weft_binary(b, "mul", totals, weft_as_type(b, zero, WEFT_I32)));
    if (!b->status && !weft_shape_equal(weft_shape_of(y), weft_shape_of(sums)))
        WEFT_MALFORMED(b, "a zero point of %s does not suit a result of %s",
                       weft_shape_text(weft_shape_of(zero)).text,
                       weft_shape_text(weft_shape_of(sums)).text);
    return y;
}

/* The sums for an x with one zero point. */
static weft_value *sums_of(weft_builder *b, const weft_onnx_node *conv, weft_onnx_factor x,
                           weft_onnx_factor w) {
    weft_type type = weft_value_type(w.bytes);
    int32_t shared;
    check_factor(b, x);
    check_factor(b, w);
    if (b->status)
        return &b->placeholder;
    if (weft_onnx_shared_zero(b, w.zero, type, &shared))
        return bare_sums(b, conv, x, w.bytes, shared);
    weft_value *sums = bare_sums(b, conv, x, w.bytes, 0);
    weft_value *totals =
        bare_sums(b, conv, x, ones(b, type, shape_of_ones(conv, weft_sizes(w.bytes))), 0);
    bool is_by_channel = conv || weft_value_count(w.zero) == 1;
    return take_off(
        b, sums, is_by_channel ? weft_onnx_by_channel(b, w.zero, weft_rank(sums)) : w.zero, totals);
}

weft_value *weft_onnx_conv_sums(weft_builder *b, const weft_onnx_node *node, weft_onnx_factor x,
                                weft_onnx_factor w) {
    return sums_of(b, node, x, w);
}

/* Zero points by row are taken off in the same way, with a row of ones for x. */
weft_value *weft_onnx_matmul_sums(weft_builder *b, weft_onnx_factor x, weft_onnx_factor w) {
    if (!x.zero || weft_value_count(x.zero) == 1)
        return sums_of(b, NULL, x, w);
    weft_shape row = WEFT_SHAPE(1, weft_shape_size_from_end(weft_shape_of(x.bytes), 1));
    check_factor(b, x);
    weft_value *sums = sums_of(b, NULL, (weft_onnx_factor){x.bytes}, w);
    weft_value *totals = sums_of(b, NULL, (weft_onnx_factor){ones(b, WEFT_U8, row)}, w);
    return take_off(b, sums, weft_onnx_by_row(b, x.zero), totals);
}
