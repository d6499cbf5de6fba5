/* The references of separable_conv2d and squeeze_excite. Each is a chain of layers. A layer's
 * results keep their error bounds, and the next layer adds what those can do to its own sums. */
#include "base/mobile_blocks.h"
#include "reference/dot.h"

/* A layer inside the op. Its results are put as an op's are, so they are activated and rounded by
 * the same code. */
typedef struct {
    weft_call call;
    weft_evaluation evaluation;
} inner_layer;

/* Takes room for `count` results and their bounds from `*scratch`. */
static void start_layer(const weft_evaluation *outer, weft_inner_activation activation,
                        int64_t count, float **scratch, inner_layer *layer) {
    layer->call = *outer->call;
    layer->call.output = (weft_description){WEFT_F32};
    bool is_clip = activation.op && strcmp(activation.op, "clip") == 0;
    const float *parameters = activation.parameters;
    layer->evaluation = (weft_evaluation){.call = &layer->call,
                                          .then_reals = {.b = parameters[0],
                                                         .min = is_clip ? parameters[0] : -INFINITY,
                                                         .max = is_clip ? parameters[1] : INFINITY,
                                                         .offset = parameters[1]},
                                          .expected = {*scratch, *scratch + count}};
    *scratch += 2 * count;
    for (const weft_reference *op = weft_elementwise_references; activation.op && op->name; op++)
        if (strcmp(op->name, activation.op) == 0)
            layer->evaluation.then = op;
}

/* An element less its zero point. */
static double steps_at(const weft_description *tensor, const void *data, int64_t at) {
    return weft_element_load(tensor->type, data, at) - tensor->quantization.zero_point;
}

static double input_at(const weft_evaluation *evaluation, int input, int64_t at) {
    return steps_at(&evaluation->call->inputs[input], evaluation->inputs[input], at);
}

static weft_dot start_from(double bias) {
    return (weft_dot){bias, fabs(bias)};
}

static weft_estimate estimate_of(weft_dot dot, int64_t terms) {
    return weft_within_ulps_of(dot.sum, weft_sum_ulps(terms), dot.magnitudes);
}

/* An estimate with an infinite bound may be anything, even if its value is not finite. */
static void put(const weft_evaluation *evaluation, int64_t at, int64_t channel, weft_estimate sum) {
    if (!evaluation->call->sums_integers && !isfinite(sum.error))
        weft_put_undetermined(evaluation, at, sum.value);
    else
        weft_put_sum(evaluation, at, channel, sum);
}

/* The bias plus the layer's `count` results times the weights from `first` on, `step` apart. */
static weft_estimate multiply(const weft_evaluation *evaluation, const inner_layer *layer,
                              int64_t count, int weights, int64_t first, int64_t step,
                              double bias) {
    const weft_expected *results = &layer->evaluation.expected;
    weft_dot dot = start_from(bias);
    double carried = 0;
    for (int64_t at = 0; at < count; at++) {
        double weight = input_at(evaluation, weights, first + at * step);
        weft_dot_add(&dot, steps_at(&layer->call.output, results->values, at), weight);
        if (results->allowed && results->allowed[at] > 0)
            carried += results->allowed[at] * fabs(weight);
    }
    weft_estimate sum = estimate_of(dot, count);
    sum.error += carried;
    return sum;
}

/* The depthwise sum of channel c at an output pixel. A kernel may skip the padding or multiply by
 * it, so a weight there that is not finite leaves the sum undetermined. */
static weft_estimate filter(const weft_evaluation *evaluation, int64_t n, int64_t c, int64_t y,
                            int64_t x) {
    const weft_call *call = evaluation->call;
    const int64_t *size = call->inputs[SEPARABLE_X].shape.size;
    const int64_t *taps = call->inputs[SEPARABLE_FILTERS].shape.size;
    const double *stride = weft_arguments_list(&call->arguments, "stride")->values;
    const double *padding = weft_arguments_list(&call->arguments, "padding")->values;
    const double *dilation = weft_arguments_list(&call->arguments, "dilation")->values;
    weft_dot dot = start_from(input_at(evaluation, SEPARABLE_BIAS, call->output.shape.size[1] + c));
    for (int64_t tap = 0; tap < taps[0] * taps[1]; tap++) {
        int64_t i = tap / taps[1], j = tap % taps[1];
        int64_t row = y * (int64_t)stride[0] + i * (int64_t)dilation[0] - (int64_t)padding[0];
        int64_t column = x * (int64_t)stride[1] + j * (int64_t)dilation[1] - (int64_t)padding[1];
        double weight = input_at(evaluation, SEPARABLE_FILTERS, tap * size[1] + c);
        int64_t at = ((n * size[1] + c) * size[2] + row) * size[3] + column;
        if (row >= 0 && row < size[2] && column >= 0 && column < size[3])
            weft_dot_add(&dot, input_at(evaluation, SEPARABLE_X, at), weight);
        else if (!isfinite(weight))
            return (weft_estimate){0, INFINITY};
    }
    return estimate_of(dot, taps[0] * taps[1]);
}

