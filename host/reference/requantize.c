/* The reference of a quantized product's last step, which scales the exact integer sum to the
 * result's type. It follows TensorFlow Lite's reference kernels, which round twice, or ONNX
 * Runtime, which rounds once. Unlike in those two, the sum does not wrap. */
#include <string.h>

#include "base/integers.h"
#include "base/product_inputs.h"
#include "reference/dot.h"
#include "reference/encoding.h"

/* The output channel's scale, or 1 if the call has none. A scale that is not a positive normal
 * number counts as 0. */
static double channel_scale(const weft_evaluation *evaluation, int64_t channel) {
    float scale = evaluation->call->input_count > SCALES ? evaluation->numbers[SCALES][channel] : 1;
    return isnormal(scale) && scale > 0 ? scale : 0;
}

/* TensorFlow Lite's rule. The multiplier is a 31-bit fraction times a power of two, and the product
 * is rounded after each. */
static double round_twice(int64_t sum, double multiplier) {
    const int saturating = 20;
    int exponent;
    int64_t fraction = llround(ldexp(frexp(multiplier, &exponent), 31));
    if (fraction > INT32_MAX) {
        fraction /= 2;
        exponent++;
    }
    /* A multiplier of 1 or more shifts the sum left first. Beyond the limits of 1024 and 2^20 an
     * 8-bit result saturates anyway, and they keep the sum from overflowing. */
    if (exponent > 0)
        sum = weft_clamp(sum, -1024, 1024) * (INT64_C(1) << weft_min(exponent, saturating));
    /* (sum * fraction + 2^30) >> 31, worked out in two parts, since the whole product could pass 64
     * bits. */
    int64_t half_up = (sum >> 31) * fraction + (((sum & INT32_MAX) * fraction + (1 << 30)) >> 31);
    return round(ldexp((double)half_up, (int)weft_min(exponent, 0)));
}

/* Rounds to a float's precision, without limiting the exponent to a float's range. */
static double in_float(double number) {
    int exponent;
    float fraction = (float)frexp(number, &exponent);
    return ldexp(fraction, exponent);
}

/* ONNX Runtime's rule: the sum is scaled in floats, and rounded to the nearest integer, ties to
 * even. `unit` is the product of x's and the weights' scales. */
static double round_once(double sum, double unit, double scale, double result_scale) {
    double multiplier = in_float(in_float(in_float(unit) * scale) / result_scale);
    return nearbyint(in_float(in_float(sum) * multiplier));
}

static bool is_then(const weft_evaluation *evaluation, const char *op) {
    return evaluation->then && strcmp(evaluation->then->name, op) == 0;
}

/* Stores a result that is given in steps of the output's scale, after clamping it for a fused relu
 * or clip. With a table, it stores that value's entry. */
static void put_steps(const weft_evaluation *evaluation, int64_t at, double steps) {
    const weft_description *output = weft_call_rounded_as(evaluation->call);
    float scale = output->quantization.scale;
    float lowest = is_then(evaluation, "relu") ? 0 : (float)evaluation->then_reals.min;
    float (*to_whole)(float) = weft_call_rounds_once(evaluation->call) ? nearbyintf : roundf;
    steps = fmin(fmax(steps, to_whole(lowest / scale)),
                 to_whole((float)evaluation->then_reals.max / scale));
    void *results = evaluation->expected.values;
    weft_element_store(output->type, results, at, steps + output->quantization.zero_point);
    if (!weft_call_has_table(evaluation->call))
        return;
    int64_t entry =
        weft_element_load_integer(output->type, results, at) - weft_type_of(output->type)->lowest;
    weft_element_store_integer(output->type, results, at,
                               weft_get_integer(evaluation, TABLE, entry));
}

weft_quantization weft_dynamic_quantization(const weft_evaluation *evaluation) {
    const float *range = evaluation->inputs[RANGE];
    weft_quantization found = weft_quantization_of_range(range[0], range[1]);
    found.zero_point += (int32_t)weft_type_of(evaluation->call->inputs[X].type)->lowest;
    return found;
}

/* x's scale may be 3 ulps off. The sum's conversion and the three multiplications add 2, and the
 * addition of the bias less than 1 of both terms. */
static void put_dynamic_sum(const weft_evaluation *evaluation, int64_t at, int64_t channel,
                            double sum) {
    const weft_call *call = evaluation->call;
    if (call->output.type == WEFT_I32) {
        weft_element_store(WEFT_I32, evaluation->expected.values, at, sum);
        return;
    }
    double multiplier = (double)evaluation->numbers[SCALES][channel] *
                        call->inputs[WEIGHTS].quantization.scale *
                        weft_dynamic_quantization(evaluation).scale;
    double scaled = sum * multiplier, bias = evaluation->numbers[BIAS][channel];
    weft_put_real(evaluation, at, weft_within_ulps_of(scaled + bias, 6, fabs(scaled) + fabs(bias)));
}

void weft_put_quantized_sum(const weft_evaluation *evaluation, int64_t at, int64_t channel,
                            double sum) {
    const weft_call *call = evaluation->call;
    double unit =
        (double)call->inputs[X].quantization.scale * call->inputs[WEIGHTS].quantization.scale;
    weft_quantization rounded = weft_call_rounded_as(call)->quantization;
    double scale = channel_scale(evaluation, channel), result = rounded.scale;
    if (call->is_dynamic)
        put_dynamic_sum(evaluation, at, channel, sum);
    else if (!weft_is_quantized(rounded) || weft_type_of(call->output.type)->bytes > 1 ||
             (evaluation->then && !is_then(evaluation, "relu") && !is_then(evaluation, "clip")))
        weft_put_real(evaluation, at, weft_within_ulps(sum * unit * scale, 4));
    else if (weft_call_rounds_once(call))
        put_steps(evaluation, at, round_once(sum, unit, scale, result));
    else
        put_steps(evaluation, at, round_twice((int64_t)sum, unit * scale / result));
}
