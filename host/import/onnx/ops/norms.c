/* The normalization ops. Softmax is in softmax.c. */
#include <inttypes.h>

#include "import/onnx/op.h"

static double epsilon_of(const weft_onnx_call *call) {
    return weft_onnx_real(call, "epsilon", 1e-5);
}

/* Adds one of Weft's norms, with the node's epsilon. `grouping` is the argument that defines its
 * normalization groups. */
static weft_value *norm(weft_builder *b, const weft_onnx_call *call, const char *op,
                        weft_value *const *inputs, int count, weft_argument grouping) {
    return weft_build(b, op, inputs, count,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("eps", epsilon_of(call)), grouping),
                      WEFT_RESULT(.type = weft_value_type(call->x)));
}

/* ONNX's inputs are x, scale, bias, mean and variance. Weft's op takes the mean and the variance
 * first. */
static weft_value *batch_norm(weft_builder *b, const weft_onnx_call *call) {
    for (int index = 1; index < call->node->output_count; index++)
        if (call->node->outputs[index])
            return WEFT_LACKING(b, "the outputs of training");
    weft_value *const *given = call->inputs;
    weft_shape shape = weft_sizes(call->x);
    /* A vector is a batch of one channel. */
    weft_value *x = shape.rank == 1 ? weft_along_axis(b, call->x, 0, 2) : call->x;
    weft_value *inputs[] = {x, given[3], given[4], given[1], given[2]};
    return weft_as_shape(b, norm(b, call, "batch_norm", inputs, 5, (weft_argument){0}), shape);
}

static weft_value *instance_norm(weft_builder *b, const weft_onnx_call *call) {
    double channels = (double)weft_max(weft_sizes(call->x).size[1], 1);
    return norm(b, call, "group_norm", call->inputs, 3,
                (weft_argument)WEFT_NUMBERS("groups", channels));
}

/* Before opset 21, the scale and the bias have a number for each group. */
static weft_value *group_norm(weft_builder *b, const weft_onnx_call *call) {
    int64_t groups = weft_onnx_integer(call, "num_groups", 0);
    int64_t channels = weft_sizes(call->x).size[1];
    if (groups < 1 || channels % groups != 0)
        return WEFT_MALFORMED(b, "%" PRId64 " channels don't make %" PRId64 " groups", channels,
                              groups);
    for (int index = 1; index < 3 && call->node->opset < 21; index++) {
        weft_value *each = weft_as_shape(b, call->inputs[index], WEFT_SHAPE(groups, 1));
        each = weft_expanded(b, each, WEFT_SHAPE(groups, channels / groups));
        call->inputs[index] = weft_as_shape(b, each, WEFT_SHAPE(channels));
    }
    return norm(b, call, "group_norm", call->inputs, 3,
                (weft_argument)WEFT_NUMBERS("groups", (double)groups));
}

static weft_value *mean_square(weft_builder *b, weft_value *x, unsigned axes) {
    return weft_reduced(b, "mean", weft_binary(b, "mul", x, x), axes, true);
}

/* sqrt(mean(x^2) + epsilon), which is the standard deviation if x is centred. */
static weft_value *deviation(weft_builder *b, const weft_onnx_call *call, weft_value *x,
                             unsigned axes) {
    return weft_unary(b, "sqrt",
                      weft_with_scalar(b, "add", mean_square(b, x, axes), epsilon_of(call)));
}

/* The optional outputs of LayerNormalization: the mean, and the inverse of the standard
 * deviation. */
static void set_statistics_outputs(weft_builder *b, const weft_onnx_call *call, unsigned axes) {
    weft_value *x = weft_as_type(b, call->x, WEFT_F32);
    weft_value *mean = call->outputs[1] = weft_reduced(b, "mean", x, axes, true);
    if (!weft_onnx_output_is_read(call, 2))
        return;
    weft_value *std_dev = deviation(b, call, weft_binary(b, "sub", x, mean), axes);
    call->outputs[2] = weft_binary(b, "div", weft_scalar(b, WEFT_F32, 1), std_dev);
}

/* Weft's op takes a scale and a bias of exactly the normalized shape. Any that need a broadcast are
 * applied afterwards. */
static weft_value *layer_norm(weft_builder *b, const weft_onnx_call *call) {
    weft_shape shape = weft_sizes(call->x), normalized = {0};
    int axis = weft_onnx_axis(b, call, -1), count = call->inputs[2] ? 3 : 2;
    for (int at = axis; at < shape.rank; at++)
        weft_shape_append(&normalized, shape.size[at]);
    if (weft_onnx_output_is_read(call, 1) || weft_onnx_output_is_read(call, 2))
        set_statistics_outputs(b, call, weft_axes_between(axis, shape.rank));
    bool broadcasts = false;
    for (int index = 1; index < count; index++)
        broadcasts |= !weft_shape_equal(&call->inputs[index]->description.shape, &normalized);
    weft_value *y = norm(b, call, "layer_norm", call->inputs, broadcasts ? 1 : count,
                         (weft_argument)WEFT_NUMBERS("axis", axis));
    for (int index = 1; broadcasts && index < count; index++)
        y = weft_binary(b, index == 1 ? "mul" : "add", y, call->inputs[index]);
    return y;
}

