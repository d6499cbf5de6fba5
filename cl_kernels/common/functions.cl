/* The elementwise ops, for scalars and vectors alike. `x` holds the inputs. Comparisons are written
 * so that a NaN passes through them. */
#include "cl_kernels/common/faults.cl"
#include "cl_kernels/common/memory.cl"

#define OP(name) INLINE number op_##name(const number *x, const number_arg *parameter)
#define TRUTH(holds) ((holds) ? (number)1 : (number)0)

OP(copy) {
    return x[0];
}

#if defined(DOMAIN_FLOATING)
#define PARAMETER(index) ((number)parameter[index].real)
#define ARITHMETIC(a, operation, b) ((a)operation(b))
#else
#define PARAMETER(index) ((number)parameter[index].whole)
/* Signed overflow is undefined, so it is done unsigned and cut to the inputs' type. */
#define ARITHMETIC(a, operation, b) decode_whole(types[1], AS(uint, a) operation AS(uint, b))
#endif

INLINE number larger(number a, number b) {
    return a != a ? a : (a > b ? a : b);
}

INLINE number smaller(number a, number b) {
    return a != a ? a : (a < b ? a : b);
}

INLINE number clipped(number value, number lowest, number highest) {
    return smaller(larger(value, lowest), highest);
}

#ifndef DOMAIN_BITS
// clang-format off
OP(add)     { return ARITHMETIC(x[0], +, x[1]); }
OP(sub)     { return ARITHMETIC(x[0], -, x[1]); }
OP(mul)     { return ARITHMETIC(x[0], *, x[1]); }
OP(maximum) { return larger(x[0], x[1]); }
OP(minimum) { return smaller(x[0], x[1]); }
OP(prelu)   { return x[0] > 0 ? x[0] : ARITHMETIC(x[0], *, x[1]); }
OP(relu)    { return x[0] < 0 ? 0 : x[0]; }
OP(clip)    { return clipped(x[0], PARAMETER(0), PARAMETER(1)); }
OP(sign)    { return TRUTH(x[0] > 0) - TRUTH(x[0] < 0); }

OP(equal)       { return TRUTH(x[0] == x[1]); }
OP(not_equal)   { return TRUTH(x[0] != x[1]); }
OP(less)        { return TRUTH(x[0] < x[1]); }
OP(less_equal)  { return TRUTH(x[0] <= x[1]); }
OP(logical_and) { return TRUTH(x[0] != 0 && x[1] != 0); }
OP(logical_or)  { return TRUTH(x[0] != 0 || x[1] != 0); }
OP(logical_not) { return TRUTH(x[0] == 0); }
OP(where)       { return x[0] != 0 ? x[1] : x[2]; }
// clang-format on
#endif

#if defined(DOMAIN_FLOATING)
// clang-format off
OP(div)         { return divide(x[0], x[1]); }
OP(pow)         { return pow(x[0], x[1]); }
OP(neg)         { return -x[0]; }
OP(abs)         { return fabs(x[0]); }
OP(exp)         { return exp(x[0]); }
OP(log)         { return log(x[0]); }
OP(expm1)       { return expm1(x[0]); }
OP(log1p)       { return log1p(x[0]); }
OP(atan)        { return atan(x[0]); }
OP(floor)       { return floor(x[0]); }
OP(ceil)        { return ceil(x[0]); }
OP(round)       { return rint(x[0]); }
OP(fmod)        { return fmod(x[0], x[1]); }
OP(sqrt)        { return square_root(x[0]); }
OP(erf)         { return erf(x[0]); }
OP(tanh)        { return tanh(x[0]); }
OP(sigmoid)     { return 1 / (1 + exp(-x[0])); }
OP(silu)        { return x[0] / (1 + exp(-x[0])); }
OP(gelu)        { return 0.5f * x[0] * (1 + erf(x[0] * M_SQRT1_2_F)); }
OP(softplus)    { return larger(x[0], 0) + log1p(exp(-fabs(x[0]))); }
OP(hardsigmoid) { return clipped(x[0] * PARAMETER(0) + PARAMETER(1), 0, 1); }
OP(hardswish)   { return x[0] * (clipped(x[0] + 3, 0, 6) * (1.0f / 6)); }
OP(leaky_relu)  { return x[0] > 0 ? x[0] : x[0] * PARAMETER(0); }
OP(elu)         { return x[0] > 0 ? x[0] : PARAMETER(0) * expm1(x[0]); }
// clang-format on

/* If one lane of a vector is 2^23 or more, PoCL reduces every lane by its method for large angles,
 * which is wrong for small ones. So the large lanes get a call of their own. */
#ifdef IS_SCALAR
#define PERIODIC(function, angle) return function(angle)
#else
#define PERIODIC(function, angle)                                                                  \
    whole is_small = fabs(angle) < 0x1p23f;                                                        \
    real result = function(is_small ? angle : 0);                                                  \
    if (largest_lane(AS(uint, ~is_small)))                                                         \
        result = is_small ? result : function(angle);                                              \
    return result
