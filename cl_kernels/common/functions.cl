/* The arithmetic of every elementwise op, for scalars and vectors alike, and finish_with(), which
 * applies a kernel's fused activation and epilogue and encodes the result. All families use this
 * file.
 *
 * The op `add` is the function op_add, and so on. The host selects a function by passing its name
 * in an option. Comparisons are ordered so that a NaN in an input reaches the result.
 *
 * Options, besides those of common/element.cl, memory.cl and faults.cl:
 *   DOMAIN_FLOATING, DOMAIN_INTEGRAL, DOMAIN_BITS
 *                   the op computes in floats, computes in integers, or only moves elements
 *   THEN            the fused activation, such as op_relu; op_copy for none
 *   HAS_USUAL_THEN  defined in place of THEN if the arguments choose the activation at run
 *                   time, so that the common activations share one program
 *   HAS_USUAL_SIGMOIDS
 *                   defined if sigmoid and silu are among those, as they are on a processor
 *   STEP_COUNT      the number of steps in the epilogue; undefined if there is none
 *   STEP_1, ...     each step: see TAKE_STEP below */
#include "cl_kernels/common/byte_range.cl"
#include "cl_kernels/common/faults.cl"
#include "cl_kernels/common/memory.cl"

/* Starts the definition of op_NAME. x[0] is its first input, and `parameter` holds the op's real
 * parameters in the order of its row in the op table. */
#define OP(name) INLINE number op_##name(const number *x, const number_arg *parameter)

OP(copy) {
    return x[0];
}

#ifdef DOMAIN_INTEGRAL
#define op_floor op_copy
#define op_ceil op_copy
#define op_round op_copy
#endif

#if defined(HAS_WIDE_NUMBERS)
#include "cl_kernels/common/wide_functions.cl"
#elif !defined(DOMAIN_BITS)
/* Turns a comparison, which is -1 in a vector's lane, into 1 or 0. */
#define TRUTH(holds) ((holds) ? (number)1 : (number)0)

#if defined(DOMAIN_FLOATING)
#define PARAMETER(index) ((number)as_float(parameter[index]))
#define ARITHMETIC(a, operation, b) ((a)operation(b))
#else
#define PARAMETER(index) ((number)parameter[index])
/* Signed overflow is undefined, so integers are computed unsigned and cut to the inputs' type. */
#define ARITHMETIC(a, operation, b) decode_whole(type_of(1), AS(uint, a) operation AS(uint, b))
#endif

/* Unlike fmax() and fmin(), larger() and smaller() return NaN if either argument is NaN. */
INLINE number larger(number a, number b) {
    return a != a ? a : (a > b ? a : b);
}

INLINE number smaller(number a, number b) {
    return a != a ? a : (a < b ? a : b);
}

INLINE number product_of(number a, number b) {
    return ARITHMETIC(a, *, b);
}

/* For bounds that are not NaN. A value that is fails both comparisons, and so is kept. */
INLINE number clipped(number value, number lowest, number highest) {
    value = value <= lowest ? lowest : value;
    return value >= highest ? highest : value;
}

// clang-format off
OP(add)     { return ARITHMETIC(x[0], +, x[1]); }
OP(sub)     { return ARITHMETIC(x[0], -, x[1]); }
OP(mul)     { return product_of(x[0], x[1]); }
OP(maximum) { return larger(x[0], x[1]); }
OP(minimum) { return smaller(x[0], x[1]); }
OP(prelu)   { return x[0] > 0 ? x[0] : product_of(x[0], x[1]); }
OP(relu)    { return x[0] < 0 ? 0 : x[0]; }
OP(clip)    { return smaller(larger(x[0], PARAMETER(0)), PARAMETER(1)); }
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

#if defined(DOMAIN_FLOATING)
#include "cl_kernels/common/exponentials.cl"

