#include "ops/requantizing.h"

#include <math.h>

#include "base/type.h"
#include "cl_kernels/product_plans.h"

static bool is_then(const weft_call *call, const char *op) {
    return call->then && strcmp(call->then->name, op) == 0;
}

/* What a double's quotient leaves over gives the ratio's last bits. */
static void set_ratio(double dividend, double divisor, requantizing_plan *plan) {
    double quotient = dividend / divisor, rest = fma(-quotient, divisor, dividend) / divisor;
    uint64_t digits = (uint64_t)ldexp(frexp(quotient, &plan->exponent), 64);
    digits += (uint64_t)llround(ldexp(rest, 64 - plan->exponent));
    plan->ratio[0] = (uint32_t)(digits >> 32);
    plan->ratio[1] = (uint32_t)digits;
}

/* In steps from the zero point, and within the type. */
static int bound_at(const weft_description *output, double number) {
    const weft_type_facts *type = weft_type_of(output->type);
    double zero = output->quantization.zero_point;
    double steps = roundf((float)number / output->quantization.scale);
    return (int)fmin(fmax(steps, (double)type->lowest - zero), (double)type->highest - zero);
}

static void set_bounds(const weft_call *call, requantizing_plan *plan) {
    double lowest = is_then(call, "relu") ? 0 : -INFINITY, highest = INFINITY;
    if (is_then(call, "clip")) {
        lowest = weft_arguments_list(&call->then_arguments, "min")->values[0];
        highest = weft_arguments_list(&call->then_arguments, "max")->values[0];
    }
    plan->lowest = bound_at(&call->output, lowest);
    plan->highest = bound_at(&call->output, highest);
}

void weft_requantizing_plan(const weft_call *call, numbers_plan *numbers, weft_text *options) {
    double unit = (double)numbers->scale[OPERAND_X] * numbers->scale[OPERAND_WEIGHTS];
    bool is_fixed_point = weft_is_quantized(call->output.quantization) &&
                          (!call->then || is_then(call, "relu") || is_then(call, "clip"));
    weft_text_add(options, " -DREQUANTIZES=1 -DIN_FIXED_POINT=%d", is_fixed_point);
    numbers->scale[OPERAND_X] = numbers->scale[OPERAND_WEIGHTS] = 1;
    numbers->last.requantizing.unit = (float)unit;
    if (!is_fixed_point)
        return;
    set_ratio(unit, call->output.quantization.scale, &numbers->last.requantizing);
    set_bounds(call, &numbers->last.requantizing);
}
