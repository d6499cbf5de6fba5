/* The last steps of every op's reference. The op puts each result as an estimate, a value with a
 * bound on a right kernel's error. This file limits it to float's range, applies `then`, the fused
 * activation, and stores the element and its bound in the output's type. */
#include "reference/evaluation.h"

#include <string.h>

#include "base/integers.h"
#include "reference/encoding.h"

static double real_or(const weft_arguments *arguments, const char *name, double otherwise) {
    const weft_list *list = weft_arguments_list(arguments, name);
    return list->count ? (float)list->values[0] : otherwise;
}

/* `b` is the op's first parameter, such as a slope. A binary op replaces it by its second
 * element. */
weft_reals weft_reals_from(const weft_arguments *arguments) {
    return (weft_reals){.b = (float)arguments->lists[0].values[0],
                        .min = real_or(arguments, "min", -INFINITY),
                        .max = real_or(arguments, "max", INFINITY),
                        .offset = real_or(arguments, "offset", 0)};
}

/* The parameter saturated to the type. */
static int64_t integer_or(const weft_arguments *arguments, const char *name, double otherwise,
                          weft_type type) {
    const weft_list *list = weft_arguments_list(arguments, name);
    weft_any_element element;
    weft_element_store(type, &element, 0, list->count ? list->values[0] : otherwise);
    return weft_element_load_bits(type, &element, 0);
}

weft_integers weft_integers_from(const weft_arguments *arguments, weft_type type) {
    return (weft_integers){.min = integer_or(arguments, "min", -INFINITY, type),
                           .max = integer_or(arguments, "max", INFINITY, type),
                           .are_u64 = type == WEFT_U64};
}

int64_t weft_get_integer(const weft_evaluation *evaluation, int input, int64_t at) {
    return weft_element_load_integer(evaluation->call->inputs[input].type,
                                     evaluation->inputs[input], at);
}

weft_estimate weft_in_float_range(weft_estimate number) {
    double magnitude = fabs(number.value);
    if (!isfinite(magnitude))
        return weft_exactly(number.value);
    if (magnitude > FLT_MAX)
        return (weft_estimate){copysign(INFINITY, number.value),
                               magnitude - number.error > FLT_MAX ? 0 : INFINITY};
    if (magnitude < FLT_MIN && magnitude > 0)
        number.error += FLT_MIN;
    return number;
}

static weft_estimate apply_then(const weft_evaluation *evaluation, double value) {
    weft_reals operands = evaluation->then_reals;
    operands.a = value;
    return weft_in_float_range(evaluation->then->real(operands));
}

/* Whether the activation may go through a whole wave between the ends of x's interval. */
static bool may_oscillate(const weft_evaluation *evaluation, weft_estimate x) {
    const char *name = evaluation->then->name;
    return x.error > 1 && (strcmp(name, "sin") == 0 || strcmp(name, "cos") == 0);
}

weft_estimate weft_activate(const weft_evaluation *evaluation, weft_estimate x) {
    weft_estimate y = apply_then(evaluation, x.value);
    if (isinf(x.error) || may_oscillate(evaluation, x)) {
        y.error = INFINITY;
    } else if (x.error > 0) {
        double below = apply_then(evaluation, x.value - x.error).value;
        double above = apply_then(evaluation, x.value + x.error).value;
        y.error += fmax(weft_distance(below, y.value), weft_distance(above, y.value));
    }
    return y;
}

static void put_number(const weft_evaluation *evaluation, int64_t at, weft_estimate number) {
    float allowed = weft_encode(&evaluation->call->output, evaluation->expected.values, at, number);
    if (evaluation->expected.allowed)
        evaluation->expected.allowed[at] = allowed;
}

void weft_put_real(const weft_evaluation *evaluation, int64_t at, weft_estimate result) {
    result = weft_in_float_range(result);
    put_number(evaluation, at, evaluation->then ? weft_activate(evaluation, result) : result);
}

void weft_put_undetermined(const weft_evaluation *evaluation, int64_t at, double likely) {
    weft_estimate result = {weft_in_float_range(weft_exactly(likely)).value, INFINITY};
    put_number(evaluation, at, evaluation->then ? weft_activate(evaluation, result) : result);
}

/* For a result with its top bit set, which stands for a u64 from 2^63 on. */
static void put_large_u64(const weft_evaluation *evaluation, int64_t at, uint64_t result) {
    const weft_description *output = &evaluation->call->output;
    if (output->type == WEFT_U64)
        ((uint64_t *)evaluation->expected.values)[at] = result;
    else
        put_number(evaluation, at, weft_exactly((float)result));
}

void weft_put_integer(const weft_evaluation *evaluation, int64_t at, int64_t result) {
    const weft_call *call = evaluation->call;
    if (evaluation->then) {
        weft_integers operands = evaluation->then_integers;
        operands.a = result;
        result = weft_wrap(call->inputs[0].type, evaluation->then->integer(operands));
    }
    if (call->wraps)
        result = weft_wrap(call->output.type, result);
    /* The data comes after a condition. */
    const weft_description *data =
        &call->inputs[call->inputs[0].type == WEFT_BOOL && call->input_count > 1];
    if (result < 0 && (call->wraps ? &call->output : data)->type == WEFT_U64)
        put_large_u64(evaluation, at, (uint64_t)result);
    else if (weft_is_quantized(call->output.quantization))
        put_number(evaluation, at, weft_exactly((float)result));
    else
        weft_element_store_integer(call->output.type, evaluation->expected.values, at, result);
}

void weft_put_element_of(const weft_evaluation *evaluation, int64_t at,
                         const weft_description *input, const void *data, int64_t from) {
    int bytes = weft_type_of(input->type)->bytes;
    switch (evaluation->call->domain) {
    case WEFT_BITS:
        memcpy((char *)evaluation->expected.values + at * bytes, (const char *)data + from * bytes,
               (size_t)bytes);
        break;
    case WEFT_INTEGRAL:
        weft_put_integer(evaluation, at, weft_element_load_bits(input->type, data, from));
        break;
    case WEFT_FLOATING:
        weft_put_real(evaluation, at, weft_exactly(weft_decode(input, data, from)));
        break;
    }
}

void weft_put_element(const weft_evaluation *evaluation, int64_t at, const void *data,
                      int64_t from) {
    weft_put_element_of(evaluation, at, &evaluation->call->inputs[0], data, from);
}
