/* The elementwise ops. A formula's ulps are OpenCL 1.2's limits for its built-ins, half an ulp for
 * each other step, and a little to spare. */
#include "base/integers.h"
#include "reference/dense.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"

/* An operand's decoding may be fused into the addition, and then is not rounded by itself. */
static weft_estimate real_add(weft_reals x) {
    return weft_within_ulps_of(x.a + x.b, 1, fabs(x.a) + fabs(x.b));
}

static weft_estimate real_sub(weft_reals x) {
    return weft_within_ulps_of(x.a - x.b, 1, fabs(x.a) + fabs(x.b));
}

static weft_estimate real_mul(weft_reals x) {
    return weft_within_ulps(x.a * x.b, 1);
}

static weft_estimate real_div(weft_reals x) {
    return weft_within_ulps(x.a / x.b, 3);
}

static weft_estimate real_pow(weft_reals x) {
    return weft_within_ulps(pow(x.a, x.b), 16);
}

/* Unlike fmax() and fmin(), these two give NaN if either operand is. */
static double larger(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static double smaller(double a, double b) {
    return a < b || isnan(a) ? a : b;
}

static weft_estimate real_maximum(weft_reals x) {
    return weft_exactly(larger(x.a, x.b));
}

static weft_estimate real_minimum(weft_reals x) {
    return weft_exactly(smaller(x.a, x.b));
}

static weft_estimate real_prelu(weft_reals x) {
    return x.a > 0 ? weft_exactly(x.a) : real_mul(x);
}

static weft_estimate real_elu(weft_reals x) {
    return x.a > 0 ? weft_exactly(x.a) : weft_within_ulps(x.b * expm1(x.a), 4);
}

static weft_estimate real_relu(weft_reals x) {
    return weft_exactly(larger(x.a, 0));
}

static weft_estimate real_clip(weft_reals x) {
    return weft_exactly(smaller(larger(x.a, x.min), x.max));
}

static weft_estimate real_neg(weft_reals x) {
    return weft_exactly(-x.a);
}

static weft_estimate real_abs(weft_reals x) {
    return weft_exactly(fabs(x.a));
}

static weft_estimate real_exp(weft_reals x) {
    return weft_within_ulps(exp(x.a), 3);
}

static weft_estimate real_log(weft_reals x) {
    return weft_within_ulps(log(x.a), 3);
}

static weft_estimate real_sqrt(weft_reals x) {
    return weft_within_ulps(sqrt(x.a), 3);
}

static weft_estimate real_tanh(weft_reals x) {
    return weft_within_ulps(tanh(x.a), 5);
}

static weft_estimate real_erf(weft_reals x) {
    return weft_within_ulps(erf(x.a), 16);
}

/* In float, the far tail is 0 from where exp(-x) overflows. */
static weft_estimate real_sigmoid(weft_reals x) {
    weft_estimate y = weft_within_ulps(1 / (1 + exp(-x.a)), 8);
    y.error += FLT_MIN;
    return y;
}

/* x + 3 cancels at the foot of the ramp; well below it the result is exactly 0. */
static weft_estimate real_hardsigmoid(weft_reals x) {
    return weft_within_ulps_of(smaller(larger(x.a + 3, 0), 6) / 6, 4, x.a > -4 ? 1 : 0);
}

static weft_estimate gated(double x, weft_estimate gate) {
    weft_estimate y = weft_within_ulps(x * gate.value, 1);
    y.error += fabs(x) * gate.error;
    return y;
}

static weft_estimate real_silu(weft_reals x) {
    return gated(x.a, real_sigmoid(x));
}

static weft_estimate real_hardswish(weft_reals x) {
    return gated(x.a, real_hardsigmoid(x));
}

/* The gate is (1 + erf(x / sqrt 2)) / 2, which cancels below 0 until erf is -1 in float. */
static weft_estimate real_gelu(weft_reals x) {
    return gated(x.a, weft_within_ulps_of(erfc(-x.a * M_SQRT1_2) / 2, 20, x.a > -16 ? 1 : 0));
}

static int64_t integer_add(weft_integers x) {
    return (int64_t)((uint64_t)x.a + (uint64_t)x.b);
}

static int64_t integer_sub(weft_integers x) {
    return (int64_t)((uint64_t)x.a - (uint64_t)x.b);
}

static int64_t integer_mul(weft_integers x) {
    return (int64_t)((uint64_t)x.a * (uint64_t)x.b);
}

static int64_t integer_neg(weft_integers x) {
    return (int64_t)(0 - (uint64_t)x.a);
}

static int64_t integer_div(weft_integers x) {
    return x.b == 0 ? 0 : x.b == -1 ? integer_neg(x) : x.a / x.b;
}

static int64_t integer_pow(weft_integers x) {
    if (x.b < 0 && x.a != 1 && x.a != -1)
        return 0;
    /* A negative exponent's bits have the right parity, which is all that 1 and -1 ask of it. */
    uint64_t power = 1, square = (uint64_t)x.a;
    for (uint64_t bits = (uint64_t)x.b; bits; bits /= 2, square *= square)
        power *= bits % 2 ? square : 1;
    return (int64_t)power;
}

static int64_t integer_maximum(weft_integers x) {
    return weft_max(x.a, x.b);
}

static int64_t integer_minimum(weft_integers x) {
    return weft_min(x.a, x.b);
}

static int64_t integer_prelu(weft_integers x) {
    return x.a > 0 ? x.a : integer_mul(x);
}

static int64_t integer_relu(weft_integers x) {
    return weft_max(x.a, 0);
}

static int64_t integer_clip(weft_integers x) {
    return weft_clamp(x.a, x.min, x.max);
}

static int64_t integer_abs(weft_integers x) {
    return x.a < 0 ? integer_neg(x) : x.a;
}

static double flushed(double operand) {
    return fabs(operand) < FLT_MIN ? copysign(0, operand) : operand;
}

/* A device may read a denormal operand as zero. */
static weft_estimate apply(const weft_reference *op, weft_reals x) {
    weft_estimate y = op->real(x);
    weft_reals seen = {flushed(x.a), flushed(x.b), x.min, x.max};
    if (fabs(seen.a) < fabs(x.a) || fabs(seen.b) < fabs(x.b))
        y.error += weft_distance(op->real(seen).value, y.value);
    return y;
}

/* The input's element for the output's `index`. As in NumPy, their last axes line up. */
static int64_t broadcast_place(const weft_call *call, int input, const int64_t *index) {
    const weft_shape *shape = &call->inputs[input].shape;
    return weft_dense_place(shape, index + (call->output.shape.rank - shape->rank));
}

static void map_reals(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    weft_reals x = weft_reals_from(&call->arguments);
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        x.a = evaluation->numbers[0][broadcast_place(call, 0, index)];
        if (call->input_count > 1)
            x.b = evaluation->numbers[1][broadcast_place(call, 1, index)];
        weft_put_real(evaluation, at++, apply(evaluation->op, x));
    } while (weft_shape_next(&call->output.shape, index));
}

