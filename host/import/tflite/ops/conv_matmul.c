/* Convolutions and matrix products. */
#include <inttypes.h>

#include "base/product_inputs.h"
#include "import/tflite/op.h"

enum { N, C, H, W };

/* Both are of weights that the model has as outputs x height x width x inputs. */
#define OUTPUTS_FIRST WEFT_NCHW_ORDER
#define INPUTS_FIRST ((weft_axis_order){{3, 0, 1, 2}})

/* The inputs of one of Weft's products. */
typedef struct {
    int count;
    weft_value *at[SCALES + 1];
} terms;

static weft_value *zeros(weft_builder *b, int64_t count) {
    weft_value *vector;
    weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(count), &vector);
    return vector;
}

/* In a float model, unsigned weights are signed bytes to TensorFlow Lite, whatever they say. */
static weft_permuted real_weights(weft_builder *b, const weft_tflite_call *call) {
    if (weft_value_type(call->inputs[WEIGHTS].held) == WEFT_U8)
        WEFT_LACKING(b, "uint8 weights for an input of floats");
    return weft_tflite_dequantized(b, call, WEIGHTS);
}

/* `output_axis` is the model's axis of the weights that has the result's channels. */
static terms gather_terms(weft_builder *b, const weft_tflite_call *call, weft_value *x,
                          weft_permuted bias, int rank, weft_axis_order order, int output_axis) {
    const weft_tflite_tensor *stored = weft_tflite_input(call, WEIGHTS);
    weft_permuted weights = weft_has_scale(x) ? call->inputs[WEIGHTS] : real_weights(b, call);
    if (weft_rank(weights.held) != rank)
        WEFT_MALFORMED(b, "its weights have %d axes, and need %d", weft_rank(weights.held), rank);
    terms all = {BIAS, {x, weft_in_order(b, weights, order)}};
    if (bias.held)
        all.at[all.count++] =
            weft_as_shape(b, weft_in_model_order(b, bias), WEFT_SHAPE(weft_value_count(bias.held)));
    if (!weft_has_scale(x) || stored->scales.count == 0)
        return all;
    if (stored->channel_axis != output_axis || !weft_tflite_has_one_zero_point(stored))
        WEFT_LACKING(b, "weights with zero points by channel, or scales by input");
    all.at[BIAS] = bias.held ? all.at[BIAS] : zeros(b, stored->scales.count);
    all.at[SCALES] = weft_tflite_scales(b, stored);
    all.count = SCALES + 1;
    return all;
}

static weft_permuted convolve(weft_builder *b, const weft_tflite_call *call, bool is_depthwise) {
    terms all = gather_terms(b, call, weft_in_nchw(b, call->x), call->inputs[BIAS], 4,
                             is_depthwise ? INPUTS_FIRST : OUTPUTS_FIRST, is_depthwise ? 3 : 0);
    weft_shape x = weft_sizes(all.at[X]), w = weft_sizes(all.at[WEIGHTS]);
    int64_t down = weft_tflite_option(call, "dilation_h");
    int64_t across = weft_tflite_option(call, "dilation_w");
    int64_t groups = weft_max(x.size[C] / weft_max(w.size[C], 1), 1);
    weft_list padding =
        weft_tflite_padding(b, call, x, (w.size[H] - 1) * down + 1, (w.size[W] - 1) * across + 1);
    return weft_from_nchw(weft_tflite_last_op(
        b, call, "conv2d", all.at, all.count,
        WEFT_ARGUMENTS({"stride", weft_tflite_strides(call)}, {"padding", padding},
                       WEFT_NUMBERS("dilation", (double)down, (double)across),
                       WEFT_NUMBERS("groups", (double)groups))));
}

static weft_permuted conv(weft_builder *b, const weft_tflite_call *call) {
    return convolve(b, call, false);
}

/* The multiplier follows from the weights' shape, which old files don't always agree with. */
static weft_permuted depthwise(weft_builder *b, const weft_tflite_call *call) {
    return convolve(b, call, true);
}

static int64_t stride_of(const weft_tflite_call *call, int side) {
    return (int64_t)weft_tflite_strides(call).values[side];
}

/* The height or the width that the input spreads over. */
static int64_t spread_size(const weft_tflite_call *call, const terms *all, int side) {
    return (weft_sizes(all->at[X]).size[H + side] - 1) * stride_of(call, side) +
           weft_sizes(all->at[WEIGHTS]).size[H + side];
}

static weft_permuted spread(weft_builder *b, const weft_tflite_call *call, const terms *all,
                            weft_list padding, weft_list output_padding) {
    return weft_from_nchw(weft_tflite_last_op(b, call, "conv_transpose2d", all->at, all->count,
                                              WEFT_ARGUMENTS({"stride", weft_tflite_strides(call)},
                                                             {"padding", padding},
                                                             {"output_padding", output_padding})));
}

