/* The references of the elementwise ops. A real_ function gives an op's value in double, with its
 * bound: the largest error that a right kernel can make. An integer_ function is exact. In both,
 * `x.a` is the first input's element, and `x.b` is the second's, or a unary op's first parameter.
 *
 * A formula's bound, in ulps, is OpenCL 1.2's limit for each built-in function that it uses, half
 * an ulp for each other step, and a little to spare. */
#include "base/type.h"
#include "reference/dense.h"
#include "reference/encoding.h"
#include "reference/evaluation.h"

/* The bound scales with the operands, since a kernel may fuse an operand's decoding into the
 * addition, and then does not round that operand by itself. */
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

static double on_a_step(weft_reals x, double steps) {
    return fmin(fmax(isnan(steps) ? 0 : nearbyint(steps) + 0.0, x.min), x.max) * x.b;
}

/* The division's 3 ulps may carry the quotient across a tie. */
static weft_estimate real_fake_quantize(weft_reals x) {
    double steps = (float)(x.a / x.b);
    double error = isfinite(steps) ? weft_within_ulps(steps, 3).error : 0;
    weft_estimate y = weft_within_ulps(on_a_step(x, steps), 1);
    y.error += weft_distance(on_a_step(x, steps - error), on_a_step(x, steps + error));
    return y;
}

static weft_estimate real_neg(weft_reals x) {
    return weft_exactly(-x.a);
}

static weft_estimate real_abs(weft_reals x) {
    return weft_exactly(fabs(x.a));
}

/* The bound has FLT_MIN more, since a kernel gives 0 once exp(-x) overflows a float. */
static weft_estimate real_sigmoid(weft_reals x) {
    weft_estimate y = weft_within_ulps(1 / (1 + exp(-x.a)), 8);
    y.error += FLT_MIN;
    return y;
}

/* The sum x * slope + offset cancels at the foot of the ramp, so the bound scales with its terms.
 * Well beyond the ramp's ends the result is exact. */
static weft_estimate real_hardsigmoid(weft_reals x) {
    double line = x.a * x.b + x.offset, magnitudes = fabs(x.a * x.b) + fabs(x.offset);
    return weft_within_ulps_of(smaller(larger(line, 0), 1), 4,
                               line > -0.25 && line < 1.25 ? fmax(magnitudes, 1) : 0);
}

/* x * gate, for the activations that multiply x by a function of x. */
static weft_estimate gated(double x, weft_estimate gate) {
    weft_estimate y = weft_within_ulps(x * gate.value, 1);
    y.error += fabs(x) * gate.error;
    return y;
}

static weft_estimate real_silu(weft_reals x) {
    return gated(x.a, real_sigmoid(x));
}

static weft_estimate real_hardswish(weft_reals x) {
    return gated(x.a, real_hardsigmoid((weft_reals){x.a, 1.0 / 6, .offset = 0.5}));
}

/* The gate is (1 + erf(x / sqrt 2)) / 2. Below 0 that sum cancels, so the gate's bound is absolute,
 * down to where erf is certainly -1 in float. */
static weft_estimate real_gelu(weft_reals x) {
    return gated(x.a, weft_within_ulps_of(erfc(-x.a * M_SQRT1_2) / 2, 20, x.a > -16 ? 1 : 0));
}

/* The gate is a sigmoid. Below 0, the rounding of its argument becomes a relative error that grows
 * with the argument's magnitude, until the gate is 0 in float, at an argument of -104. */
static weft_estimate real_gelu_tanh(weft_reals x) {
    double exponent = sqrt(8 / M_PI) * x.a * (1 + 0.044715 * x.a * x.a);
    weft_estimate gate = real_sigmoid((weft_reals){exponent});
    gate.error += weft_within_ulps(gate.value, exponent < 0 ? 4 * fmin(-exponent, 104) : 2).error;
    return gated(x.a, gate);
}

static weft_estimate real_softplus(weft_reals x) {
    return weft_within_ulps(larger(x.a, 0) + log1p(exp(-fabs(x.a))), 6);
}

/* An op that is one function of C and of OpenCL, with its bound in ulps. */
#define BUILT_IN(name, ulps)                                                                       \
    static weft_estimate real_##name(weft_reals x) {                                               \
        return weft_within_ulps(name(x.a), ulps);                                                  \
    }