static void map_integers(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    weft_type type = call->inputs[0].type;
    weft_integers x = weft_integers_from(&call->arguments, type);
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        x.a = weft_get_integer(evaluation, 0, broadcast_place(call, 0, index));
        if (call->input_count > 1)
            x.b = weft_get_integer(evaluation, 1, broadcast_place(call, 1, index));
        weft_put_integer(evaluation, at++, weft_wrap(type, evaluation->op->integer(x)));
    } while (weft_shape_next(&call->output.shape, index));
}

static void map(const weft_evaluation *evaluation) {
    if (evaluation->call->domain == WEFT_INTEGRAL)
        map_integers(evaluation);
    else
        map_reals(evaluation);
}

const weft_reference weft_map_references[] = {
    {"add", map, .real = real_add, .integer = integer_add},
    {"sub", map, .real = real_sub, .integer = integer_sub},
    {"mul", map, .real = real_mul, .integer = integer_mul},
    {"div", map, .real = real_div, .integer = integer_div},
    {"pow", map, .real = real_pow, .integer = integer_pow},
    {"maximum", map, .real = real_maximum, .integer = integer_maximum},
    {"minimum", map, .real = real_minimum, .integer = integer_minimum},
    {"prelu", map, .real = real_prelu, .integer = integer_prelu},
    {"relu", map, .real = real_relu, .integer = integer_relu},
    {"clip", map, .real = real_clip, .integer = integer_clip},
    {"neg", map, .real = real_neg, .integer = integer_neg},
    {"abs", map, .real = real_abs, .integer = integer_abs},
    {"leaky_relu", map, .real = real_prelu},
    {"elu", map, .real = real_elu},
    {"exp", map, .real = real_exp},
    {"log", map, .real = real_log},
    {"sqrt", map, .real = real_sqrt},
    {"tanh", map, .real = real_tanh},
    {"erf", map, .real = real_erf},
    {"sigmoid", map, .real = real_sigmoid},
    {"hardsigmoid", map, .real = real_hardsigmoid},
    {"silu", map, .real = real_silu},
    {"hardswish", map, .real = real_hardswish},
    {"gelu", map, .real = real_gelu},
    {NULL},
};