#endif

OP(sin) {
    PERIODIC(sin, x[0]);
}

OP(cos) {
    PERIODIC(cos, x[0]);
}

/* (1 + tanh(u)) / 2 is the sigmoid of 2u, which does not cancel. */
OP(gelu_tanh) {
    return x[0] / (1 + exp(-1.5957691216f * x[0] * (1 + 0.044715f * x[0] * x[0])));
}

/* x, mean, variance, and perhaps a weight and a bias. */
OP(batch_norm) {
    number weight = INPUT_COUNT > 3 ? x[3] : 1, bias = INPUT_COUNT > 4 ? x[4] : 0;
#ifdef IS_SCALAR
    /* A GPU works this out for every element, and has an instruction for it. */
    return (x[0] - x[1]) * (weight * rsqrt(x[2] + PARAMETER(0))) + bias;
#else
    return (x[0] - x[1]) * (weight / sqrt(x[2] + PARAMETER(0))) + bias;
#endif
}

#elif defined(DOMAIN_INTEGRAL)
OP(neg) {
    return ARITHMETIC((number)0, -, x[0]);
}

OP(abs) {
    return x[0] < 0 ? op_neg(x, parameter) : x[0];
}

/* Processors trap on x/0, and on the lowest integer over -1. */
OP(div) {
    number truncated = x[0] / (x[1] == 0 || x[1] == -1 ? 1 : x[1]);
    return x[1] == 0 ? 0 : x[1] == -1 ? op_neg(x, parameter) : truncated;
}

OP(fmod) {
    return x[0] % (x[1] == 0 || x[1] == -1 ? 1 : x[1]);
}

#define op_floor op_copy
#define op_ceil op_copy
#define op_round op_copy

OP(pow) {
    number power = 1, square = x[0];
    ROLLED(int bit = 0; bit < 31; bit++) {
        power = (x[1] >> bit & 1) != 0 ? ARITHMETIC(power, *, square) : power;
        square = ARITHMETIC(square, *, square);
    }
    return x[1] < 0 && x[0] != 1 && x[0] != -1 ? 0 : power;
}
#endif

#ifndef DOMAIN_BITS
OP(remainder) {
    number rest = op_fmod(x, parameter);
    return rest != 0 && (rest < 0) != (x[1] < 0) ? rest + x[1] : rest;
}
#endif

/* A chain (host/base/epilogue.h) has STEP_COUNT steps. STEP_k makes result k, and lists its
 * function, the source and the index of two operands, and the first of its parameters among the
 * numbers. */
#define FROM_result(index) results[index]
#define FROM_input(index) x[index]
#define FROM_number(index) (number) numbers->last.epilogue[index].real
#define TAKE_STEP(step) TAKE_LISTED_STEP(step, STEP_##step)
#define TAKE_LISTED_STEP(step, list) APPLY_STEP(step, list)
#define APPLY_STEP(step, function, a_source, a, b_source, b, first_parameter)                      \
    operands[0] = FROM_##a_source(a);                                                              \
    operands[1] = FROM_##b_source(b);                                                              \
    results[step] = function(operands, numbers->last.epilogue + first_parameter);

INLINE number activated(number value, const numbers_args *numbers) {
    const number_arg *parameters = numbers->then_parameters;
#ifdef HAS_USUAL_THEN
    switch (numbers->last.usual) {
    case USUAL_RELU: return op_relu(&value, parameters);
    case USUAL_CLIP: return op_clip(&value, parameters);
    case USUAL_HARDSWISH: return op_hardswish(&value, parameters);
    case USUAL_HARDSIGMOID: return op_hardsigmoid(&value, parameters);
    case USUAL_LEAKY_RELU: return op_leaky_relu(&value, parameters);
    default: return value;
    }
#else
    return THEN(&value, parameters);
#endif
}

/* Every kernel's last step: the fused activation THEN, the chain, and the result's type. `x` holds
 * the inputs that the chain reads, at the result's place. The lanes that are results, and not
 * padding or past an edge, count towards the peak. */
INLINE result_bits finish_with(number value, const number *x, const numbers_args *numbers,
                               whole is_result, peaks *seen) {
    value = activated(value, numbers);
#ifdef STEP_COUNT
    number results[1 + STEP_COUNT] = {value}, operands[2];
    JOIN(EACH_OF_, STEP_COUNT)(TAKE_STEP);
    value = results[STEP_COUNT];
#endif
#ifdef DOMAIN_FLOATING
    if (types[0] == type_f16)
        raise_peak(&seen->peak, value, is_result);
#endif
    return encode(value, numbers);
}

/* For an op whose chains read no input, and whose kernels report no peaks. */
INLINE result_bits finish(number value, const numbers_args *numbers) {
    peaks unused = NO_PEAKS;
    return finish_with(value, 0, numbers, ALL_LANES, &unused);
}