// clang-format off
OP(div)         { return divide(x[0], x[1]); }
OP(neg)         { return -x[0]; }
OP(abs)         { return fabs(x[0]); }
OP(exp)         { return exponential(x[0]); }
OP(log)         { return log(x[0]); }
OP(expm1)       { return exp_minus_one(x[0]); }
OP(log1p)       { return log1p(x[0]); }
OP(atan)        { return atan(x[0]); }
OP(floor)       { return floor(x[0]); }
OP(ceil)        { return ceil(x[0]); }
OP(round)       { return round_to_even(x[0]); }
OP(fmod)        { return fmod(x[0], x[1]); }
OP(sqrt)        { return square_root(x[0]); }
OP(erf)         { return error_function(x[0]); }
OP(sinh)        { return sinh(x[0]); }
OP(cosh)        { return cosh(x[0]); }
OP(tanh)        { return hyperbolic_tangent(x[0]); }
OP(asinh)       { return asinh(x[0]); }
OP(acosh)       { return acosh(x[0]); }
OP(atanh)       { return atanh(x[0]); }
OP(sigmoid)     { return 1 / one_plus_exp(-x[0]); }
OP(silu)        { return x[0] / one_plus_exp(-x[0]); }
OP(softplus)    { return larger(x[0], 0) + log_of_one_plus_fraction(exponential(-fabs(x[0]))); }
OP(hardsigmoid) { return clipped(x[0] * PARAMETER(0) + PARAMETER(1), 0, 1); }
OP(hardswish)   { return x[0] * (clipped(x[0] + 3, 0, 6) * (1.0f / 6)); }
OP(leaky_relu)  { return x[0] > 0 ? x[0] : x[0] * PARAMETER(0); }
OP(elu)         { return x[0] > 0 ? x[0] : PARAMETER(0) * exp_minus_one(x[0]); }
// clang-format on

/* The gate is found from the normal distribution's tail beyond |x|, since 1 + erf() would cancel
 * below 0. */
OP(gelu) {
    real tail = 0.5f / (1 + odds_within(fabs(x[0])));
    return x[0] * (x[0] < 0 ? tail : 1 - tail);
}

/* Most powers in models are the squares in a norm, and pow() takes many times as long as a
 * multiplication. */
OP(pow) {
    whole is_other = x[1] != 2;
    real result = x[0] * x[0];
    if (largest_lane(AS(uint, is_other)))
        result = is_other ? pow(x[0], x[1]) : result;
    return result;
}

/* The body of sin and cos. If one lane of a vector is 2^23 or more, PoCL reduces every lane by its
 * method for large angles, which is wrong for small ones. So large lanes get a separate call. */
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

/* gelu_tanh(x) = x * (1 + tanh(u)) / 2 with u = sqrt(2/pi) * (x + 0.044715 x^3). It is computed as
 * x * sigmoid(2u), which is equal and suffers no cancellation. */
OP(gelu_tanh) {
    return x[0] / one_plus_exp(-1.5957691216f * x[0] * (1 + 0.044715f * x[0] * x[0]));
}

/* A stored integer has no negative zero, and adding 0 gets rid of that. */
OP(fake_quantize) {
    real steps = round_to_even(divide(x[0], x[1])) + 0.0f;
    return clipped(steps == steps ? steps : 0, PARAMETER(0), PARAMETER(1)) * x[1];
}

OP(scale_between) {
    return scale_of_range(x[0], x[1]);
}

OP(quantize_between) {
    real scale = scale_of_range(x[1], x[2]);
    return within_a_byte(round_to_even(divide(x[0], scale)) + zero_point_of_range(x[1], scale));
}

