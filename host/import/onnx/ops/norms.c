/* The normalization ops. Softmax is in softmax.c. */
#include <inttypes.h>

#include "import/onnx/op.h"

/* ONNX Runtime's own norms have a smaller default. */
static double epsilon_of(const weft_onnx_call *call) {
    return weft_onnx_real(call, "epsilon", strchr(call->node->op->name, '.') ? 1e-12 : 1e-5);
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

/* Sets the optional outputs of a norm over the last axes: the mean, unless `mean_output` is 0, and
 * the inverse of the deviation. */
static void set_statistics_outputs(weft_builder *b, const weft_onnx_call *call, weft_value *x,
                                   int axis, int mean_output, int inverse_output) {
    bool reads_inverse = weft_onnx_output_is_read(call, inverse_output);
    if (!reads_inverse && !(mean_output && weft_onnx_output_is_read(call, mean_output)))
        return;
    unsigned axes = weft_axes_between(axis, weft_rank(x));
    x = weft_as_type(b, x, WEFT_F32);
    if (mean_output) {
        call->outputs[mean_output] = weft_reduced(b, "mean", x, axes, true);
        x = weft_binary(b, "sub", x, call->outputs[mean_output]);
    }
    if (reads_inverse)
        call->outputs[inverse_output] =
            weft_binary(b, "div", weft_scalar(b, WEFT_F32, 1), deviation(b, call, x, axes));
}

/* Adds the row's op, layer_norm or rms_norm. `inputs` are x, the scale, and the bias or NULL.
 * Weft's op takes a scale and a bias of exactly the normalized shape. Any that need a broadcast are
 * applied afterwards. */
static weft_value *over_last_axes(weft_builder *b, const weft_onnx_call *call,
                                  weft_value *const *inputs, int axis) {
    weft_shape shape = weft_sizes(inputs[0]), normalized = {0};
    int count = inputs[2] ? 3 : 2;
    for (int at = axis; at < shape.rank; at++)
        weft_shape_append(&normalized, shape.size[at]);
    bool broadcasts = false;
    for (int index = 1; index < count; index++)
        broadcasts |= !weft_shape_equal(weft_shape_of(inputs[index]), &normalized);
    weft_value *y = norm(b, call, call->target_op, inputs, broadcasts ? 1 : count,
                         (weft_argument)WEFT_NUMBERS("axis", axis));
    for (int index = 1; broadcasts && index < count; index++)
        y = weft_binary(b, index == 1 ? "mul" : "add", y, inputs[index]);
    return y;
}

static weft_value *layer_norm(weft_builder *b, const weft_onnx_call *call) {
    int axis = weft_onnx_axis(b, call, -1);
    set_statistics_outputs(b, call, call->x, axis, 1, 2);
    return over_last_axes(b, call, call->inputs, axis);
}

/* The result has the scale's type. */
static weft_value *rms_norm(weft_builder *b, const weft_onnx_call *call) {
    int axis = weft_onnx_axis(b, call, -1);
    set_statistics_outputs(b, call, call->x, axis, 0, 1);
    return weft_as_result_type(b, over_last_axes(b, call, call->inputs, axis),
                               weft_value_type(call->inputs[1]));
}

/* The norm of x + bias + skip, where that sum is the fourth output. The bias is added first, so
 * that it can go into the product that made x. Only the layer norm has a beta, before the bias. */
static weft_value *skip_norm(weft_builder *b, const weft_onnx_call *call) {
    enum { SKIP = 1, GAMMA, BETA, SUM_OUTPUT = 3 };
    bool has_mean = strcmp(call->target_op, "layer_norm") == 0;
    weft_value *bias = call->inputs[BETA + has_mean];
    weft_value *sum = bias ? weft_binary(b, "add", call->x, bias) : call->x;
    sum = weft_binary(b, "add", sum, call->inputs[SKIP]);
    if (weft_onnx_output_is_read(call, SUM_OUTPUT))
        call->outputs[SUM_OUTPUT] = sum;
    int axis = weft_build_axis(b, weft_rank(sum), -1);
    set_statistics_outputs(b, call, sum, axis, has_mean, 2);
    weft_value *inputs[] = {sum, call->inputs[GAMMA], has_mean ? call->inputs[BETA] : NULL};
    return over_last_axes(b, call, inputs, axis);
}

/* How many tokens of each sequence the mask keeps. Without a mask, ONNX Runtime gives zeros. */
static weft_value *count_kept_tokens(weft_builder *b, weft_value *mask, int64_t sequences) {
    if (!mask)
        return weft_expanded(b, weft_scalar(b, WEFT_I32, 0), WEFT_SHAPE(sequences));
    weft_value *kept = weft_as_type(b, weft_with_scalar(b, "equal", mask, 1), WEFT_I32);
    return weft_as_type(b, weft_reduced(b, "sum", kept, 1U << 1, false), WEFT_I32);
}

/* BERT's first layer: the layer norm of the sum of a token's three embeddings, which are those of
 * its word, its position and its segment. The other outputs are each sequence's length, and that
 * sum. */
static weft_value *embed_layer_norm(weft_builder *b, const weft_onnx_call *call) {
    enum { SEGMENT_IDS = 1, WORDS, POSITIONS, SEGMENTS, GAMMA, BETA, MASK, POSITION_IDS };
    weft_value *const *given = call->inputs;
    weft_shape ids = weft_sizes(call->x);
    if (ids.rank != 2 || !given[WORDS] || !given[POSITIONS] || !given[GAMMA] || !given[BETA] ||
        !given[SEGMENT_IDS] != !given[SEGMENTS])
        return WEFT_MALFORMED(b,
                              "it needs ids of 2 axes, embeddings of words and positions, gamma "
                              "and beta, and both or neither of the segments' ids and embeddings");
    weft_value *places =
        given[POSITION_IDS]
            ? weft_gather_checked(b, given[POSITIONS], given[POSITION_IDS], 0, false)
            : weft_sliced(b, given[POSITIONS], 0, 0, ids.size[1], 1);
    if (weft_shape_size_from_end(weft_shape_of(places), 2) != ids.size[1])
        return WEFT_MALFORMED(b,
                              "there are %" PRId64 " tokens, and the positions' embeddings are %s",
                              ids.size[1], weft_shape_text(weft_shape_of(places)).text);
    weft_value *sum =
        weft_binary(b, "add", weft_gather_checked(b, given[WORDS], call->x, 0, false), places);
    if (given[SEGMENTS])
        sum = weft_binary(b, "add", sum,
                          weft_gather_checked(b, given[SEGMENTS], given[SEGMENT_IDS], 0, false));
    if (weft_onnx_output_is_read(call, 1))
        call->outputs[1] = count_kept_tokens(b, given[MASK], ids.size[0]);
    if (weft_onnx_output_is_read(call, 2))
        call->outputs[2] = sum;
    return weft_build(b, "layer_norm", (weft_value *[]){sum, given[GAMMA], given[BETA]}, 3,
                      WEFT_ARGUMENTS(WEFT_NUMBERS("eps", epsilon_of(call))), NULL);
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

#define OVER_LAST_AXES "axis:int epsilon:float stash_type:1"

/* Name, first opset, fewest and most inputs, translation, first input's types, attributes. */
const weft_onnx_op weft_onnx_norms[] = {
    {"BatchNormalization", 7, 5, 5, batch_norm, WEFT_ONNX_FLOATS,
     "epsilon:float momentum:float spatial:1 training_mode:0"},
    {"InstanceNormalization", 6, 3, 3, instance_norm, WEFT_ONNX_FLOATS, "epsilon:float"},
    {"GroupNormalization", 18, 3, 3, group_norm, WEFT_ONNX_FLOATS,
     "epsilon:float num_groups:int! stash_type:1"},
    {"LayerNormalization", 17, 2, 3, layer_norm, WEFT_ONNX_FLOATS, OVER_LAST_AXES, "layer_norm"},
    {"RMSNormalization", 23, 2, 2, rms_norm, WEFT_ONNX_FLOATS, OVER_LAST_AXES, "rms_norm"},
    {"SimplifiedLayerNormalization", 1, 2, 2, rms_norm, WEFT_ONNX_FLOATS, OVER_LAST_AXES,
     "rms_norm"},
    {"com.microsoft.SkipLayerNormalization", 1, 3, 5, skip_norm, WEFT_ONNX_FLOATS, "epsilon:float",
     "layer_norm"},
    {"com.microsoft.SkipSimplifiedLayerNormalization", 1, 3, 4, skip_norm, WEFT_ONNX_FLOATS,
     "epsilon:float", "rms_norm"},
    {"com.microsoft.EmbedLayerNormalization", 1, 1, 9, embed_layer_norm, WEFT_ONNX_ANY,
     "epsilon:float mask_index_type:int"},
    {"MeanVarianceNormalization", 9, 1, 1, mean_variance_norm, WEFT_ONNX_WIDENED,
     "axes:ints epsilon:float"},
    {"LpNormalization", 1, 1, 1, lp_norm, WEFT_ONNX_WIDENED, "axis:int p:1|2"},
    {"LRN", 1, 1, 1, local_response_norm, WEFT_ONNX_WIDENED,
     "alpha:float beta:float bias:float size:int!"},
    {NULL},
};