/* y = x / sqrt(mean(x^2) + epsilon) * scale, computed in f32. */
static weft_value *rms_norm(weft_builder *b, const weft_onnx_call *call) {
    weft_value *x = weft_as_type(b, call->x, WEFT_F32), *scale = call->inputs[1];
    unsigned axes = weft_axes_between(weft_onnx_axis(b, call, -1), weft_rank(x));
    weft_value *y = weft_binary(b, "div", x, deviation(b, call, x, axes));
    return weft_as_result_type(b, weft_binary(b, "mul", y, scale), weft_value_type(scale));
}

/* y = (x - mean) / (standard deviation + epsilon). An empty list of axes stands for all. */
static weft_value *mean_variance_norm(weft_builder *b, const weft_onnx_call *call) {
    int rank = weft_rank(call->x);
    static const int64_t all_but_channels[] = {0, 2, 3};
    weft_integer_list list = weft_onnx_integers(b, call, "axes", -1);
    if (!list.is_given)
        list = (weft_integer_list){true, 3, all_but_channels};
    unsigned axes =
        list.count ? weft_integers_as_axis_mask(b, list, rank) : weft_axes_between(0, rank);
    weft_value *centred =
        weft_binary(b, "sub", call->x, weft_reduced(b, "mean", call->x, axes, true));
    weft_value *std_dev = weft_unary(b, "sqrt", mean_square(b, centred, axes));
    return weft_binary(b, "div", centred,
                       weft_with_scalar(b, "add", std_dev, weft_onnx_real(call, "epsilon", 1e-9)));
}

/* x / length, where a length of 0 counts as 1 so that zeros stay zeros. */
static weft_value *lp_norm(weft_builder *b, const weft_onnx_call *call) {
    weft_value *x = call->x;
    bool squares = weft_onnx_integer(call, "p", 2) == 2;
    weft_value *terms = squares ? weft_binary(b, "mul", x, x) : weft_unary(b, "abs", x);
    weft_value *length = weft_reduced(b, "sum", terms, 1U << weft_onnx_axis(b, call, -1), true);
    length = squares ? weft_unary(b, "sqrt", length) : length;
    weft_value *is_zero = weft_with_scalar(b, "equal", length, 0);
    return weft_binary(b, "div", x, weft_choose(b, is_zero, weft_scalar(b, WEFT_F32, 1), length));
}

/* y = x / (bias + alpha * the mean of x^2 over `size` neighbouring channels) ^ beta. The mean is an
 * average pool, for which x is reshaped so that its channels are the rows of a plane. */
static weft_value *local_response_norm(weft_builder *b, const weft_onnx_call *call) {
    weft_value *x = call->x;
    weft_shape shape = weft_sizes(x);
    if (shape.rank < 2)
        return WEFT_MALFORMED(b, "x is %s, and needs channels", weft_shape_text(&shape).text);
    int64_t size = weft_onnx_integer(call, "size", 0), before = (size - 1) / 2, after = size / 2;
    weft_shape planes =
        WEFT_SHAPE(shape.size[0], 1, shape.size[1], weft_shape_product(&shape, 2, shape.rank));
    weft_value *mean =
        WEFT_APPLY(b, "avg_pool2d", weft_as_shape(b, weft_binary(b, "mul", x, x), planes),
                   WEFT_NUMBERS("kernel", (double)size, 1), WEFT_NUMBERS("stride", 1),
                   WEFT_NUMBERS("padding", (double)before, 0, (double)after, 0));
    weft_value *y = weft_as_shape(b, mean, shape);
    y = weft_with_scalar(b, "mul", y, weft_onnx_real(call, "alpha", 1e-4));
    y = weft_with_scalar(b, "add", y, weft_onnx_real(call, "bias", 1));
    return weft_binary(b, "div", x,
                       weft_with_scalar(b, "pow", y, weft_onnx_real(call, "beta", 0.75)));
}

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_norms[] = {
    {"BatchNormalization", 7, 5, 5, batch_norm, WEFT_ONNX_FLOATS,
     "epsilon:float momentum:float spatial:1 training_mode:0"},
    {"InstanceNormalization", 6, 3, 3, instance_norm, WEFT_ONNX_FLOATS, "epsilon:float"},
    {"GroupNormalization", 18, 3, 3, group_norm, WEFT_ONNX_FLOATS,
     "epsilon:float num_groups:int! stash_type:1"},
    {"LayerNormalization", 17, 2, 3, layer_norm, WEFT_ONNX_FLOATS,
     "axis:int epsilon:float stash_type:1"},
    {"RMSNormalization", 23, 2, 2, rms_norm, WEFT_ONNX_FLOATS,
     "axis:int epsilon:float stash_type:1"},
    {"MeanVarianceNormalization", 9, 1, 1, mean_variance_norm, WEFT_ONNX_WIDENED,
     "axes:ints epsilon:float"},
    {"LpNormalization", 1, 1, 1, lp_norm, WEFT_ONNX_WIDENED, "axis:int p:1|2"},
    {"LRN", 1, 1, 1, local_response_norm, WEFT_ONNX_WIDENED,
     "alpha:float beta:float bias:float size:int!"},
    {NULL},
};
