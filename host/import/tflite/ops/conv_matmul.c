/* Convolutions and matrix products. A tensor's `held` is the net's value for it, whose axis k is
 * the model's axis `order.axes[k]`. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/product_inputs.h"
#include "import/derived.h"
#include "import/tflite/op.h"

enum { N, C, FIRST_SIDE };

/* The orders in which Weft's ops take weights that the model stores as O,H,W,I, where O counts the
 * output channels and I the input channels. They give O,I,H,W and I,O,H,W. Depthwise weights are
 * stored as 1,H,W,O, and need the second. */
#define OUTPUTS_FIRST WEFT_NCHW_ORDER
#define INPUTS_FIRST ((weft_axis_order){{3, 0, 1, 2}})
/* A 3-D convolution's weights are stored as D,H,W,I,O, and a transposed one's as D,H,W,O,I. */
#define VOLUME_WEIGHTS ((weft_axis_order){{4, 3, 0, 1, 2}})

/* The inputs of a convolution or of `linear`, indexed by X, WEIGHTS, BIAS and SCALES. */
typedef struct {
    int count;
    weft_value *at[SCALES + 1];
} gemm_inputs;

static weft_status read_zeros(weft_net *net, const weft_recipe *recipe, int64_t first,
                              int64_t count, void *elements) {
    (void)net, (void)recipe, (void)first;
    memset(elements, 0, (size_t)count * sizeof(int32_t));
    return WEFT_OK;
}

static weft_value *zeros(weft_builder *b, int64_t count) {
    return weft_derived(b, WEFT_I32, WEFT_SHAPE(count),
                        &(weft_recipe){read_zeros, .goes_by_element = true});
}

/* The weights in floats, for an input of floats. TensorFlow Lite would then read uint8 weights as
 * signed bytes, so those are refused. */
static weft_permuted float_weights(weft_builder *b, const weft_tflite_call *call) {
    if (weft_value_type(call->inputs[WEIGHTS].held) == WEFT_U8)
        WEFT_LACKING(b, "uint8 weights for an input of floats");
    return weft_tflite_dequantized(b, call, WEIGHTS);
}

static bool is_quantized_byte(const weft_value *x) {
    return weft_has_scale(x) && weft_type_of(weft_value_type(x))->bytes == 1;
}

/* The bias of a layer with 16-bit activations as real numbers. It is stored as int64 or int32, in
 * steps of x's scale times the weights'. */
static weft_value *real_bias(weft_builder *b, const weft_tflite_tensor *weights, weft_value *x,
                             weft_value *bias) {
    double unit = (double)x->description.quantization.scale * weights->quantization.scale;
    weft_value *y = weft_with_scalar(b, "mul", weft_as_type(b, bias, WEFT_F32), unit);
    return weights->channel_count ? weft_binary(b, "mul", y, weft_tflite_scales(b, weights)) : y;
}

/* Collects the op's inputs. A layer with 16-bit activations is computed in floats. The weights must
 * have that `rank`, and are permuted into `order`. `output_axis` is the model's axis of the weights
 * that has the result's channels. Scales for each channel follow the bias, so they bring a bias of
 * zeros if the node has none. */
static gemm_inputs prepare_inputs(weft_builder *b, const weft_tflite_call *call, weft_value *x,
                                  weft_permuted bias, int rank, weft_axis_order order,
                                  int output_axis) {
    const weft_tflite_tensor *stored = weft_tflite_input(call, WEIGHTS);
    weft_permuted weights = is_quantized_byte(x) ? call->inputs[WEIGHTS] : float_weights(b, call);
    if (weft_rank(weights.held) != rank)
        WEFT_MALFORMED(b, "its weights have %d axes, and need %d", weft_rank(weights.held), rank);
    /* BIAS is also the number of inputs before it. */
    gemm_inputs inputs = {BIAS, {x, weft_in_order(b, weights, order)}};
    if (bias.held)
        inputs.at[inputs.count++] =
            weft_as_shape(b, weft_in_model_order(b, bias), WEFT_SHAPE(weft_value_count(bias.held)));
    if (weft_has_scale(x) && !is_quantized_byte(x)) {
        inputs.at[X] = weft_unary(b, "dequantize", x);
        inputs.at[BIAS] = bias.held ? real_bias(b, stored, x, inputs.at[BIAS]) : NULL;
    }
    if (!is_quantized_byte(x) || stored->channel_count == 0)
        return inputs;
    if (stored->channel_axis != output_axis || stored->shifts.data)
        WEFT_LACKING(b, "weights with zero points by channel, or scales by input");
    inputs.at[BIAS] = bias.held ? inputs.at[BIAS] : zeros(b, stored->channel_count);
    inputs.at[SCALES] = weft_tflite_scales(b, stored);
    inputs.count = SCALES + 1;
    return inputs;
}

