/* Resizes one axis from `how->from` to `how->to` elements. The host computes each result's
 * coordinate in the input, and tabulates the taps, the input elements that it reads, with their
 * weights. The device then gathers by that table and sums. */
#include "import/onnx/ops/resize_axis.h"

#include <math.h>
#include <string.h>

#include "import/lowerings/lowerings.h"

static bool same_word(const char *word, const char *other) {
    return strcmp(word, other) == 0;
}

/* position / scale. For a ratio of sizes it divides only once, so that a whole or a half comes out
 * exactly. */
static double unscaled(const weft_onnx_axis_resize *how, double position) {
    return how->is_ratio ? position * (double)how->from / (double)how->to
                         : (float)(position / how->scale);
}

/* The source coordinate for tf_crop_and_resize. It is computed in floats, as in ONNX Runtime, since
 * their rounding decides whether a coordinate at the edge lies outside the input. */
static float in_region(const weft_onnx_axis_resize *how, float at) {
    float start = (float)how->crop_start, end = (float)how->crop_end, last = (float)(how->from - 1);
    if (how->to <= 1)
        return (start + end) / 2 * last;
    float offset = start * last;
    return offset + at * (end - start) * last / (float)(how->to - 1);
}

/* The coordinate in the input that the element `result` of the output samples. */
static double coordinate(const weft_onnx_axis_resize *how, int64_t result) {
    double at = (double)result, last = (double)(how->from - 1), steps = (double)(how->to - 1);
    if (same_word(how->coordinates, "asymmetric"))
        return unscaled(how, at);
    if (same_word(how->coordinates, "tf_half_pixel_for_nn"))
        return unscaled(how, at + 0.5);
    if (same_word(how->coordinates, "align_corners"))
        return steps > 0 ? at * last / steps : 0;
    if (same_word(how->coordinates, "tf_crop_and_resize"))
        return in_region(how, (float)at);
    if (same_word(how->coordinates, "pytorch_half_pixel") && steps == 0)
        return 0;
    double margin = same_word(how->coordinates, "half_pixel_symmetric")
                        ? ((double)how->from - unscaled(how, (double)how->to)) / 2
                        : 0;
    return margin + unscaled(how, at + 0.5) - 0.5;
}

static int32_t clamped(const weft_onnx_axis_resize *how, double position) {
    return (int32_t)fmin(fmax(position, 0), (double)(how->from - 1));
}

static weft_value *nearest(weft_builder *b, weft_value *x, int axis,
                           const weft_onnx_axis_resize *how) {
    weft_value *indices;
    int32_t *table = weft_build_zeros(b, WEFT_I32, WEFT_SHAPE(how->to), &indices);
    for (int64_t result = 0; table && result < how->to; result++) {
        double at = coordinate(how, result);
        table[result] =
            clamped(how, same_word(how->rounding, "floor")               ? floor(at)
                         : same_word(how->rounding, "ceil")              ? ceil(at)
                         : same_word(how->rounding, "round_prefer_ceil") ? floor(at + 0.5)
                                                                         : ceil(at - 0.5));
    }
    return weft_gather_or_zero(b, x, indices, axis);
}

/* When it shrinks an axis, antialiasing widens the filter by 1 / scale. */
static double stretch_of(const weft_onnx_axis_resize *how) {
    return how->antialiases && how->scale < 1 ? 1 / how->scale : 1;
}

/* The weight of the tap at `position` before normalization: a triangle filter for linear, and
 * Keys's filter for cubic. */
static double weight_of(const weft_onnx_axis_resize *how, double position, double centre) {
    double d = fabs(position - centre) / stretch_of(how), a = how->cubic_a;
    if (how->excludes_outside && position != clamped(how, position))
        return 0;
    if (same_word(how->mode, "linear"))
        return fmax(1 - d, 0);
    return d < 1   ? (d - 1) * ((a + 2) * d * d - d - 1)
           : d < 2 ? a * (d - 1) * (d - 2) * (d - 2)
                   : 0;
}

/* Writes the 2 * taps_per_side taps around `centre`, with weights that sum to 1. A tap of weight 0
 * gets an index past the end, which reads 0, so an infinity there can't turn the result into NaN.
 */
static void fill_taps(const weft_onnx_axis_resize *how, double centre, int64_t taps_per_side,
                      int32_t *table, float *weights) {
    double first = floor(centre) - (double)(taps_per_side - 1), total = 0;
    for (int64_t tap = 0; tap < 2 * taps_per_side; tap++)
        total += weight_of(how, first + (double)tap, centre);
    for (int64_t tap = 0; tap < 2 * taps_per_side; tap++) {
        double weight = weight_of(how, first + (double)tap, centre);
        weights[tap] = weight == 0 ? 0 : (float)(weight / total);
        table[tap] = weight == 0 ? (int32_t)how->from : clamped(how, first + (double)tap);
    }
}

/* Linear or cubic interpolation. */
static weft_value *filtered(weft_builder *b, weft_value *x, int axis,
                            const weft_onnx_axis_resize *how) {
    double radius = same_word(how->mode, "linear") ? 1 : 2;
    int64_t taps_per_side = (int64_t)fmin(ceil(radius * stretch_of(how)), WEFT_MAX_ELEMENTS);
    weft_shape shape = WEFT_SHAPE(how->to, 2 * taps_per_side);
    weft_value *indices, *factors;
    int32_t *table = weft_build_zeros(b, WEFT_I32, shape, &indices);
    float *weights = weft_build_zeros(b, WEFT_F32, shape, &factors);
    for (int64_t result = 0; table && weights && result < how->to; result++)
        fill_taps(how, coordinate(how, result), taps_per_side, table + result * 2 * taps_per_side,
                  weights + result * 2 * taps_per_side);
    return weft_weighted_gather(b, x, axis, indices, factors);
}

/* Replaces the results whose coordinate lies outside the input by the extrapolation value. */
static weft_value *fill_outside(weft_builder *b, weft_value *y, int axis,
                                const weft_onnx_axis_resize *how) {
    weft_value *mask;
    uint8_t *is_inside = weft_build_zeros(b, WEFT_BOOL, WEFT_SHAPE(how->to), &mask);
    for (int64_t result = 0; is_inside && result < how->to; result++) {
        double at = coordinate(how, result);
        is_inside[result] = at >= 0 && at <= (double)(how->from - 1);
    }
    mask = weft_along_axis(b, mask, axis, weft_rank(y));
    return weft_choose(b, mask, y, weft_scalar(b, weft_value_type(y), how->outside_value));
}

weft_value *weft_onnx_resize_axis(weft_builder *b, weft_value *x, int axis,
                                  const weft_onnx_axis_resize *how) {
    weft_value *y =
        same_word(how->mode, "nearest") ? nearest(b, x, axis, how) : filtered(b, x, axis, how);
    return same_word(how->coordinates, "tf_crop_and_resize") ? fill_outside(b, y, axis, how) : y;
}
