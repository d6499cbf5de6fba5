/* The references of the convolutions. Along each spatial axis, tap t joins index
 * p to index p * stride + t * dilation - padding. Usually p is the output's index and the other
 * is the input's. In a transposed convolution it is the other way round. An image is taken as a
 * volume of depth 1. */
#include "base/integers.h"
#include "reference/dot.h"

enum { PLANES, ROWS, COLUMNS, SIDES };

/* The depth, the height or the width. `inputs` and `outputs` are the sizes along it. */
typedef struct {
    int64_t inputs, outputs, taps, stride, dilation, padding;
} side;

typedef struct {
    const weft_evaluation *evaluation;
    bool is_transposed;
    int64_t groups, inputs, outputs; /* `inputs` and `outputs` are one group's channels */
    side z, y, x;
} convolution;

/* The weights have two axes of channels before the spatial ones. */
static int spatial_axes(const weft_call *call) {
    return call->inputs[1].shape.rank - 2;
}

static int64_t channels_of(const weft_call *call, const weft_description *tensor) {
    return weft_shape_size_from_end(&tensor->shape, spatial_axes(call) + 1);
}

static int64_t count_taps(const convolution *conv) {
    return conv->z.taps * conv->y.taps * conv->x.taps;
}

static side side_of(const weft_call *call, int which) {
    const weft_arguments *arguments = &call->arguments;
    int entry = which - (SIDES - spatial_axes(call));
    if (entry < 0)
        return (side){.inputs = 1, .outputs = 1, .taps = 1, .stride = 1, .dilation = 1};
    return (side){.inputs = weft_shape_size_from_end(&call->inputs[0].shape, SIDES - which),
                  .outputs = weft_shape_size_from_end(&call->output.shape, SIDES - which),
                  .taps = weft_shape_size_from_end(&call->inputs[1].shape, SIDES - which),
                  .stride = weft_arguments_integer_or(arguments, "stride", entry, 1),
                  .dilation = weft_arguments_integer_or(arguments, "dilation", entry, 1),
                  .padding = weft_arguments_integer_or(arguments, "padding", entry, 0)};
}

/* The input's index that the tap joins to the output's index, or -1 if there is none. */
static int64_t input_for(const convolution *conv, const side *axis, int64_t output, int64_t tap) {
    int64_t shift = tap * axis->dilation - axis->padding, input = output * axis->stride + shift;
    if (conv->is_transposed)
        input = (output - shift) % axis->stride == 0 ? (output - shift) / axis->stride : -1;
    return input >= 0 && input < axis->inputs ? input : -1;
}

/* An element of the input, and the offset of the weight that it meets, which is the same in every
 * filter of its group. */
typedef struct {
    float input;
    int32_t weight_offset;
} term;

/* The terms that one group's filters meet at one output pixel. */
typedef struct {
    term *terms; /* the first `inside` lie in the image, and the rest in the padding */
    int64_t count, inside;
} window;

/* The first weight of output channel k. A group's weights are [outputs][inputs][taps], or
 * [inputs][outputs][taps] if the convolution is transposed. */
static const float *filter_of(const convolution *conv, int64_t k) {
    int64_t group = k / conv->outputs, within_group = k % conv->outputs;
    int64_t pair = group * conv->outputs * conv->inputs +
                   within_group * (conv->is_transposed ? 1 : conv->inputs);
    return conv->evaluation->numbers[1] + pair * count_taps(conv);
}

static int32_t weight_offset_of(const convolution *conv, int64_t channel, int64_t tap) {
    int64_t pair = channel * (conv->is_transposed ? conv->outputs : 1);
    return (int32_t)(pair * count_taps(conv) + tap);
}

/* Lists the terms of the output pixel of that number in its image. `channels` points at the group's
 * first input channel. */
static void collect_window(const convolution *conv, const float *channels, int64_t pixel,
                           window *into) {
    int64_t x = pixel % conv->x.outputs, y = pixel / conv->x.outputs % conv->y.outputs;
    int64_t z = pixel / conv->x.outputs / conv->y.outputs;
    int64_t first_outside = into->count;
    into->inside = 0;
    for (int64_t tap = 0; tap < count_taps(conv); tap++) {
        int64_t plane = input_for(conv, &conv->z, z, tap / conv->x.taps / conv->y.taps);
        int64_t row = input_for(conv, &conv->y, y, tap / conv->x.taps % conv->y.taps);
        int64_t column = input_for(conv, &conv->x, x, tap % conv->x.taps);
        for (int64_t channel = 0; channel < conv->inputs; channel++) {
            int64_t at =
                ((channel * conv->z.inputs + plane) * conv->y.inputs + row) * conv->x.inputs +
                column;
            if (plane >= 0 && row >= 0 && column >= 0)
                into->terms[into->inside++] =
                    (term){channels[at], weight_offset_of(conv, channel, tap)};
            else
                into->terms[--first_outside] = (term){0, weight_offset_of(conv, channel, tap)};
        }
    }
}

