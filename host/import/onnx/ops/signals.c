/* Signal processing: the Fourier transforms, a streaming convolution, and the windows and the mel
 * matrix, which are constants. */
#include <math.h>
#include <string.h>

#include "import/derived.h"
#include "import/onnx/op.h"

/* An optional input of one number, which must be positive. It is 0 if the node leaves it out. */
static double positive_input(weft_builder *b, const weft_onnx_call *call, int input,
                             const char *role) {
    if (!call->inputs[input])
        return 0;
    double number = weft_build_evaluate_number(b, call->inputs[input], role);
    if (!(number >= 1 && number <= INT32_MAX))
        WEFT_MALFORMED(b, "%s is %g, and must be from 1 to %d", role, number, INT32_MAX);
    return b->status ? 0 : floor(number);
}

static weft_value *dft(weft_builder *b, const weft_onnx_call *call) {
    double axis = call->inputs[2]
                      ? weft_build_evaluate_number(b, call->inputs[2], "the axis")
                      : (double)weft_onnx_integer(call, "axis", call->node->opset < 20 ? 1 : -2);
    return WEFT_APPLY(b, "dft", call->x, WEFT_NUMBERS("axis", axis),
                      WEFT_NUMBERS("length", positive_input(b, call, 1, "dft_length")),
                      WEFT_NUMBERS("inverse", (double)weft_onnx_integer(call, "inverse", 0)),
                      WEFT_NUMBERS("onesided", (double)weft_onnx_integer(call, "onesided", 0)));
}

/* PyTorch exports a real signal without its last axis, and ONNX Runtime accepts that. */
static weft_value *stft(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x);
    if (shape.rank == 2)
        weft_shape_append(&shape, 1);
    if (shape.rank != 3)
        return WEFT_MALFORMED(b, "the signal is %s, and must have 3 axes",
                              weft_shape_text(&shape).text);
    weft_value *inputs[] = {weft_as_shape(b, call->x, shape), call->inputs[2]};
    return weft_build(
        b, "stft", inputs, inputs[1] ? 2 : 1,
        WEFT_ARGUMENTS(WEFT_NUMBERS("step", positive_input(b, call, 1, "frame_step")),
                       WEFT_NUMBERS("length", positive_input(b, call, 3, "frame_length")),
                       WEFT_NUMBERS("onesided", (double)weft_onnx_integer(call, "onesided", 1))),
        NULL);
}

/* A depthwise convolution of the past samples followed by the new ones. The next call's past is the
 * end of that signal. */
static weft_value *causal_conv(weft_builder *b, const weft_onnx_call *call) {
    weft_shape x = weft_sizes(call->x), w = weft_sizes(call->inputs[1]);
    int64_t dilation = weft_onnx_integer(call, "dilation", 1);
    if (x.rank != 3 || w.rank != 3 || w.size[0] != x.size[1] || w.size[1] != 1 || w.size[2] < 1 ||
        dilation < 1)
        return WEFT_MALFORMED(b, "it takes B,C,L samples, C,1,K weights and a positive dilation");
    int64_t history = (w.size[2] - 1) * dilation, length = x.size[2];
    weft_shape state = WEFT_SHAPE(x.size[0], x.size[1], history);
    weft_value *past = call->inputs[3], *bias = call->inputs[2];
    if (past && !weft_shape_equal(weft_shape_of(past), &state))
        return WEFT_MALFORMED(b, "past_state must be %s", weft_shape_text(&state).text);
    weft_value *signal =
        past ? weft_concat_pair(b, past, call->x, 2)
             : weft_padded(b, call->x, WEFT_LIST(0, 0, 0, 0, (double)history, 0), NULL);
    if (call->node->output_count > 1)
        call->outputs[1] = weft_sliced(b, signal, 2, length, length + history, 1);
    if (weft_value_count(call->x) == 0)
        return call->x;
    weft_value *inputs[] = {
        weft_as_shape(b, signal, WEFT_SHAPE(x.size[0], x.size[1], 1, history + length)),
        weft_as_shape(b, call->inputs[1], WEFT_SHAPE(w.size[0], 1, 1, w.size[2])), bias};
    bool has_silu = strcmp(weft_onnx_string(call, "activation", "none"), "none") != 0;
    weft_value *y = weft_build(b, "conv2d", inputs, bias ? 3 : 2,
                               WEFT_ARGUMENTS(WEFT_NUMBERS("dilation", 1, (double)dilation),
                                              WEFT_NUMBERS("groups", (double)x.size[1])),
                               WEFT_RESULT(.then = has_silu ? "silu" : NULL));
    return weft_as_shape(b, y, x);
}

static weft_value *as_output_datatype(weft_builder *b, const weft_onnx_call *call, weft_value *y) {
    weft_type type = WEFT_F32;
    if (!b->status && weft_onnx_integer(call, "output_datatype", 0))
        b->status = weft_onnx_type(weft_onnx_integer(call, "output_datatype", 0), &type);
    return weft_as_type(b, y, type);
}

/* w[n] = a - b cos(2 pi n / period) + c cos(4 pi n / period). `numbers` has the period, a, b and c.
 * A symmetric window of one element has no period, and is 1 as in PyTorch. */