/* Makes a layer requantize as a conv2d of that x and those weights does. */
static void sum_integers(const weft_evaluation *outer, const weft_description *x, int weights,
                         inner_layer *layer) {
    const int scales = 3; /* among the inputs of a conv2d */
    layer->call.sums_integers = true;
    layer->call.inputs[0] = *x;
    layer->call.inputs[1] = outer->call->inputs[weights];
    layer->call.input_count = outer->call->input_count - 1;
    if (layer->call.input_count > scales)
        layer->evaluation.numbers[scales] = outer->inputs[SEPARABLE_SCALES];
}

static void separable_conv2d(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const int64_t *size = call->output.shape.size;
    int64_t channels = call->inputs[SEPARABLE_X].shape.size[1], pixels = size[2] * size[3];
    float *scratch = evaluation->scratch;
    inner_layer depthwise, pointwise = {*call, *evaluation};
    pointwise.evaluation.call = &pointwise.call;
    start_layer(evaluation, weft_inner_activation_of(call), channels, &scratch, &depthwise);
    if (weft_is_quantized(call->inputs[SEPARABLE_X].quantization)) {
        depthwise.call.output = weft_separable_middle(call);
        depthwise.evaluation.expected.allowed = NULL;
        sum_integers(evaluation, &call->inputs[SEPARABLE_X], SEPARABLE_FILTERS, &depthwise);
        sum_integers(evaluation, &depthwise.call.output, SEPARABLE_WEIGHTS, &pointwise);
    }
    for (int64_t place = 0; place < size[0] * pixels; place++) {
        int64_t n = place / pixels, pixel = place % pixels;
        for (int64_t c = 0; c < channels; c++)
            put(&depthwise.evaluation, c, size[1] + c,
                filter(evaluation, n, c, pixel / size[3], pixel % size[3]));
        for (int64_t k = 0; k < size[1]; k++)
            put(&pointwise.evaluation, (n * size[1] + k) * pixels + pixel, k,
                multiply(evaluation, &depthwise, channels, SEPARABLE_WEIGHTS, k * channels, 1,
                         input_at(evaluation, SEPARABLE_BIAS, k)));
    }
}

/* A kernel may multiply the sums of parts of a channel by the first layer's weights, and add those
 * products. So that layer's roundings are counted here too, against the elements' magnitudes, and
 * a mean whose sum may overflow on the way is undetermined. */
static weft_estimate mean_of(const float *elements, int64_t count, int64_t channels) {
    weft_dot dot = {0};
    for (int64_t at = 0; at < count; at++)
        weft_dot_add(&dot, elements[at], 1.0 / (double)count);
    if (!(dot.magnitudes * (double)count <= FLT_MAX))
        return (weft_estimate){dot.sum, INFINITY};
    const double division = 4;
    return weft_within_ulps_of(dot.sum, weft_sum_ulps(count) + weft_sum_ulps(channels) + division,
                               dot.magnitudes);
}

static void squeeze_excite(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const int64_t *size = call->output.shape.size;
    int64_t channels = size[1], pixels = size[2] * size[3];
    int64_t units = call->inputs[EXCITE_B1].shape.size[0];
    float *scratch = evaluation->scratch;
    inner_layer means, hidden, gates;
    start_layer(evaluation, (weft_inner_activation){NULL}, channels, &scratch, &means);
    start_layer(evaluation, weft_inner_activation_of(call), units, &scratch, &hidden);
    start_layer(evaluation, weft_excite_gate_of(call), channels, &scratch, &gates);
    for (int64_t first = 0; first < size[0] * channels * pixels; first += channels * pixels) {
        const float *image = evaluation->numbers[EXCITE_X] + first;
        for (int64_t c = 0; c < channels; c++)
            put(&means.evaluation, c, c, mean_of(image + c * pixels, pixels, channels));
        for (int64_t r = 0; r < units; r++)
            put(&hidden.evaluation, r, r,
                multiply(evaluation, &means, channels, EXCITE_W1, r, units,
                         input_at(evaluation, EXCITE_B1, r)));
        for (int64_t c = 0; c < channels; c++)
            put(&gates.evaluation, c, c,
                multiply(evaluation, &hidden, units, EXCITE_W2, c, channels,
                         input_at(evaluation, EXCITE_B2, c)));
        const float *values = gates.evaluation.expected.values;
        for (int64_t at = 0; at < channels * pixels; at++) {
            weft_estimate scaled = weft_within_ulps((double)image[at] * values[at / pixels], 1);
            scaled.error +=
                fabs((double)image[at]) * gates.evaluation.expected.allowed[at / pixels];
            put(evaluation, first + at, 0, scaled);
        }
    }
}

/* Each result of an inner layer takes a float, and its bound another. */
static size_t separable_scratch(const weft_call *call) {
    return (size_t)call->inputs[SEPARABLE_X].shape.size[1] * 2 * sizeof(float);
}

static size_t excite_scratch(const weft_call *call) {
    int64_t results = 2 * call->output.shape.size[1] + call->inputs[EXCITE_B1].shape.size[0];
    return (size_t)results * 2 * sizeof(float);
}

const weft_reference weft_mobile_references[] = {
    {"separable_conv2d", separable_conv2d, .scratch_bytes = separable_scratch},
    {"squeeze_excite", squeeze_excite, .scratch_bytes = excite_scratch},
    {NULL}};
