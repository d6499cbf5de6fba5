/* The reference of resize, by the formulas of ONNX's Resize. */
#include "base/integers.h"
#include "base/resampling.h"
#include "reference/evaluation.h"

typedef struct {
    weft_resampling resampling;
    int64_t input_size, output_size;
} resized_axis;

/* The input coordinate of the output's index `place`. Each formula has a single division of exact
 * numbers, so that a coordinate that is an integer or a half comes out exactly. */
static double coordinate(const resized_axis *axis, int64_t place) {
    double at = (double)place, from = (double)axis->input_size, to = (double)axis->output_size;
    switch (axis->resampling.coordinates) {
    case WEFT_HALF_PIXEL: return (at + 0.5) * from / to - 0.5;
    case WEFT_PYTORCH_HALF_PIXEL: return to > 1 ? (at + 0.5) * from / to - 0.5 : 0;
    case WEFT_ALIGN_CORNERS: return to > 1 ? at * (from - 1) / (to - 1) : 0;
    case WEFT_TF_HALF_PIXEL: return (at + 0.5) * from / to;
    default: return at * from / to;
    }
}

static double rounded(weft_rounding rounding, double x) {
    switch (rounding) {
    case WEFT_CEIL: return ceil(x);
    case WEFT_ROUND_PREFER_FLOOR: return ceil(x - 0.5);
    case WEFT_ROUND_PREFER_CEIL: return floor(x + 0.5);
    default: return floor(x);
    }
}

static int64_t nearest(const resized_axis *axis, int64_t place) {
    float scale = (float)axis->input_size / (float)axis->output_size;
    double x = axis->resampling.is_in_floats ? (float)place * scale : coordinate(axis, place);
    return weft_clamp((int64_t)rounded(axis->resampling.rounding, x), 0, axis->input_size - 1);
}

/* The two indices along an axis that a bilinear result blends, and their weights. */
typedef struct {
    int64_t place[2];
    double weight[2];
} neighbours;

/* The two neighbours of the output's index `place`. As in PyTorch, a neighbour of weight 0 still
 * spreads its NaN, unless the axis keeps its size. */
static neighbours neighbours_of(const resized_axis *axis, int64_t place) {
    double x = fmax(coordinate(axis, place), 0), past = x - floor(x);
    int64_t low = (int64_t)x, high = low + (axis->input_size != axis->output_size);
    return (neighbours){{low, weft_min(high, axis->input_size - 1)}, {1 - past, past}};
}

static weft_estimate blend(const float *plane, int64_t width, neighbours rows, neighbours columns) {
    double sum = 0, magnitudes = 0;
    for (int down = 0; down < 2; down++) {
        for (int right = 0; right < 2; right++) {
            double term = rows.weight[down] * columns.weight[right] *
                          plane[rows.place[down] * width + columns.place[right]];
            sum += term;
            magnitudes += fabs(term);
        }
    }
    return weft_within_ulps_of(sum, 8, magnitudes);
}

static resized_axis describe_axis(const weft_call *call, int axis) {
    return (resized_axis){weft_resampling_of(call), call->inputs[0].shape.size[axis],
                          call->output.shape.size[axis]};
}

static void put_pixel(const weft_evaluation *evaluation, int64_t at, const resized_axis *height,
                      const resized_axis *width) {
    int64_t column = at % width->output_size, row = at / width->output_size % height->output_size;
    int64_t plane = at / width->output_size / height->output_size;
    int64_t first = plane * height->input_size * width->input_size;
    if (evaluation->call->interpolates)
        weft_put_real(evaluation, at,
                      blend(&evaluation->numbers[0][first], width->input_size,
                            neighbours_of(height, row), neighbours_of(width, column)));
    else
        weft_put_element(evaluation, at, evaluation->inputs[0],
                         first + nearest(height, row) * width->input_size + nearest(width, column));
}

static void resize(const weft_evaluation *evaluation) {
    const weft_shape *shape = &evaluation->call->output.shape;
    resized_axis height = describe_axis(evaluation->call, shape->rank - 2);
    resized_axis width = describe_axis(evaluation->call, shape->rank - 1);
    for (int64_t at = 0, count = weft_shape_count(shape); at < count; at++)
        put_pixel(evaluation, at, &height, &width);
}

const weft_reference weft_resize_references[] = {{"resize", resize, .only_moves = true}, {NULL}};
