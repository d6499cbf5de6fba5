/* The `separable` pass merges a depthwise convolution into the pointwise one that alone reads it,
 * as a separable_conv2d. That saves a launch, and the writing and reading of the tensor between the
 * two. The pass merges only where the device has a fast variant for the result, and gains by it. */
#include "base/integers.h"
#include "base/product_inputs.h"
#include "cl_kernels/gemm/separable/args.h"
#include "graph/ir/open_sizes.h"
#include "graph/passes/mobile/layers.h"
#include "runtime/devices/profile.h"

enum { N, C, H, W };

/* Whether the node is a conv2d with one filter for each channel, and a window that the fast
 * variants take. */
static bool is_depthwise(const weft_node *node) {
    enum { MOST_TAPS = 7, LONGEST_STRIDE = 3, WIDEST_DILATION = 1024 };
    if (!weft_is_constant_layer(node, "conv2d") || node->epilogue.input_count > 0)
        return false;
    const int64_t *filters = weft_shape_of(node->inputs[WEIGHTS])->size;
    int64_t stride = weft_arguments_integer_or(&node->arguments, "stride", 1, 1);
    int64_t dilation = weft_arguments_integer_or(&node->arguments, "dilation", 1, 1);
    return filters[C] == 1 && filters[N] == weft_shape_of(node->inputs[X])->size[C] &&
           filters[H] <= MOST_TAPS && filters[W] <= MOST_TAPS && stride <= LONGEST_STRIDE &&
           dilation <= (stride == 1 ? WIDEST_DILATION : 1);
}

static bool is_clamp(const weft_op *then) {
    return !then || strcmp(then->name, "relu") == 0 || strcmp(then->name, "clip") == 0;
}

/* Whether separable_conv2d takes the two layers' types, and rounds as they do. */
static bool have_suitable_types(const weft_node *depthwise, const weft_node *pointwise) {
    const weft_value *x = depthwise->inputs[X], *middle = depthwise->output, *y = pointwise->output;
    if (!weft_has_scale(x))
        return weft_is_float(middle);
    return weft_has_scale(middle) && weft_value_type(middle) == weft_value_type(x) &&
           weft_has_scale(y) && weft_type_of(weft_value_type(y))->bytes == 1 &&
           is_clamp(depthwise->then) && is_clamp(pointwise->then) &&
           weft_value_type(depthwise->inputs[WEIGHTS]) ==
               weft_value_type(pointwise->inputs[WEIGHTS]) &&
           (depthwise->input_count > SCALES) == (pointwise->input_count > SCALES) &&
           weft_real_of(depthwise, "rounding") == weft_real_of(pointwise, "rounding");
}

static bool pays(const weft_net *net, const weft_node *depthwise, const weft_node *pointwise) {
    const int64_t *sizes = weft_shape_of(pointwise->output)->size;
    const weft_value *weights = pointwise->inputs[WEIGHTS], *x = depthwise->inputs[X];
    const int64_t *filters = weft_shape_of(depthwise->inputs[WEIGHTS])->size;
    int64_t channels = filters[N], pixels = weft_typical_pixels(pointwise);
    pixels = pixels ? pixels : sizes[N] * sizes[H] * sizes[W];
    /* The variants for single layers are faster in other layouts. */
    if (!net->profile || !weft_keeps_feature_layout(x))
        return false;
    if (net->profile->is_processor) {
        /* The cores share out the pixels, so each reads all the weights. For few pixels, large
         * weights are better shared out themselves. */
        const size_t small_weights = 64 << 10;
        return weft_net_has_variant(net, "direct") && pixels > 1 &&
               channels <= MOST_SEPARABLE_CHANNELS && sizes[C] <= MOST_SEPARABLE_CHANNELS &&
               channels * pixels >= 1024 && sizes[C] * pixels >= 1024 &&
               (pixels / 2 >= STAGED_ROWS || weft_value_bytes(weights) <= small_weights);
    }
    /* A GPU's work-item keeps all of a pixel's sums in registers, and its neighbour has the next
     * pixel. That takes few output channels, a layout in vec4s, and pixels to fill the device. */
    const int64_t most_columns = 24, most_taps = 5, fewest_pixels = 3000;
    return weft_net_has_variant(net, "registers") && net->profile->feature_layout != WEFT_NHWC &&
           !weft_has_scale(x) && channels % VEC4 == 0 && sizes[C] % VEC4 == 0 &&
           channels <= MOST_SEPARABLE_CHANNELS && sizes[C] <= most_columns &&
           sizes[C] <= net->profile->sums_per_item && filters[H] <= most_taps &&
           filters[W] <= most_taps && pixels >= fewest_pixels &&
           weft_keeps_feature_layout(pointwise->output);
}

