/* Prepares the constants with which a quantized GEMM requantizes, that is, turns each integer sum
 * into an element of the output. A step is one unit of a quantized tensor's scale.
 *
 *   result = clamp(round(sum * multiplier)) + the output's zero point
 *   multiplier = x's scale * the weights' scale * the channel's scale / the output's scale */
#include "ops/core/requantizing.h"

#include <math.h>

#include "base/integers.h"
#include "base/product_inputs.h"
#include "base/type.h"
#include "cl_kernels/gemm/args.h"

const char *const weft_requantizations[] = {
    [WEFT_ROUNDS_TWICE] = "twice", [WEFT_ROUNDS_ONCE] = "once", NULL};

/* The farthest that an element of a quantized tensor can lie from its zero point. */
static int64_t most_steps(const weft_description *tensor) {
    const weft_type_info *type = weft_type_of(tensor->type);
    int32_t zero = tensor->quantization.zero_point;
    return weft_max(type->highest - zero, zero - type->lowest);
}

/* An upper bound on the number of terms in one output's sum. */
static int64_t terms_per_sum(const weft_call *call) {
    if (!call->op->channels_first)
        return weft_shape_size_from_end(&call->inputs[X].shape, 1);
    int64_t channels =
        weft_shape_size_from_end(&call->output.shape, weft_op_channels_from_end(call->op));
    return weft_shape_count(&call->inputs[WEIGHTS].shape) / weft_max(channels, 1);
}

bool weft_has_wide_sums(const weft_call *call) {
    if (!call->sums_integers)
        return false;
    int64_t x_steps = call->is_dynamic ? UINT8_MAX : most_steps(&call->inputs[X]);
    return terms_per_sum(call) * x_steps * most_steps(&call->inputs[WEIGHTS]) > LARGEST_NARROW_SUM;
}

static bool is_then(const weft_call *call, const char *op) {
    return call->then && strcmp(call->then->name, op) == 0;
}

/* Stores dividend / divisor as a 64-bit fraction and a power of two. A double has only 53 bits, so
 * the remainder of the division supplies the last ones. */
static void set_ratio(double dividend, double divisor, requantizing_args *args) {
    double quotient = dividend / divisor, rest = fma(-quotient, divisor, dividend) / divisor;
    uint64_t fraction = (uint64_t)ldexp(frexp(quotient, &args->exponent), 64);
    fraction += (uint64_t)llround(ldexp(rest, 64 - args->exponent));
    args->ratio[0] = (uint32_t)(fraction >> 32);
    args->ratio[1] = (uint32_t)fraction;
}

/* A real limit of the clamp as a number of steps from its zero point, clamped to the result's
 * type. */
static int limit_in_steps(const weft_call *call, double number) {
    const weft_description *output = weft_call_rounded_as(call);
    const weft_type_info *type = weft_type_of(output->type);
    double zero = output->quantization.zero_point;
    float exact = (float)number / output->quantization.scale;
    double steps = weft_call_rounds_once(call) ? nearbyintf(exact) : roundf(exact);
    return (int)fmin(fmax(steps, (double)type->lowest - zero), (double)type->highest - zero);
}

/* A `then` of relu or clip becomes a clamp of the integer result. */
static void set_clamp(const weft_call *call, requantizing_args *args) {
    double lowest = is_then(call, "relu") ? 0 : -INFINITY, highest = INFINITY;
    if (is_then(call, "clip")) {
        lowest = weft_arguments_list(&call->then_arguments, "min")->values[0];
        highest = weft_arguments_list(&call->then_arguments, "max")->values[0];
    }
    args->lowest = limit_in_steps(call, lowest);
    args->highest = limit_in_steps(call, highest);
}

/* The kernels' ROUNDINGS: 2 for TensorFlow Lite's rule, and 1 for ONNX's. It is 0, which finishes
 * the sum as a float, if the result is not quantized bytes or has a `then` that is no clamp. */
static int count_roundings(const weft_call *call) {
    if (!weft_is_quantized(weft_call_rounded_as(call)->quantization) ||
        weft_type_of(call->output.type)->bytes > 1 ||
        (call->then && !is_then(call, "relu") && !is_then(call, "clip")))
        return 0;
    return weft_call_rounds_once(call) ? 1 : 2;
}

/* `unit` is the real value of a sum of 1. The kernel gets the part of the multiplier that all
 * channels share in a form that depends on ROUNDINGS:
 *   0  args->unit is `unit`, and there is no ratio
 *   1  args->unit is the mantissa of `unit`, and the ratio is its power of two / the output's scale
 *   2  the ratio is `unit` / the output's scale */
static void set_multiplier(const weft_call *call, numbers_args *numbers, weft_text *options) {
    double unit = (double)numbers->scale[OPERAND_X] * numbers->scale[OPERAND_WEIGHTS];
    int roundings = count_roundings(call), exponent;
    weft_text_add(options, " -DROUNDINGS=%d", roundings);
    requantizing_args args = {.unit = (float)(roundings == 1 ? frexp(unit, &exponent) : unit)};
    if (roundings > 0) {
        set_ratio(roundings == 1 ? ldexp(1, exponent) : unit,
                  weft_call_rounded_as(call)->quantization.scale, &args);
        set_clamp(call, &args);
    }
    _Static_assert(sizeof args <= sizeof numbers->epilogue, "they take the epilogue's place");
    memcpy(numbers->epilogue, &args, sizeof args);
}

/* For cl_kernels/gemm/quantized/fifth_input.cl. A table's first entry is for the type's lowest
 * value, so the zero point that a kernel adds is counted from there. */
static void place_fifth_input(const weft_problem *problem, numbers_args *numbers) {
    const weft_view *view = &problem->views[OPERAND_FIFTH];
    const weft_description *fifth = weft_problem_operand(problem, OPERAND_FIFTH);
    numbers->parameters[0] = (int)view->offset;
    numbers->parameters[1] = (int)view->stride[0];
    if (weft_call_has_table(problem->call))
        numbers->zero_point[OPERAND_OUTPUT] =
            (float)(fifth->quantization.zero_point - weft_type_of(fifth->type)->lowest);
}

void weft_requantizing_args(const weft_problem *problem, numbers_args *numbers,
                            weft_text *options) {
    const weft_call *call = problem->call;
    weft_text_add(options, " -DREQUANTIZES=1%s%s", call->is_dynamic ? " -DIS_DYNAMIC=1" : "",
                  weft_has_wide_sums(call) ? " -DHAS_WIDE_SUMS=1" : "");
    if (call->is_dynamic)
        numbers->scale[OPERAND_EXTRA] = numbers->scale[OPERAND_WEIGHTS];
    else
        set_multiplier(call, numbers, options);
    numbers->scale[OPERAND_X] = numbers->scale[OPERAND_WEIGHTS] = 1;
    if (weft_problem_operands(problem) > OPERAND_FIFTH)
        place_fifth_input(problem, numbers);
}