// clang-format off
BUILT_IN(exp, 3) BUILT_IN(expm1, 3) BUILT_IN(log, 3) BUILT_IN(log1p, 2) BUILT_IN(sqrt, 3)
BUILT_IN(sin, 4) BUILT_IN(cos, 4) BUILT_IN(atan, 5) BUILT_IN(tanh, 5) BUILT_IN(erf, 16)
BUILT_IN(sinh, 4) BUILT_IN(cosh, 4) BUILT_IN(asinh, 4) BUILT_IN(acosh, 4) BUILT_IN(atanh, 5)
BUILT_IN(floor, 0) BUILT_IN(ceil, 0) BUILT_IN(nearbyint, 0)

static weft_estimate real_fmod(weft_reals x) {
    return weft_exactly(fmod(x.a, x.b));
}
// clang-format on

static weft_estimate real_remainder(weft_reals x) {
    double rest = fmod(x.a, x.b);
    return weft_within_ulps(rest != 0 && (rest < 0) != (x.b < 0) ? rest + x.b : rest, 1);
}

static bool is_below(weft_integers x, int64_t a, int64_t b) {
    return x.are_u64 ? (uint64_t)a < (uint64_t)b : a < b;
}

static int64_t integer_fmod(weft_integers x) {
    if (x.are_u64 && x.b != 0)
        return (int64_t)((uint64_t)x.a % (uint64_t)x.b);
    /* A divisor of -1 is set apart, here and in integer_div(), since INT64_MIN / -1 overflows. */
    return x.b == 0 || x.b == -1 ? 0 : x.a % x.b;
}

static int64_t integer_remainder(weft_integers x) {
    int64_t rest = integer_fmod(x);
    return !x.are_u64 && rest != 0 && (rest < 0) != (x.b < 0) ? rest + x.b : rest;
}

static int64_t integer_itself(weft_integers x) {
    return x.a;
}

/* A formula that is exact, and the same for both kinds of number. */
#define EXACT(name, formula)                                                                       \
    static weft_estimate real_##name(weft_reals x) {                                               \
        return weft_exactly(formula);                                                              \
    }                                                                                              \
    static int64_t integer_##name(weft_integers x) {                                               \
        return formula;                                                                            \
    }

EXACT(equal, x.a == x.b)
EXACT(not_equal, x.a != x.b)
EXACT(logical_and, x.a != 0 && x.b != 0)
EXACT(logical_or, x.a != 0 || x.b != 0)
EXACT(logical_not, x.a == 0)

// clang-format off
static weft_estimate real_sign(weft_reals x) { return weft_exactly((x.a > 0) - (x.a < 0)); }
static weft_estimate real_less(weft_reals x) { return weft_exactly(x.a < x.b); }
static weft_estimate real_less_equal(weft_reals x) { return weft_exactly(x.a <= x.b); }

static int64_t integer_sign(weft_integers x) { return is_below(x, x.a, 0) ? -1 : x.a != 0; }
static int64_t integer_less(weft_integers x) { return is_below(x, x.a, x.b); }
static int64_t integer_less_equal(weft_integers x) { return !is_below(x, x.b, x.a); }
// clang-format on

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
    if (x.are_u64 && x.b != 0)
        return (int64_t)((uint64_t)x.a / (uint64_t)x.b);
    return x.b == 0 ? 0 : x.b == -1 ? integer_neg(x) : x.a / x.b;
}

static int64_t integer_pow(weft_integers x) {
    if (is_below(x, x.b, 0) && x.a != 1 && x.a != -1)
        return 0;
    /* A negative exponent gets here only with a base of 1 or -1. Only its parity matters then, and
     * its bits as an unsigned number keep that. */
    uint64_t power = 1, square = (uint64_t)x.a;
    for (uint64_t bits = (uint64_t)x.b; bits; bits /= 2, square *= square)
        power *= bits % 2 ? square : 1;
    return (int64_t)power;
}

static int64_t integer_maximum(weft_integers x) {
    return is_below(x, x.a, x.b) ? x.b : x.a;
}

static int64_t integer_minimum(weft_integers x) {
    return is_below(x, x.a, x.b) ? x.a : x.b;
}

static int64_t integer_prelu(weft_integers x) {
    return is_below(x, x.a, 0) ? integer_mul(x) : x.a;
}

