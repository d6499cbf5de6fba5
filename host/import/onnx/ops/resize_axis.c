#include "import/onnx/ops/resize_axis.h"

#include <math.h>
#include <string.h>

#include "import/lowerings/lowerings.h"

static bool is(const char *word, const char *other) {
    return strcmp(word, other) == 0;
}

/* A ratio takes one division, of whole numbers, so that a whole or a half comes out exactly. */
static double unscaled(const weft_onnx_axis_resize *way, double place) {
    return way->is_ratio ? place * (double)way->from / (double)way->to
                         : (float)(place / way->scale);
}

/* In floats, as ONNX Runtime has it, since their rounding decides if an edge's place is outside. */
static float in_region(const weft_onnx_axis_resize *way, float at) {
    float start = (float)way->crop_start, end = (float)way->crop_end, last = (float)(way->from - 1);
    if (way->to <= 1)
        return (start + end) / 2 * last;
    float offset = start * last;
    return offset + at * (end - start) * last / (float)(way->to - 1);
}

static double coordinate(const weft_onnx_axis_resize *way, int64_t result) {
    double at = (double)result, last = (double)(way->from - 1), steps = (double)(way->to - 1);
    if (is(way->coordinates, "asymmetric"))
        return unscaled(way, at);
    if (is(way->coordinates, "tf_half_pixel_for_nn"))
        return unscaled(way, at + 0.5);
    if (is(way->coordinates, "align_corners"))
        return steps > 0 ? at * last / steps : 0;
    if (is(way->coordinates, "tf_crop_and_resize"))
        return in_region(way, (float)at);
    if (is(way->coordinates, "pytorch_half_pixel") && steps == 0)
        return 0;
    double margin = is(way->coordinates, "half_pixel_symmetric")
                        ? ((double)way->from - unscaled(way, (double)way->to)) / 2
                        : 0;
    return margin + unscaled(way, at + 0.5) - 0.5;
}

static int32_t clamped(const weft_onnx_axis_resize *way, double place) {
    return (int32_t)fmin(fmax(place, 0), (double)(way->from - 1));
}

static weft_value *nearest(weft_builder *b, weft_value *x, int axis,
                           const weft_onnx_axis_resize *way) {
    weft_value *indices;
    int32_t *places = weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(way->to), &indices);
    for (int64_t result = 0; places && result < way->to; result++) {
        double at = coordinate(way, result);
        places[result] = clamped(way, is(way->rounding, "floor")               ? floor(at)
                                      : is(way->rounding, "ceil")              ? ceil(at)
                                      : is(way->rounding, "round_prefer_ceil") ? floor(at + 0.5)
                                                                               : ceil(at - 0.5));
    }
    return weft_gather_or_zero(b, x, indices, axis);
}

/* Antialiasing stretches the filter over as many elements as one result stands for. */
static double stretch_of(const weft_onnx_axis_resize *way) {
    return way->antialiases && way->scale < 1 ? 1 / way->scale : 1;
}

/* The triangle, or Keys's cubic. */
static double weight_of(const weft_onnx_axis_resize *way, double place, double centre) {
    double d = fabs(place - centre) / stretch_of(way), a = way->cubic_a;
    if (way->excludes_outside && place != clamped(way, place))
        return 0;
    if (is(way->mode, "linear"))
        return fmax(1 - d, 0);
    return d < 1   ? (d - 1) * ((a + 2) * d * d - d - 1)
           : d < 2 ? a * (d - 1) * (d - 2) * (d - 2)
                   : 0;
}

static void fill_taps(const weft_onnx_axis_resize *way, double centre, int64_t reach,
                      int32_t *places, float *weights) {
    double first = floor(centre) - (double)(reach - 1), total = 0;
    for (int64_t tap = 0; tap < 2 * reach; tap++)
        total += weight_of(way, first + (double)tap, centre);
    for (int64_t tap = 0; tap < 2 * reach; tap++) {
        double weight = weight_of(way, first + (double)tap, centre);
        weights[tap] = weight == 0 ? 0 : (float)(weight / total);
        places[tap] = weight == 0 ? (int32_t)way->from : clamped(way, first + (double)tap);
    }
}

static weft_value *filtered(weft_builder *b, weft_value *x, int axis,
                            const weft_onnx_axis_resize *way) {
    double radius = is(way->mode, "linear") ? 1 : 2;
    int64_t reach = (int64_t)fmin(ceil(radius * stretch_of(way)), WEFT_MAX_ELEMENTS);
    weft_shape table = WEFT_SHAPE(way->to, 2 * reach);
    weft_value *indices, *factors;
    int32_t *places = weft_build_zeros(b, WEFT_I32, table, &indices);
    float *weights = weft_build_zeros(b, WEFT_F32, table, &factors);
    for (int64_t result = 0; places && weights && result < way->to; result++)
        fill_taps(way, coordinate(way, result), reach, places + result * 2 * reach,
                  weights + result * 2 * reach);
    return weft_weighted_gather(b, x, axis, indices, factors);
}

static weft_value *fill_outside(weft_builder *b, weft_value *y, int axis,
                                const weft_onnx_axis_resize *way) {
    weft_value *mask;
    uint8_t *is_inside = weft_build_zeros(b, WEFT_BOOL, WEFT_SHAPE(way->to), &mask);
    for (int64_t result = 0; is_inside && result < way->to; result++) {
        double at = coordinate(way, result);
        is_inside[result] = at >= 0 && at <= (double)(way->from - 1);
    }
    mask = weft_along_axis(b, mask, axis, weft_rank(y));
    return weft_choose(b, mask, y, weft_scalar(b, weft_value_type(y), way->outside_value));
}

weft_value *weft_onnx_resize_axis(weft_builder *b, weft_value *x, int axis,
                                  const weft_onnx_axis_resize *way) {
    weft_value *y = is(way->mode, "nearest") ? nearest(b, x, axis, way) : filtered(b, x, axis, way);
    return is(way->coordinates, "tf_crop_and_resize") ? fill_outside(b, y, axis, way) : y;
}