static weft_value *in_ncdhw(weft_builder *b, weft_permuted x) {
    weft_shape shape = weft_model_sizes(x);
    if (shape.rank != 5)
        return WEFT_MALFORMED(b, "an input is %s, and needs five axes",
                              weft_shape_text(&shape).text);
    return weft_in_order(b, x, WEFT_NCDHW_ORDER);
}

/* How many elements the window spans along each spatial axis. */
static weft_list extents_of(const weft_tflite_call *call, const gemm_inputs *inputs) {
    weft_shape w = weft_sizes(inputs->at[WEIGHTS]);
    weft_list extents = weft_tflite_dilations(call);
    for (int side = 0; side < extents.count; side++)
        extents.values[side] = (double)(w.size[FIRST_SIDE + side] - 1) * extents.values[side] + 1;
    return extents;
}

/* Adds the row's convolution, with the node's strides and dilations and one `extra` argument. */
static weft_permuted apply(weft_builder *b, const weft_tflite_call *call, const gemm_inputs *inputs,
                           weft_list padding, weft_argument extra) {
    weft_value *y = weft_tflite_last_op(
        b, call, call->target_op, inputs->at, inputs->count,
        WEFT_ARGUMENTS({"stride", weft_tflite_strides(call)}, {"padding", padding},
                       {"dilation", weft_tflite_dilations(call)}, extra));
    return (weft_permuted){y, weft_rank(y) == 5 ? WEFT_NCDHW_ORDER : WEFT_NCHW_ORDER};
}

static weft_permuted convolve(weft_builder *b, const weft_tflite_call *call, gemm_inputs inputs) {
    weft_shape x = weft_sizes(inputs.at[X]), w = weft_sizes(inputs.at[WEIGHTS]);
    int64_t groups = weft_max(x.size[C] / weft_max(w.size[C], 1), 1);
    return apply(b, call, &inputs, weft_tflite_padding(b, call, x, extents_of(call, &inputs)),
                 (weft_argument)WEFT_NUMBERS("groups", (double)groups));
}

static weft_permuted conv(weft_builder *b, const weft_tflite_call *call) {
    return convolve(
        b, call,
        prepare_inputs(b, call, weft_in_nchw(b, call->x), call->inputs[BIAS], 4, OUTPUTS_FIRST, 0));
}

/* The option `multiplier` is ignored, since it is wrong in some old files. The weights' shape
 * implies it. */
static weft_permuted depthwise(weft_builder *b, const weft_tflite_call *call) {
    return convolve(
        b, call,
        prepare_inputs(b, call, weft_in_nchw(b, call->x), call->inputs[BIAS], 4, INPUTS_FIRST, 3));
}

static weft_permuted conv_3d(weft_builder *b, const weft_tflite_call *call) {
    return convolve(
        b, call,
        prepare_inputs(b, call, in_ncdhw(b, call->x), call->inputs[BIAS], 5, VOLUME_WEIGHTS, 4));
}

/* A transposed convolution's inputs are its result's shape, the weights, x and the bias. The
 * padding before each axis is that of a forward convolution over that shape, and the axis's end is
 * cropped or extended to fit it. */
static weft_permuted convolve_to_shape(weft_builder *b, const weft_tflite_call *call,
                                       gemm_inputs inputs) {
    weft_list strides = weft_tflite_strides(call), extents = extents_of(call, &inputs);
    int sides = strides.count;
    weft_shape wanted =
        weft_integers_as_shape(b, weft_tflite_n_integers(b, call, 0, "the shape", 2 + sides));
    weft_shape x = weft_sizes(inputs.at[X]), y = x;
    for (int side = 0; side < sides; side++)
        y.size[FIRST_SIDE + side] = wanted.size[1 + side];
    weft_list padding = weft_tflite_padding(b, call, y, extents), extra = {sides};
    for (int side = 0, axis = FIRST_SIDE; side < sides; side++, axis++) {
        double uncropped = (double)(x.size[axis] - 1) * strides.values[side] + extents.values[side];
        double after = uncropped - padding.values[side] - (double)y.size[axis];
        padding.values[sides + side] = fmax(after, 0);
        extra.values[side] = fmax(-after, 0);
    }
    return apply(b, call, &inputs, padding, (weft_argument){"output_padding", extra});
}

static weft_permuted transpose_conv(weft_builder *b, const weft_tflite_call *call) {
    return convolve_to_shape(b, call,
                             prepare_inputs(b, call, weft_in_nchw(b, call->inputs[2]),
                                            call->inputs[3], 4, INPUTS_FIRST, 0));
}