static int64_t integer_relu(weft_integers x) {
    return is_below(x, x.a, 0) ? 0 : x.a;
}

static int64_t integer_clip(weft_integers x) {
    int64_t raised = is_below(x, x.a, x.min) ? x.min : x.a;
    return is_below(x, raised, x.max) ? raised : x.max;
}

static int64_t integer_abs(weft_integers x) {
    return is_below(x, x.a, 0) ? integer_neg(x) : x.a;
}

// clang-format off
static int64_t integer_and(weft_integers x) { return x.a & x.b; }
static int64_t integer_or(weft_integers x) { return x.a | x.b; }
static int64_t integer_xor(weft_integers x) { return x.a ^ x.b; }
static int64_t integer_not(weft_integers x) { return ~x.a; }
// clang-format on

static int64_t integer_left_shift(weft_integers x) {
    return x.b < 0 || x.b > 63 ? 0 : (int64_t)((uint64_t)x.a << x.b);
}

static int64_t integer_right_shift(weft_integers x) {
    if (x.b < 0 || x.b > 63)
        return is_below(x, x.a, 0) ? -1 : 0;
    return x.are_u64 ? (int64_t)((uint64_t)x.a >> x.b) : x.a >> x.b;
}

static double flushed(double operand) {
    return fabs(operand) < FLT_MIN ? copysign(0, operand) : operand;
}

/* Applies a formula, with a bound that allows for a device that reads a denormal operand as
 * zero. */
static weft_estimate apply(const weft_reference *op, weft_reals x) {
    weft_estimate y = op->real(x);
    weft_reals as_read = {flushed(x.a), flushed(x.b), x.min, x.max, x.offset};
    if (fabs(as_read.a) < fabs(x.a) || fabs(as_read.b) < fabs(x.b))
        y.error += weft_distance(op->real(as_read).value, y.value);
    return y;
}

/* The flat position of the input's element for the output's `index`. As in NumPy, their last axes
 * line up. */
static int64_t broadcast_place(const weft_call *call, int input, const int64_t *index) {
    const weft_shape *shape = &call->inputs[input].shape;
    return weft_dense_place(shape, index + (call->output.shape.rank - shape->rank));
}

/* The same for the second input. As in PyTorch, a vector of prelu's weights lies along the
 * channels. */
static int64_t second_place(const weft_evaluation *evaluation, const int64_t *index) {
    const weft_call *call = evaluation->call;
    const weft_shape *shape = &call->inputs[1].shape;
    if (evaluation->op->integer == integer_prelu && shape->rank == 1 && call->output.shape.rank > 1)
        return weft_dense_place(shape, index + 1);
    return broadcast_place(call, 1, index);
}

static void run_on_reals(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    weft_reals x = weft_reals_from(&call->arguments);
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        x.a = evaluation->numbers[0][broadcast_place(call, 0, index)];
        if (call->input_count > 1)
            x.b = evaluation->numbers[1][second_place(evaluation, index)];
        weft_put_real(evaluation, at++, apply(evaluation->op, x));
    } while (weft_shape_next(&call->output.shape, index));
}

static void run_on_integers(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    weft_type type = call->inputs[0].type;
    weft_integers x = weft_integers_from(&call->arguments, type);
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        x.a = weft_element_load_bits(type, evaluation->inputs[0], broadcast_place(call, 0, index));
        if (call->input_count > 1)
            x.b = weft_element_load_bits(type, evaluation->inputs[1],
                                         second_place(evaluation, index));
        weft_put_integer(evaluation, at++, weft_wrap(type, evaluation->op->integer(x)));
    } while (weft_shape_next(&call->output.shape, index));
}

static void elementwise(const weft_evaluation *evaluation) {
    if (evaluation->call->domain == WEFT_INTEGRAL)
        run_on_integers(evaluation);
    else
        run_on_reals(evaluation);
}

static void where(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do {
        int chosen = weft_get_integer(evaluation, 0, broadcast_place(call, 0, index)) ? 1 : 2;
        weft_put_element_of(evaluation, at++, &call->inputs[chosen], evaluation->inputs[chosen],
                            broadcast_place(call, chosen, index));
    } while (weft_shape_next(&call->output.shape, index));
}