/* The inputs are x, the mean, the variance, and optionally a weight and a bias. */
OP(batch_norm) {
    number weight = INPUT_COUNT > 3 ? x[3] : 1, bias = INPUT_COUNT > 4 ? x[4] : 0;
#ifdef IS_SCALAR
    /* A GPU computes this factor again for every element, and rsqrt is one instruction there. */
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

/* CPUs trap on x / 0 and on INT_MIN / -1, so neither divisor reaches the division. */
OP(div) {
    number truncated = x[0] / (x[1] == 0 || x[1] == -1 ? 1 : x[1]);
    return x[1] == 0 ? 0 : x[1] == -1 ? op_neg(x, parameter) : truncated;
}

OP(fmod) {
    return x[0] % (x[1] == 0 || x[1] == -1 ? 1 : x[1]);
}

// clang-format off
OP(bitwise_and) { return x[0] & x[1]; }
OP(bitwise_or)  { return x[0] | x[1]; }
OP(bitwise_xor) { return x[0] ^ x[1]; }
OP(bitwise_not) { return ARITHMETIC(x[0], ^, (number)-1); }
// clang-format on

/* OpenCL takes a shift modulo 32, so a longer one is set apart. A negative one is long as a uint.
 */
OP(bitwise_left_shift) {
    return AS(uint, x[1]) < 32 ? ARITHMETIC(x[0], <<, x[1]) : 0;
}

OP(bitwise_right_shift) {
    return x[0] >> (AS(uint, x[1]) < 32 ? x[1] : 31);
}

/* Exponentiation by squaring. A negative power truncates to 0, unless the base is 1 or -1. */
OP(pow) {
    number power = 1, square = x[0];
    ROLLED(int bit = 0; bit < 31; bit++) {
        power = (x[1] >> bit & 1) != 0 ? product_of(power, square) : power;
        square = product_of(square, square);
    }
    return x[1] < 0 && x[0] != 1 && x[0] != -1 ? 0 : power;
}
#endif

/* The remainder with the divisor's sign, as in Python. */
OP(remainder) {
    number rest = op_fmod(x, parameter);
    return rest != 0 && (rest < 0) != (x[1] < 0) ? rest + x[1] : rest;
}
#endif

/* The epilogue (host/base/epilogue.h). results[0] is the value after the activation, and step k
 * computes results[k]. The option STEP_k lists the step's function, the source and index of each of
 * its two operands, and where its parameters start in numbers.epilogue. For example,
 * STEP_1=op_add,result,0,input,2,0 adds x[2] to results[0]. TAKE_LISTED_STEP is there only to
 * expand that list into separate arguments. */
#define FROM_result(index) results[index]
#define FROM_input(index) x[index]
#define FROM_number(index) (number) as_float(numbers->epilogue[index])
#define TAKE_STEP(step) TAKE_LISTED_STEP(step, STEP_##step)
#define TAKE_LISTED_STEP(step, list) APPLY_STEP(step, list)
#define APPLY_STEP(step, function, a_source, a, b_source, b, first_parameter)                      \
    operands[0] = FROM_##a_source(a);                                                              \
    operands[1] = FROM_##b_source(b);                                                              \
    results[step] = function(operands, &numbers->epilogue[first_parameter]);

/* One of USUAL_COPY and the rest, under HAS_USUAL_THEN. */
INLINE int usual_activation(const numbers_args *numbers) {
    return numbers->epilogue[MAX_EPILOGUE_NUMBERS - 1];
}

/* Applies the fused activation. Under HAS_USUAL_THEN, that is the one numbered `usual`. */
INLINE number activated_as(int usual, number value, const numbers_args *numbers) {
    const number_arg *parameters = &numbers->parameters[MAX_PARAMETERS];
#ifdef HAS_USUAL_THEN
    switch (usual) {
    case USUAL_RELU: return op_relu(&value, parameters);
    case USUAL_CLIP: return op_clip(&value, parameters);
    case USUAL_HARDSWISH: return op_hardswish(&value, parameters);
    case USUAL_HARDSIGMOID: return op_hardsigmoid(&value, parameters);
    case USUAL_LEAKY_RELU: return op_leaky_relu(&value, parameters);
#ifdef HAS_USUAL_SIGMOIDS
    case USUAL_SIGMOID: return op_sigmoid(&value, parameters);
    case USUAL_SILU: return op_silu(&value, parameters);
#endif
    default: return value;
    }
#else
    return THEN(&value, parameters);
#endif
}

INLINE number activated(number value, const numbers_args *numbers) {
    return activated_as(usual_activation(numbers), value, numbers);
}

/* Turns a value that has been through the activation into the bits to store: applies the epilogue,
 * and converts to the output's type. `x` holds the inputs that the epilogue reads, at the result's
 * index. `is_result` is false in padding lanes and in lanes past an edge, which must not count
 * towards the peak in `seen`: the largest magnitude so far, by which the host tells whether halves
 * can hold the output. */
INLINE result_bits finish_activated(number value, const number *x, const numbers_args *numbers,
                                    whole is_result, peaks *seen) {
#ifdef STEP_COUNT
    number results[1 + STEP_COUNT], operands[2];
    results[0] = value;
    JOIN(EACH_OF_, STEP_COUNT)(TAKE_STEP);
    value = results[STEP_COUNT];
#endif
#ifdef DOMAIN_FLOATING
    if (types[0] == type_f16)
        raise_peak(&seen->peak, value, is_result);
#endif
    return encode(value, numbers);
}

/* Turns a kernel's value into the bits to store, by both of the steps above. */
INLINE result_bits finish_with(number value, const number *x, const numbers_args *numbers,
                               whole is_result, peaks *seen) {
    return finish_activated(activated(value, numbers), x, numbers, is_result, seen);
}

/* finish_with() for a kernel whose epilogue reads no input, and which reports no peaks. */
INLINE result_bits finish(number value, const numbers_args *numbers) {
    peaks unused = NO_PEAKS;
    return finish_with(value, 0, numbers, ALL_LANES, &unused);
}
