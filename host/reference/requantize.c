/* The last step of a quantized product, as TensorFlow Lite's reference kernels take it. */
#include <string.h>

#include "base/integers.h"
#include "base/product_inputs.h"
#include "reference/dot.h"
#include "reference/encoding.h"

/* What a sum of 1 stands for. A channel's scale that is not a positive normal number counts as 0.
 */
static double unit_of(const weft_evaluation *evaluation, int64_t channel) {
    const weft_call *call = evaluation->call;
    float scale = call->input_count > SCALES ? evaluation->numbers[SCALES][channel] : 1;
    return (double)call->inputs[X].quantization.scale * call->inputs[WEIGHTS].quantization.scale *
           (isnormal(scale) && scale > 0 ? scale : 0);
}

/* The multiplier is a fraction of 31 bits times a power of two, and each has its own rounding. */
static double rescale(int32_t sum, double multiplier) {
    const int saturating = 20;
    int exponent;
    double fraction = round(ldexp(frexp(multiplier, &exponent), 31));
    if (fraction == 0x1p31) {
        fraction /= 2;
        exponent++;
    }
    if (exponent < -31)
        return 0;
    int64_t shifted =
        exponent > 0 ? weft_clamp(sum, -1024, 1024) * (INT64_C(1) << weft_min(exponent, saturating))
                     : sum;
    int64_t half_up = (shifted * (int64_t)fraction + (1 << 30)) >> 31;
    return round(ldexp((double)half_up, (int)weft_min(exponent, 0)));
}

static bool is_then(const weft_evaluation *evaluation, const char *op) {
    return evaluation->then && strcmp(evaluation->then->name, op) == 0;
}

static void put_steps(const weft_evaluation *evaluation, int64_t at, double steps) {
    const weft_description *output = &evaluation->call->output;
    float scale = output->quantization.scale;
    float lowest = is_then(evaluation, "relu") ? 0 : (float)evaluation->then_reals.min;
    steps = fmin(fmax(steps, roundf(lowest / scale)),
                 roundf((float)evaluation->then_reals.max / scale));
    weft_element_store(output->type, evaluation->expected.values, at,
                       steps + output->quantization.zero_point);
}

void weft_put_whole_sum(const weft_evaluation *evaluation, int64_t at, int64_t channel,
                        double sum) {
    const weft_description *output = &evaluation->call->output;
    int32_t wrapped = (int32_t)weft_wrap(WEFT_I32, (int64_t)sum);
    double unit = unit_of(evaluation, channel);
    if (weft_is_quantized(output->quantization) &&
        (!evaluation->then || is_then(evaluation, "relu") || is_then(evaluation, "clip")))
        put_steps(evaluation, at, rescale(wrapped, unit / output->quantization.scale));
    else
        weft_put_real(evaluation, at, weft_within_ulps(wrapped * unit, 4));
}
