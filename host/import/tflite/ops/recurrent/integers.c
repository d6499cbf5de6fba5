/* The arguments of integer_recurrence, from the scales of an 8-bit LSTM's tensors. They are worked
 * out in TensorFlow Lite's order and precision, since its results depend on their last bits. */
#include <math.h>

#include "import/tflite/ops/recurrent/layer.h"

/* The intermediate tensors hold only scales: those of the gates' sums, and then the hidden
 * state's before any projection. */
enum { HIDDEN_INTERMEDIATE = WEFT_LSTM_GATES, INTERMEDIATES };

static weft_quantization quantization_at(weft_builder *b, const weft_tflite_call *call,
                                         weft_flatbuffer_vector numbers, int index) {
    int64_t number = index < numbers.count ? weft_flatbuffer_integer_at(numbers, index) : -1;
    if (number >= 0 && number < call->parsed->tensor_count &&
        weft_is_quantized(call->parsed->tensors[number].quantization))
        return call->parsed->tensors[number].quantization;
    WEFT_MALFORMED(b, "a weight, a state or an intermediate tensor has no scale");
    return (weft_quantization){1};
}

static float scale_of(weft_builder *b, const weft_tflite_layer *layer, int first, int gate) {
    const weft_tflite_call *call = layer->call;
    return quantization_at(b, call, call->node->inputs, weft_tflite_gate_input(layer, first, gate))
        .scale;
}

/* Without a norm, a gate's sum has 12 bits after its binary point. */
static float scale_of_sum(weft_builder *b, const weft_tflite_layer *layer, int gate) {
    if (!weft_recurrence_has(&layer->form, WEFT_GATE_NORM))
        return 0x1p-12F;
    int place = weft_tflite_gate_input(layer, layer->first.weights, gate) - layer->first.weights;
    return quantization_at(b, layer->call, layer->call->node->intermediates, place).scale;
}

static weft_list gate_multipliers(weft_builder *b, const weft_tflite_layer *layer,
                                  float hidden_scale, int cell_exponent) {
    const weft_tflite_layer_inputs *first = &layer->first;
    weft_list list = {WEFT_NORM_MULTIPLIERS + WEFT_LSTM_GATES};
    for (int gate = 0; gate < WEFT_LSTM_GATES; gate++) {
        float sum_scale = scale_of_sum(b, layer, gate);
        float x_scale =
            scale_of(b, layer, first->weights, gate) * layer->x->description.quantization.scale;
        float product_scale = scale_of(b, layer, first->recurrent_weights, gate) * hidden_scale;
        list.values[WEFT_INPUT_MULTIPLIERS + gate] = x_scale / sum_scale;
        list.values[WEFT_RECURRENT_MULTIPLIERS + gate] = product_scale / sum_scale;
        if (weft_recurrence_has(&layer->form, WEFT_PEEPHOLES) && gate != WEFT_CANDIDATE)
            list.values[WEFT_PEEPHOLE_MULTIPLIERS + gate] =
                ldexp(scale_of(b, layer, first->peepholes, gate), cell_exponent) / sum_scale;
        if (weft_recurrence_has(&layer->form, WEFT_GATE_NORM))
            list.values[WEFT_NORM_MULTIPLIERS + gate] = scale_of(b, layer, first->norms, gate);
    }
    return list;
}

/* An option's limit in steps of that scale, or 0 for none. */
static double limit_of(const weft_tflite_call *call, const char *option, float scale, float most) {
    float steps = (float)weft_tflite_real_option(call, option) / scale;
    return steps > 0 ? truncf(fminf(steps, most)) : 0;
}

weft_value *weft_tflite_integer_steps(weft_builder *b, const weft_tflite_layer *layer,
                                      weft_value *const *inputs, weft_argument features) {
    const int bits = 15; /* of a gate and of the cell state, besides the sign */
    const weft_tflite_call *call = layer->call;
    const weft_tflite_node *node = call->node;
    if (node->intermediates.count != INTERMEDIATES)
        return WEFT_LACKING(b, "an integer LSTM with %d intermediate tensors, not %d",
                            node->intermediates.count, INTERMEDIATES);
    weft_quantization hidden = quantization_at(b, call, node->intermediates, HIDDEN_INTERMEDIATE);
    weft_quantization state = quantization_at(b, call, node->outputs, layer->first_state_output);
    float cell_scale = quantization_at(b, call, node->outputs, layer->first_state_output + 1).scale;
    double exact_exponent = log2((double)cell_scale);
    int cell_exponent = (int)lround(exact_exponent);
    if (fabs(exact_exponent - cell_exponent) > 1e-3)
        return WEFT_MALFORMED(b, "its cell state's scale, %g, is no power of two", cell_scale);
    float projection_scale = 0;
    if (weft_recurrence_has(&layer->form, WEFT_PROJECTION))
        projection_scale =
            quantization_at(b, call, node->inputs, layer->first.projection).scale * hidden.scale;
    float result_scale = quantization_at(b, call, node->outputs, 0).scale;
    return weft_build(
        b, "integer_recurrence", inputs, WEFT_RECURRENCE_LENGTHS,
        WEFT_ARGUMENTS(features,
                       {"multipliers", gate_multipliers(b, layer, state.scale, cell_exponent)},
                       WEFT_NUMBERS("output_multipliers", ldexp(1.0 / hidden.scale, -2 * bits),
                                    projection_scale / state.scale),
                       WEFT_NUMBERS("zero_points", hidden.zero_point, state.zero_point),
                       WEFT_NUMBERS("cell_bits", bits + cell_exponent),
                       WEFT_NUMBERS("limits", limit_of(call, "cell_clip", cell_scale, INT16_MAX),
                                    limit_of(call, "proj_clip", result_scale, INT8_MAX))),
        NULL);
}