static weft_permuted conv_3d_transpose(weft_builder *b, const weft_tflite_call *call) {
    return convolve_to_shape(b, call,
                             prepare_inputs(b, call, in_ncdhw(b, call->inputs[2]), call->inputs[3],
                                            5, VOLUME_WEIGHTS, 3));
}

/* MediaPipe's custom op computes SAME's padding from the input's size, not from the result's. */
static weft_permuted transpose_conv_bias(weft_builder *b, const weft_tflite_call *call) {
    gemm_inputs inputs =
        prepare_inputs(b, call, weft_in_nchw(b, call->x), call->inputs[BIAS], 4, INPUTS_FIRST, 0);
    weft_list padding =
        weft_tflite_padding(b, call, weft_sizes(inputs.at[X]), extents_of(call, &inputs));
    return apply(b, call, &inputs, padding, (weft_argument){0});
}

static weft_permuted fully_connected(weft_builder *b, const weft_tflite_call *call) {
    gemm_inputs inputs = prepare_inputs(b, call, weft_in_model_order(b, call->x),
                                        call->inputs[BIAS], 2, WEFT_MODEL_ORDER, 0);
    int64_t features = weft_sizes(inputs.at[WEIGHTS]).size[1];
    if (!weft_tflite_option(call, "keep_num_dims"))
        inputs.at[X] = weft_as_shape(
            b, inputs.at[X],
            WEFT_SHAPE(weft_value_count(inputs.at[X]) / weft_max(features, 1), features));
    return weft_from_model_order(
        weft_tflite_last_op(b, call, "linear", inputs.at, inputs.count, NULL));
}

/* x in the model's order, with its last two axes swapped if `is_transposed`. */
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
    bool are_bytes = is_quantized_byte(call->x.held) && is_quantized_byte(call->inputs[1].held);
    if (weft_has_scale(call->x.held) && call->result->type == WEFT_I32)
        WEFT_LACKING(b, "a result of int32");
    weft_value *sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] =
            matrices(b, are_bytes ? call->inputs[side] : weft_tflite_dequantized(b, call, side),
                     weft_tflite_option(call, side ? "adj_y" : "adj_x"));
    return weft_from_model_order(weft_tflite_last_op(b, call, "matmul", sides, 2, NULL));
}

#define DILATION " dilation_w:int=1 dilation_h:int=1"
#define VOLUME_OPTIONS                                                                             \
    {                                                                                              \
        106, "padding:SAME|VALID stride_d:int stride_w:int stride_h:int " WEFT_TFLITE_ACTIVATION   \
             " dilation_d:int=1" DILATION                                                          \
    }

/* Name, fewest and most inputs, translation, target_op, options as {their table's number in the
 * schema's BuiltinOptions, its fields}, and which inputs are dequantized first. */
const weft_tflite_op weft_tflite_conv_matmul[] = {
    {"BATCH_MATMUL", 2, 2, batch_matmul,
     .options = {101, "adj_x:flag adj_y:flag asymmetric_quantize_inputs:flag"}},
    {"CONV_2D", 2, 3, conv, "conv2d",
     .options = {1, WEFT_TFLITE_WINDOW " " WEFT_TFLITE_ACTIVATION DILATION " bias_type:byte"},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {"CONV_3D", 2, 3, conv_3d, "conv3d", VOLUME_OPTIONS, WEFT_TFLITE_KEEP_QUANTIZED},
    {"CONV_3D_TRANSPOSE", 3, 4, conv_3d_transpose, "conv_transpose3d", VOLUME_OPTIONS,
     WEFT_TFLITE_KEEP_QUANTIZED},
    {"Convolution2DTransposeBias", 3, 3, transpose_conv_bias, "conv_transpose2d",
     .options = {0, WEFT_TFLITE_WINDOW}, WEFT_TFLITE_KEEP_QUANTIZED},
    {"DEPTHWISE_CONV_2D", 2, 3, depthwise, "conv2d",
     .options = {2, WEFT_TFLITE_WINDOW " multiplier:int " WEFT_TFLITE_ACTIVATION DILATION},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {"FULLY_CONNECTED", 2, 3, fully_connected,
     .options = {8, WEFT_TFLITE_ACTIVATION
                 " weights_format:DEFAULT keep_num_dims:flag "
                 "asymmetric_quantize_inputs:flag bias_type:byte quant_spec:none"},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {"TRANSPOSE_CONV", 3, 4, transpose_conv, "conv_transpose2d",
     .options = {49, WEFT_TFLITE_WINDOW " " WEFT_TFLITE_ACTIVATION " bias_type:byte"},
     WEFT_TFLITE_KEEP_QUANTIZED},
    {NULL},
};
