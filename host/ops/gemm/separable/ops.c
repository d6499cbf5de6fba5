/* The op separable_conv2d, a depthwise convolution and a pointwise one in one launch: its shape
 * rule, its row of the op table, and its typed call. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/type.h"
#include "ops/core/families.h"
#include "ops/gemm/separable/layers.h"

static weft_status check_shapes(const weft_call *call) {
    const weft_shape *x = &call->inputs[SEPARABLE_X].shape;
    const weft_shape *w = &call->inputs[SEPARABLE_WEIGHTS].shape;
    const weft_shape *filters = &call->inputs[SEPARABLE_FILTERS].shape;
    if (x->rank != 4 || x->size[1] == 0)
        return WEFT_REFUSE("x is %s, and must be N,C,H,W with a channel", weft_shape_text(x).text);
    int64_t channels = x->size[1];
    if (!weft_shape_equal(w, &WEFT_SHAPE(w->size[0], channels, 1, 1)))
        return WEFT_REFUSE("w is %s, and must be outputs x %" PRId64 " x 1 x 1",
                           weft_shape_text(w).text, channels);
    if (filters->rank != 3 || filters->size[2] != channels || weft_shape_count(filters) == 0)
        return WEFT_REFUSE("the filters are %s, and must be height x width x %" PRId64,
                           weft_shape_text(filters).text, channels);
    for (int input = SEPARABLE_BIAS; input < call->input_count; input += 2)
        if (!weft_shape_equal(&call->inputs[input].shape, &WEFT_SHAPE(w->size[0] + channels)))
            return WEFT_REFUSE("%s is %s, and must have a value for each of w's %" PRId64
                               " outputs, and then one for each of the %" PRId64 " filters",
                               input == SEPARABLE_BIAS ? "bias" : "scales",
                               weft_shape_text(&call->inputs[input].shape).text, w->size[0],
                               channels);
    return WEFT_OK;
}

static weft_status check_floats(const weft_call *call) {
    if (!weft_type_of(call->inputs[SEPARABLE_X].type)->is_float ||
        !weft_type_of(call->inputs[SEPARABLE_WEIGHTS].type)->is_float ||
        call->inputs[SEPARABLE_BIAS].type != WEFT_F32 ||
        call->inputs[SEPARABLE_FILTERS].type != WEFT_F32)
        return WEFT_REFUSE("x and w must be floats, with the bias and the filters in f32; or else "
                           "x, w and the filters must be quantized");
    if (call->input_count > SEPARABLE_SCALES ||
        weft_arguments_list(&call->arguments, "quantization")->count > 0)
        return WEFT_REFUSE("scales and quantization= go with a quantized x; leave them out");
    return WEFT_OK;
}

static bool is_quantized_byte(const weft_description *tensor) {
    return weft_is_quantized(tensor->quantization) && weft_type_of(tensor->type)->bytes == 1;
}

static weft_status check_bytes(const weft_call *call) {
    const weft_description *inputs = call->inputs;
    if (!is_quantized_byte(&inputs[SEPARABLE_X]) ||
        !is_quantized_byte(&inputs[SEPARABLE_WEIGHTS]) ||
        !is_quantized_byte(&inputs[SEPARABLE_FILTERS]) ||
        inputs[SEPARABLE_FILTERS].type != inputs[SEPARABLE_WEIGHTS].type ||
        inputs[SEPARABLE_BIAS].type != WEFT_I32 ||
        (call->input_count > SEPARABLE_SCALES && inputs[SEPARABLE_SCALES].type != WEFT_F32))
        return WEFT_REFUSE("a quantized x must be i8 or u8, w and the filters quantized to one of "
                           "those types, the bias i32, and any scales f32");
    const weft_shape *filters = &inputs[SEPARABLE_FILTERS].shape;
    const int64_t most_terms = LARGEST_NARROW_SUM / (UINT8_MAX * UINT8_MAX);
    if (filters->size[0] * filters->size[1] > most_terms || filters->size[2] > most_terms)
        return WEFT_REFUSE("the filters are %s, and quantized ones may have up to %" PRId64
                           " taps and channels; use two conv2d",
                           weft_shape_text(filters).text, most_terms);
    const weft_list *given = weft_arguments_list(&call->arguments, "quantization");
    if (given->count != 2 || !(given->values[0] > 0 && given->values[0] <= FLT_MAX) ||
        !(fabs(given->values[1]) <= UINT8_MAX) || given->values[1] != trunc(given->values[1]))
        return WEFT_REFUSE("with a quantized x, give the scale and the zero point of the depthwise "
                           "result, as in quantization=0.1,3");
    if (weft_arguments_integer(&call->arguments, "activation") > WEFT_INNER_RELU6)
        return WEFT_REFUSE("with a quantized x, the activation must be none, relu or relu6");
    return WEFT_OK;
}

static weft_status infer(weft_call *call) {
    WEFT_TRY(check_shapes(call));
    WEFT_TRY(weft_is_quantized(call->inputs[SEPARABLE_X].quantization) ? check_bytes(call)
                                                                       : check_floats(call));
    weft_call depthwise;
    call->output.shape = call->inputs[SEPARABLE_X].shape;
    WEFT_TRY(weft_separable_bind_depthwise(call, &depthwise));
    call->output.shape = depthwise.output.shape;
    call->output.shape.size[1] = call->inputs[SEPARABLE_WEIGHTS].shape.size[0];
    return WEFT_OK;
}

static double count_terms(const weft_call *call) {
    const weft_shape *y = &call->output.shape;
    return (double)y->size[0] * (double)y->size[2] * (double)y->size[3] *
           (double)(weft_shape_count(&call->inputs[SEPARABLE_WEIGHTS].shape) +
                    weft_shape_count(&call->inputs[SEPARABLE_FILTERS].shape));
}

const weft_op weft_separable_ops[] = {
    {.name = "separable_conv2d",
     .summary = "a depthwise conv2d by the filters, an activation, and a pointwise conv2d by w",
     .family = WEFT_FAMILY_GEMM,
     .input_names = "x w bias filters [scales]",
     .fewest_inputs = 4,
     .most_inputs = 5,
     .positive_inputs = 1 << SEPARABLE_SCALES,
     .parameters = WEFT_PARAMETERS(
         {"stride", "between windows", WEFT_PAIR, WEFT_POSITIVE, .fallback = 1},
         {"padding", "zeros around x", WEFT_SIDES, WEFT_NOT_NEGATIVE},
         {"dilation", "between the taps", WEFT_PAIR, WEFT_POSITIVE, .fallback = 1},
         {"activation", "of the depthwise result", WEFT_CHOICE, .choices = weft_inner_choices},
         {"quantization", "the scale and the zero point of that result, if x is quantized",
          WEFT_REALS, .presence = WEFT_OPTIONAL, .shares_tunings = true},
         WEFT_REQUANTIZATION),
     .arithmetic = WEFT_MULTIPLIES_TWICE,
     .channels_first = true,
     .has_weights = true,
     .infer = infer,
     .count_terms = count_terms,
     .variants = weft_separable_variants},
    {NULL},
};

weft_status weft_separable_conv2d(weft_tensor *x, weft_tensor *weight, weft_tensor *bias,
                                  weft_tensor *filters, weft_list stride, weft_list padding,
                                  weft_list dilation, const char *activation,
                                  const weft_result *result, weft_tensor **y) {
    return weft_run("separable_conv2d", (weft_tensor *[]){x, weight, bias, filters}, 4,
                    WEFT_ARGUMENTS(WEFT_GIVEN_LIST(stride), WEFT_GIVEN_LIST(padding),
                                   WEFT_GIVEN_LIST(dilation),
                                   WEFT_WORD("activation", activation ? activation : "none")),
                    result, y);
}
