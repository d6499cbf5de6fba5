/* The references of softmax, log_softmax and the norms. With each value they give a
 * bound, in ulps, on the error that a right kernel can make. */
#include "base/integers.h"
#include "reference/dense.h"
#include "reference/evaluation.h"

enum { X, RESIDUAL };

/* A normalization group: `count` elements, `step` apart, which share their statistics. */
typedef struct {
    int64_t first, step, count;
} norm_group;

#define EACH_ELEMENT(at, group)                                                                    \
    for (int64_t at = (group).first; (at) < (group).first + (group).count * (group).step;          \
         (at) += (group).step)

/* Kernels sum with compensation or in a tree, so their error stops growing with the length. */
static double sum_ulps(norm_group group) {
    return weft_sum_ulps(weft_min(group.count, 64));
}

static int axis_of(const weft_call *call) {
    return weft_dense_axis(&call->output.shape, weft_arguments_integer(&call->arguments, "axis"));
}

/* One result of a softmax or a log_softmax. `distance` is the element minus the group's largest,
 * `total` is the sum of the exponentials of all such distances, and `ulps` is that sum's bound. */
typedef weft_estimate softmax_rule(double distance, double total, double ulps);

/* The rounding of the distance becomes a relative error of its exponential, until that is 0 in
 * float, at a distance of -104. */
static weft_estimate softmax_result(double distance, double total, double ulps) {
    return weft_within_ulps(exp(distance) / total, ulps + 6 + fmin(-distance, 104) / 2);
}

static weft_estimate log_softmax_result(double distance, double total, double ulps) {
    weft_estimate y = weft_within_ulps(distance - log(total), 4);
    y.error += ulps * FLT_EPSILON;
    return y;
}

/* The total's bound has 14 ulps for its terms: 3 from exp(), and from the rounding of their
 * distances at most log(2^31) / 2 on average. */
static void softmax_of_group(const weft_evaluation *evaluation, norm_group group,
                             softmax_rule *rule) {
    const float *x = evaluation->numbers[X];
    double largest = -INFINITY, total = 0, ulps = sum_ulps(group) + 14;
    EACH_ELEMENT(at, group) {
        largest = fmax(largest, x[at]);
    }
    EACH_ELEMENT(at, group) {
        total += exp(x[at] - largest);
    }
    EACH_ELEMENT(at, group) {
        weft_put_real(evaluation, at, rule(x[at] - largest, total, ulps));
    }
}

static void along_axis(const weft_evaluation *evaluation, softmax_rule *rule) {
    const weft_shape *shape = &evaluation->call->output.shape;
    int axis = axis_of(evaluation->call);
    int64_t length = shape->rank ? shape->size[axis] : 1;
    int64_t inside = weft_shape_product(shape, axis + 1, shape->rank);
    for (int64_t outer = 0; outer < weft_shape_product(shape, 0, axis); outer++)
        for (int64_t inner = 0; inner < inside; inner++)
            softmax_of_group(evaluation,
                             (norm_group){outer * length * inside + inner, inside, length}, rule);
}

static void softmax(const weft_evaluation *evaluation) {
    along_axis(evaluation, softmax_result);
}

static void log_softmax(const weft_evaluation *evaluation) {
    along_axis(evaluation, log_softmax_result);
}

/* The weight or the bias at `place`, which counts on through repeats of that input. `otherwise`
 * stands in if the call lacks the input. */
static double weight_or(const weft_evaluation *evaluation, int input, int64_t place,
                        double otherwise) {
    if (input >= evaluation->call->input_count)
        return otherwise;
    int64_t count = weft_shape_count(&evaluation->call->inputs[input].shape);
    return evaluation->numbers[input][place % count];
}

/* What the norms differ in, besides their groups. */
typedef struct {
    const float *x;
    int weight;      /* its place among the inputs; the bias is the next */
    bool is_centred; /* if not, the mean counts as 0 */
    int64_t repeats; /* how many neighbouring elements each weight and bias serves */
} norm_kind;