static weft_status join(weft_net *net, weft_value *first, weft_value *second, weft_value **joined) {
    WEFT_TRY(weft_net_call(net, "concat", WEFT_VALUES(first, second),
                           WEFT_ARGUMENTS(WEFT_NUMBERS("axis", 0)), NULL, joined));
    return weft_net_freeze(net, (*joined)->producer);
}

/* The depthwise layer's weights as height x width x channels. */
static weft_status make_filters(weft_net *net, weft_value *weights, weft_value **filters) {
    const int64_t *sizes = weft_shape_of(weights)->size;
    WEFT_TRY(weft_net_reshape(net, weights, WEFT_SHAPE(sizes[N], sizes[H], sizes[W]), filters));
    WEFT_TRY(weft_net_call(net, "permute", filters, 1,
                           WEFT_ARGUMENTS(WEFT_NUMBERS("axes", 1, 2, 0)),
                           weft_is_float(weights) ? WEFT_RESULT(.type = WEFT_F32) : NULL, filters));
    return weft_net_freeze(net, (*filters)->producer);
}

static weft_status take_inputs(weft_net *net, const weft_node *depthwise,
                               const weft_node *pointwise, weft_node *fused) {
    bool is_quantized = weft_has_scale(depthwise->output);
    weft_value *biases[2], **inputs = fused->inputs;
    WEFT_TRY(weft_layer_bias(net, pointwise, is_quantized ? WEFT_I32 : WEFT_F32, &biases[0]));
    WEFT_TRY(weft_layer_bias(net, depthwise, is_quantized ? WEFT_I32 : WEFT_F32, &biases[1]));
    /* A GPU's kernel multiplies floats, and would convert halves again for each pixel. */
    if (!net->profile->is_processor)
        WEFT_TRY(weft_constant_as(net, WEFT_F32, &inputs[SEPARABLE_WEIGHTS]));
    inputs[SEPARABLE_X] = depthwise->inputs[X];
    WEFT_TRY(join(net, biases[0], biases[1], &inputs[SEPARABLE_BIAS]));
    WEFT_TRY(make_filters(net, depthwise->inputs[WEIGHTS], &inputs[SEPARABLE_FILTERS]));
    fused->input_count = SEPARABLE_SCALES + (pointwise->input_count > SCALES);
    /* In floats, the last input is the epilogue's, which moves up one place. */
    inputs[SEPARABLE_SCALES] = pointwise->inputs[SCALES];
    for (int index = 0; index < fused->epilogue.step_count; index++) {
        weft_epilogue_step *step = &fused->epilogue.steps[index];
        for (int operand = 0; operand < step->op->most_inputs; operand++)
            step->operands[operand].index += step->operands[operand].source == WEFT_FROM_INPUT;
    }
    return is_quantized && pointwise->input_count > SCALES
               ? join(net, pointwise->inputs[SCALES], depthwise->inputs[SCALES],
                      &inputs[SEPARABLE_SCALES])
               : WEFT_OK;
}

static weft_status take_arguments(const weft_node *depthwise, weft_inner_choice activation,
                                  weft_node *fused) {
    static const char *const shared[] = {"stride", "padding", "dilation", "rounding"};
    WEFT_TRY(weft_op_find("separable_conv2d", &fused->op));
    fused->arguments = (weft_arguments){0};
    WEFT_TRY(weft_arguments_bind(fused->op->parameters, NULL, &fused->arguments));
    for (int index = 0; index < WEFT_LENGTH(shared); index++)
        *weft_list_of(fused, shared[index]) =
            *weft_arguments_list(&depthwise->arguments, shared[index]);
    *weft_list_of(fused, "activation") = WEFT_LIST(activation);
    weft_quantization middle = depthwise->output->description.quantization;
    if (weft_is_quantized(middle))
        *weft_list_of(fused, "quantization") = WEFT_LIST(middle.scale, middle.zero_point);
    return WEFT_OK;
}

weft_status weft_pass_separable(weft_net *net, weft_node *node) {
    if (!weft_is_pointwise_layer(node))
        return WEFT_OK;
    const weft_node *depthwise = node->inputs[X]->producer;
    weft_inner_choice choice;
    weft_inner_activation activation;
    if (!is_depthwise(depthwise) || depthwise->output->readers > 1 ||
        !have_suitable_types(depthwise, node) ||
        !weft_find_inner_activation(depthwise, &choice, &activation) ||
        choice == WEFT_INNER_HARDSIGMOID || !pays(net, depthwise, node))
        return WEFT_OK;
    weft_node fused = *node;
    WEFT_TRY(take_arguments(depthwise, choice, &fused));
    WEFT_TRY(take_inputs(net, depthwise, node, &fused));
    return weft_net_replace(net, node, &fused);
}