static void expand(const weft_evaluation *evaluation) {
    int64_t index[WEFT_MAX_RANK] = {0}, at = 0;
    do
        weft_put_element(evaluation, at++, evaluation->inputs[0],
                         broadcast_place(evaluation->call, 0, index));
    while (weft_shape_next(&evaluation->call->output.shape, index));
}

const weft_reference weft_elementwise_references[] = {
    {"add", elementwise, .real = real_add, .integer = integer_add},
    {"sub", elementwise, .real = real_sub, .integer = integer_sub},
    {"mul", elementwise, .real = real_mul, .integer = integer_mul},
    {"div", elementwise, .real = real_div, .integer = integer_div},
    {"dequantize_by", elementwise, .real = real_mul},
    {"fake_quantize", elementwise, .real = real_fake_quantize},
    {"quantize_by", elementwise, .real = real_div},
    {"pow", elementwise, .real = real_pow, .integer = integer_pow},
    {"maximum", elementwise, .real = real_maximum, .integer = integer_maximum},
    {"minimum", elementwise, .real = real_minimum, .integer = integer_minimum},
    {"prelu", elementwise, .real = real_prelu, .integer = integer_prelu},
    {"relu", elementwise, .real = real_relu, .integer = integer_relu},
    {"clip", elementwise, .real = real_clip, .integer = integer_clip},
    {"neg", elementwise, .real = real_neg, .integer = integer_neg},
    {"abs", elementwise, .real = real_abs, .integer = integer_abs},
    {"remainder", elementwise, .real = real_remainder, .integer = integer_remainder},
    {"fmod", elementwise, .real = real_fmod, .integer = integer_fmod},
    {"sign", elementwise, .real = real_sign, .integer = integer_sign},
    {"equal", elementwise, .real = real_equal, .integer = integer_equal},
    {"not_equal", elementwise, .real = real_not_equal, .integer = integer_not_equal},
    {"less", elementwise, .real = real_less, .integer = integer_less},
    {"less_equal", elementwise, .real = real_less_equal, .integer = integer_less_equal},
    {"logical_and", elementwise, .real = real_logical_and, .integer = integer_logical_and},
    {"logical_or", elementwise, .real = real_logical_or, .integer = integer_logical_or},
    {"logical_not", elementwise, .real = real_logical_not, .integer = integer_logical_not},
    {"bitwise_and", elementwise, .integer = integer_and},
    {"bitwise_or", elementwise, .integer = integer_or},
    {"bitwise_xor", elementwise, .integer = integer_xor},
    {"bitwise_not", elementwise, .integer = integer_not},
    {"bitwise_left_shift", elementwise, .integer = integer_left_shift},
    {"bitwise_right_shift", elementwise, .integer = integer_right_shift},
    {"floor", elementwise, .real = real_floor, .integer = integer_itself},
    {"ceil", elementwise, .real = real_ceil, .integer = integer_itself},
    {"round", elementwise, .real = real_nearbyint, .integer = integer_itself},
    {"leaky_relu", elementwise, .real = real_prelu},
    {"elu", elementwise, .real = real_elu},
    {"exp", elementwise, .real = real_exp},
    {"log", elementwise, .real = real_log},
    {"sqrt", elementwise, .real = real_sqrt},
    {"tanh", elementwise, .real = real_tanh},
    {"erf", elementwise, .real = real_erf},
    {"sigmoid", elementwise, .real = real_sigmoid},
    {"hardsigmoid", elementwise, .real = real_hardsigmoid},
    {"silu", elementwise, .real = real_silu},
    {"hardswish", elementwise, .real = real_hardswish},
    {"gelu", elementwise, .real = real_gelu},
    {"gelu_tanh", elementwise, .real = real_gelu_tanh},
    {"softplus", elementwise, .real = real_softplus},
    {"expm1", elementwise, .real = real_expm1},
    {"log1p", elementwise, .real = real_log1p},
    {"sin", elementwise, .real = real_sin},
    {"cos", elementwise, .real = real_cos},
    {"sinh", elementwise, .real = real_sinh},
    {"cosh", elementwise, .real = real_cosh},
    {"asinh", elementwise, .real = real_asinh},
    {"acosh", elementwise, .real = real_acosh},
    {"atanh", elementwise, .real = real_atanh},
    {"atan", elementwise, .real = real_atan},
    {"where", where},
    {"expand", expand, .only_moves = true},
    {NULL},
};