/* Puts (x - mean) / sqrt(variance + eps) * weight + bias for one group. The bound scales with the
 * elements' distances from their mean, and leaves no room for an error that grows with the mean
 * itself. */
static void normalize_group(const weft_evaluation *evaluation, norm_group group, norm_kind kind) {
    const float *x = kind.x;
    double epsilon = (float)weft_arguments_list(&evaluation->call->arguments, "eps")->values[0];
    double mean = 0, variance = 0;
    EACH_ELEMENT(at, group) {
        mean += x[at];
    }
    mean = kind.is_centred ? mean / (double)group.count : 0;
    EACH_ELEMENT(at, group) {
        variance += (x[at] - mean) * (x[at] - mean) / (double)group.count;
    }
    EACH_ELEMENT(at, group) {
        double scale =
            weight_or(evaluation, kind.weight, at / kind.repeats, 1) / sqrt(variance + epsilon);
        double bias = weight_or(evaluation, kind.weight + 1, at / kind.repeats, 0);
        double magnitudes =
            (fabs(x[at] - mean) + (kind.is_centred ? sqrt(variance) : 0)) * fabs(scale) +
            fabs(bias);
        weft_put_real(evaluation, at,
                      weft_within_ulps_of((x[at] - mean) * scale + bias, 2 * sum_ulps(group) + 4,
                                          magnitudes));
    }
}

/* In all norms, the normalization groups are consecutive runs of `length` elements. */
static void normalize_runs(const weft_evaluation *evaluation, int64_t length, norm_kind kind) {
    for (int64_t first = 0; first < weft_shape_count(&evaluation->call->output.shape);
         first += length)
        normalize_group(evaluation, (norm_group){first, 1, length}, kind);
}

static void over_last_axes(const weft_evaluation *evaluation, norm_kind kind) {
    const weft_shape *shape = &evaluation->call->output.shape;
    normalize_runs(evaluation, weft_shape_product(shape, axis_of(evaluation->call), shape->rank),
                   kind);
}

static void layer_norm(const weft_evaluation *evaluation) {
    over_last_axes(evaluation, (norm_kind){evaluation->numbers[X], 1, true, 1});
}

static void rms_norm(const weft_evaluation *evaluation) {
    over_last_axes(evaluation, (norm_kind){evaluation->numbers[X], 1, false, 1});
}

static size_t room_for_sum(const weft_call *call) {
    return sizeof(float) * (size_t)weft_shape_count(&call->output.shape);
}

/* x + residual, in the scratch memory. The sum is defined as rounded to a float. */
static const float *add_residual(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    float *sum = evaluation->scratch;
    for (int64_t at = 0, count = weft_shape_count(&call->output.shape); at < count; at++) {
        int64_t from = weft_dense_broadcast(&call->inputs[RESIDUAL].shape, &call->output.shape, at);
        sum[at] = evaluation->numbers[X][at] + evaluation->numbers[RESIDUAL][from];
    }
    return sum;
}

static void add_layer_norm(const weft_evaluation *evaluation) {
    over_last_axes(evaluation, (norm_kind){add_residual(evaluation), 2, true, 1});
}

static void add_rms_norm(const weft_evaluation *evaluation) {
    over_last_axes(evaluation, (norm_kind){add_residual(evaluation), 2, false, 1});
}

static void group_norm(const weft_evaluation *evaluation) {
    const weft_shape *shape = &evaluation->call->output.shape;
    int64_t groups = weft_arguments_integer(&evaluation->call->arguments, "groups");
    int64_t plane = weft_shape_product(shape, 2, shape->rank);
    normalize_runs(evaluation, shape->size[1] / groups * plane,
                   (norm_kind){evaluation->numbers[X], 1, true, plane});
}

const weft_reference weft_norm_references[] = {
    {"softmax", softmax},
    {"log_softmax", log_softmax},
    {"layer_norm", layer_norm},
    {"rms_norm", rms_norm},
    {"add_layer_norm", add_layer_norm, .scratch_bytes = room_for_sum},
    {"add_rms_norm", add_rms_norm, .scratch_bytes = room_for_sum},
    {"group_norm", group_norm},
    {NULL},
};