static weft_status read_window(weft_net *net, const weft_recipe *recipe, int64_t first,
                               int64_t count, void *elements) {
    (void)net;
    const double *numbers = recipe->numbers;
    for (int64_t at = 0; at < count; at++) {
        double angle = numbers[0] > 0 ? 2 * M_PI * (double)(first + at) / numbers[0] : M_PI;
        ((float *)elements)[at] =
            (float)(numbers[1] - numbers[2] * cos(angle) + numbers[3] * cos(2 * angle));
    }
    return WEFT_OK;
}

static weft_value *cosine_window(weft_builder *b, const weft_onnx_call *call, double constant,
                                 double first, double second) {
    double size = weft_build_evaluate_number(b, call->x, "the size");
    if (!(size >= 0 && size <= INT32_MAX))
        return WEFT_MALFORMED(b, "a window can't have the size %g", size);
    double period = floor(size) - !weft_onnx_integer(call, "periodic", 1);
    weft_recipe recipe = {read_window, .goes_by_element = true,
                          .numbers = {period, constant, first, second}};
    weft_value *window = weft_derived(b, WEFT_F32, WEFT_SHAPE((int64_t)size), &recipe);
    return as_output_datatype(b, call, weft_with_open_axes(window, call->x->open_elements != 0));
}

static weft_value *hann_window(weft_builder *b, const weft_onnx_call *call) {
    return cosine_window(b, call, 0.5, 0.5, 0);
}

static weft_value *hamming_window(weft_builder *b, const weft_onnx_call *call) {
    bool is_rounded = call->node->opset >= 29;
    return cosine_window(b, call, weft_onnx_real(call, "alpha", is_rounded ? 0.54 : 25.0 / 46),
                         weft_onnx_real(call, "beta", is_rounded ? 0.46 : 21.0 / 46), 0);
}

static weft_value *blackman_window(weft_builder *b, const weft_onnx_call *call) {
    return cosine_window(b, call, 0.42, 0.5, 0.08);
}

/* The members of `numbers` in the recipe of a mel matrix. The edges are in bins. */
enum { BANDS, LOWER_EDGE, UPPER_EDGE, KNEE };

/* The bin of a triangle's corner. The corners are evenly spaced in mels, which are proportional to
 * log(1 + frequency / knee). The standard leaves out the upper edge itself. */
static double corner_of(const double *numbers, int64_t corner) {
    double lowest = log1p(numbers[LOWER_EDGE] / numbers[KNEE]);
    double step = (log1p(numbers[UPPER_EDGE] / numbers[KNEE]) - lowest) / (numbers[BANDS] + 2);
    return floor(numbers[KNEE] * expm1(lowest + (double)corner * step));
}

static weft_status read_mel_matrix(weft_net *net, const weft_recipe *recipe, int64_t first,
                                   int64_t count, void *elements) {
    (void)net;
    int64_t bands = (int64_t)recipe->numbers[BANDS];
    for (int64_t at = first; at < first + count; at++) {
        int64_t row = at / bands, band = at % bands;
        double bin = (double)row, peak = corner_of(recipe->numbers, band + 1), weight = 1;
        if (bin != peak) {
            double foot = corner_of(recipe->numbers, bin < peak ? band : band + 2);
            weight = foot == peak ? 0 : fmax((bin - foot) / (peak - foot), 0);
        }
        ((float *)elements)[at - first] = (float)weight;
    }
    return WEFT_OK;
}

static weft_value *mel_weight_matrix(weft_builder *b, const weft_onnx_call *call) {
    const double knee_hertz = 700;
    double bands = positive_input(b, call, 0, "num_mel_bins");
    double length = positive_input(b, call, 1, "dft_length");
    double rate = positive_input(b, call, 2, "sample_rate");
    double lower = weft_build_evaluate_number(b, call->inputs[3], "lower_edge_hertz");
    double upper = weft_build_evaluate_number(b, call->inputs[4], "upper_edge_hertz");
    if (b->status || !(lower >= 0 && lower <= upper && upper <= rate))
        return WEFT_MALFORMED(b, "the edges %g and %g don't suit the sample rate %g", lower, upper,
                              rate);
    double bins_per_hertz = (length + 1) / rate;
    weft_recipe recipe = {read_mel_matrix, .goes_by_element = true,
                          .numbers = {bands, lower * bins_per_hertz, upper * bins_per_hertz,
                                      knee_hertz * bins_per_hertz}};
    weft_shape shape = WEFT_SHAPE((int64_t)length / 2 + 1, (int64_t)bands);
    return as_output_datatype(b, call, weft_derived(b, WEFT_F32, shape, &recipe));
}

#define WINDOW "output_datatype:type periodic:0|1"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_signals[] = {
    {"DFT", 17, 1, 3, dft, WEFT_ONNX_FLOATS, "axis:int inverse:0|1 onesided:0|1"},
    {"STFT", 17, 2, 4, stft, WEFT_ONNX_FLOATS, "onesided:0|1"},
    {"CausalConvWithState", 27, 2, 4, causal_conv, WEFT_ONNX_FLOATS,
     "dilation:int activation:none|silu|swish"},
    {"HannWindow", 17, 1, 1, hann_window, .attributes = WINDOW},
    {"HammingWindow", 17, 1, 1, hamming_window, .attributes = WINDOW " alpha:float beta:float"},
    {"BlackmanWindow", 17, 1, 1, blackman_window, .attributes = WINDOW},
    {"MelWeightMatrix", 17, 5, 5, mel_weight_matrix, .attributes = "output_datatype:type"},
    {NULL},
};
