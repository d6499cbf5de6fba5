/* The references of scale_between and quantize_between. */
#include "reference/dense.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"

/* OpenCL allows a division 2.5 ulps. The scale has a subtraction and a division, and a number of
 * steps one more division. */
enum { SCALE_ULPS = 3, STEPS_ULPS = 6 };

/* fmax() and fmin() ignore a NaN, so that becomes 0. */
static double as_byte(double steps) {
    return nearbyint(fmin(fmax(steps, 0), UINT8_MAX));
}

weft_quantization weft_quantization_of_range(float lowest, float highest) {
    float width = fmaxf(highest, 0) - fminf(lowest, 0);
    float scale = width == 0 ? 1 : width / UINT8_MAX;
    return (weft_quantization){scale, (int32_t)as_byte(-lowest / scale)};
}

static float input_at(const weft_evaluation *evaluation, int input, const int64_t *index) {
    const weft_shape *shape = &evaluation->call->inputs[input].shape;
    int added_axes = evaluation->call->output.shape.rank - shape->rank;
    return evaluation->numbers[input][weft_dense_place(shape, index + added_axes)];
}

/* A device may flush denormals to zero. Such a scale, or a denormal among the numbers that a small
 * scale comes from, may then change the result altogether. */
static bool may_be_flushed(float scale) {
    return scale < FLT_MIN / FLT_EPSILON;
}

static void scale_between(const weft_evaluation *evaluation) {
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        float lowest = input_at(evaluation, 0, index), highest = input_at(evaluation, 1, index);
        float scale = weft_quantization_of_range(lowest, highest).scale;
        if (may_be_flushed(scale))
            weft_put_undetermined(evaluation, at++, scale);
        else
            weft_put_real(evaluation, at++, weft_within_ulps(scale, SCALE_ULPS));
    } while (weft_shape_next(&evaluation->call->output.shape, index));
}

/* Whether the divisions' errors could carry a number of steps across a tie. */
static bool may_round_otherwise(float steps) {
    double error = weft_within_ulps(steps, STEPS_ULPS).error;
    return fabsf(steps) <= UINT8_MAX + 1 && nearbyint(steps - error) != nearbyint(steps + error);
}

static void quantize_between(const weft_evaluation *evaluation) {
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        float lowest = input_at(evaluation, 1, index), highest = input_at(evaluation, 2, index);
        weft_quantization found = weft_quantization_of_range(lowest, highest);
        float steps = input_at(evaluation, 0, index) / found.scale;
        double byte = as_byte((double)nearbyintf(steps) + found.zero_point);
        int ties = may_round_otherwise(steps) + may_round_otherwise(lowest / found.scale);
        if (may_be_flushed(found.scale))
            weft_put_undetermined(evaluation, at++, byte);
        else
            weft_put_real(evaluation, at++, (weft_estimate){byte, ties});
    } while (weft_shape_next(&evaluation->call->output.shape, index));
}

const weft_reference weft_byte_range_references[] = {
    {"scale_between", scale_between}, {"quantize_between", quantize_between}, {NULL}};