static bool has_three_taps(const side *axis) {
    return axis->taps == 3 && axis->stride == 1;
}

static bool may_use_winograd(const convolution *conv) {
    return !conv->is_transposed && conv->groups == 1 && has_three_taps(&conv->y) &&
           has_three_taps(&conv->x);
}

/* The extra error allowed where a kernel may use Winograd's method. Its transforms round more often
 * than a short sum does, and spread each weight over the window. The bound therefore scales with
 * the terms' magnitudes or, if that is more, with what they would be if every weight were the
 * filter's root mean square. */
static double error_of_winograd(const window *patch, const float *filter, weft_dot dot) {
    const double ulps = 64;
    double inputs = 0, squares = 0;
    for (const term *each = patch->terms; each < patch->terms + patch->count; each++) {
        inputs += fabsf(each->input);
        squares += (double)filter[each->weight_offset] * filter[each->weight_offset];
    }
    double spread = inputs * sqrt(squares / (double)patch->count);
    return weft_within_ulps_of(0, ulps, fmax(dot.magnitudes, spread)).error;
}

/* Output channel k at one pixel, with the bound on a kernel's error. */
static weft_estimate convolve(const convolution *conv, const window *patch, int64_t k) {
    const float *filter = filter_of(conv, k);
    const term *terms = patch->terms;
    weft_dot dot = weft_dot_from_bias(conv->evaluation, k);
    for (int64_t at = 0; at < patch->inside; at++)
        weft_dot_add(&dot, terms[at].input, filter[terms[at].weight_offset]);
    /* A kernel may skip the padding or multiply by it, so a weight there that is not finite leaves
     * the result undetermined. */
    for (int64_t at = patch->inside; at < patch->count && !conv->is_transposed; at++)
        if (!isfinite(filter[terms[at].weight_offset]))
            return (weft_estimate){0, INFINITY};
    weft_estimate sum = weft_dot_estimate(conv->evaluation, dot, patch->count);
    if (may_use_winograd(conv) && dot.magnitudes > 0 && isfinite(dot.magnitudes))
        sum.error += error_of_winograd(patch, filter, dot);
    return sum;
}

/* The scratch memory holds one window's terms. */
static size_t scratch_bytes(const weft_call *call) {
    size_t filters = (size_t)channels_of(call, &call->output);
    size_t terms = (size_t)weft_shape_count(&call->inputs[1].shape) / filters;
    return terms * sizeof(term);
}

static void run(const weft_evaluation *evaluation, bool is_transposed) {
    const weft_call *call = evaluation->call;
    int64_t groups = weft_arguments_integer(&call->arguments, "groups");
    int64_t inputs = channels_of(call, &call->inputs[0]);
    int64_t outputs = channels_of(call, &call->output);
    convolution conv = {evaluation,          is_transposed,         groups,
                        inputs / groups,     outputs / groups,      side_of(call, PLANES),
                        side_of(call, ROWS), side_of(call, COLUMNS)};
    window patch = {evaluation->scratch, conv.inputs * count_taps(&conv)};
    int64_t volume = conv.z.outputs * conv.y.outputs * conv.x.outputs;
    int64_t input_volume = conv.z.inputs * conv.y.inputs * conv.x.inputs;
    int64_t pixels = weft_shape_count(&call->output.shape) / outputs;
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        int64_t n = pixel / volume;
        const float *image = evaluation->numbers[0] + n * inputs * input_volume;
        for (int64_t group = 0; group < groups; group++) {
            collect_window(&conv, image + group * conv.inputs * input_volume, pixel % volume,
                           &patch);
            for (int64_t k = group * conv.outputs; k < (group + 1) * conv.outputs; k++)
                weft_put_sum(evaluation, (n * outputs + k) * volume + pixel % volume, k,
                             convolve(&conv, &patch, k));
        }
    }
}

static void ordinary(const weft_evaluation *evaluation) {
    run(evaluation, false);
}

static void transposed(const weft_evaluation *evaluation) {
    run(evaluation, true);
}

const weft_reference weft_conv_references[] = {
    {"conv2d", ordinary, .scratch_bytes = scratch_bytes},
    {"conv_transpose2d", transposed, .scratch_bytes = scratch_bytes},
    {"conv3d", ordinary, .scratch_bytes = scratch_bytes},
    {"conv_transpose3d", transposed, .scratch_bytes = scratch_bytes},
    {"dynamic_conv3d", ordinary, .scratch_bytes = scratch_bytes},
    {"dynamic_conv2d", ordinary, .scratch_bytes = scratch_bytes},
    {NULL}};