/* The result starts where the input of the opposite convolution would, and has the given size. */
static weft_permuted transpose_conv(weft_builder *b, const weft_tflite_call *call) {
    weft_shape wanted =
        weft_integers_as_shape(b, weft_tflite_n_integers(b, call, 0, "the shape", 4));
    terms all = gather_terms(b, call, weft_in_nchw(b, call->inputs[2]), call->inputs[3], 4,
                             INPUTS_FIRST, 0);
    weft_shape w = weft_sizes(all.at[WEIGHTS]);
    weft_shape y = WEFT_SHAPE(wanted.size[0], wanted.size[3], wanted.size[1], wanted.size[2]);
    weft_list padding = weft_tflite_padding(b, call, y, w.size[H], w.size[W]), extra = {2};
    for (int side = 0; side < 2; side++) {
        int64_t after =
            spread_size(call, &all, side) - (int64_t)padding.values[side] - y.size[H + side];
        padding.values[2 + side] = (double)weft_max(after, 0);
        extra.values[side] = (double)weft_max(-after, 0);
    }
    return spread(b, call, &all, padding, extra);
}

/* MediaPipe's SAME cuts off what a convolution would add to the input, not to the result. */
static weft_permuted transpose_conv_bias(weft_builder *b, const weft_tflite_call *call) {
    terms all =
        gather_terms(b, call, weft_in_nchw(b, call->x), call->inputs[BIAS], 4, INPUTS_FIRST, 0);
    weft_shape w = weft_sizes(all.at[WEIGHTS]);
    return spread(b, call, &all,
                  weft_tflite_padding(b, call, weft_sizes(all.at[X]), w.size[H], w.size[W]),
                  WEFT_LIST(0, 0));
}

static weft_permuted fully_connected(weft_builder *b, const weft_tflite_call *call) {
    terms all = gather_terms(b, call, weft_in_model_order(b, call->x), call->inputs[BIAS], 2,
                             WEFT_MODEL_ORDER, 0);
    int64_t inputs = weft_sizes(all.at[WEIGHTS]).size[1];
    if (!weft_tflite_option(call, "keep_num_dims"))
        all.at[X] = weft_as_shape(
            b, all.at[X], WEFT_SHAPE(weft_value_count(all.at[X]) / weft_max(inputs, 1), inputs));
    return weft_from_model_order(weft_tflite_last_op(b, call, "linear", all.at, all.count, NULL));
}

static weft_value *matrices(weft_builder *b, weft_permuted x, bool is_transposed) {
    weft_axis_order order = WEFT_MODEL_ORDER;
    int rank = weft_rank(x.held);
    if (rank < 2)
        return WEFT_MALFORMED(b, "an input has %d axes, and needs 2 or more", rank);
    if (is_transposed) {
        order.axes[rank - 2] = rank - 1;
        order.axes[rank - 1] = rank - 2;
    }
    return weft_in_order(b, x, order);
}

static weft_permuted batch_matmul(weft_builder *b, const weft_tflite_call *call) {
    bool are_bytes = weft_has_scale(call->x.held) && weft_has_scale(call->inputs[1].held);
    if (are_bytes && call->result->type == WEFT_I32)
        WEFT_LACKING(b, "a result of int32");
    weft_value *sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] =
            matrices(b, are_bytes ? call->inputs[side] : weft_tflite_dequantized(b, call, side),
                     weft_tflite_option(call, side ? "adj_y" : "adj_x"));
    return weft_from_model_order(weft_tflite_last_op(b, call, "matmul", sides, 2, NULL));
}

#define DILATION " dilation_w:int=1 dilation_h:int=1"

const weft_tflite_op weft_tflite_conv_matmul[] = {
    {"BATCH_MATMUL", 2, 2, batch_matmul,
     .options = {101, "adj_x:flag adj_y:flag asymmetric_quantize_inputs:flag"}},
    {"CONV_2D", 2, 3, conv,
     .options = {1, WEFT_TFLITE_WINDOW " " WEFT_TFLITE_ACTIVATION DILATION " bias_type:byte"},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {"Convolution2DTransposeBias", 3, 3, transpose_conv_bias, .options = {0, WEFT_TFLITE_WINDOW},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {"DEPTHWISE_CONV_2D", 2, 3, depthwise,
     .options = {2, WEFT_TFLITE_WINDOW " multiplier:int " WEFT_TFLITE_ACTIVATION DILATION},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {"FULLY_CONNECTED", 2, 3, fully_connected,
     .options = {8, WEFT_TFLITE_ACTIVATION
                 " weights_format:DEFAULT keep_num_dims:flag "
                 "asymmetric_quantize_inputs:flag bias_type:byte quant_spec:none"},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {"TRANSPOSE_CONV", 3, 4, transpose_conv,
     .options = {49, WEFT_TFLITE_WINDOW " " WEFT_TFLITE_ACTIVATION " bias_type:byte"},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {NULL},
};
