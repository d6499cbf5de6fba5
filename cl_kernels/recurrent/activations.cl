/* The activations of the cells that compute in floats. Those that are elementwise ops too are in
 * common/functions.cl.
 *
 * Options:
 *   ACTIVATION_0, ACTIVATION_1, ...  the cell's activations in order, such as op_sigmoid */
#include "cl_kernels/recurrent/state.cl"

// clang-format off
OP(affine)           { return PARAMETER(0) * x[0] + PARAMETER(1); }
OP(thresholded_relu) { return x[0] < PARAMETER(0) ? 0 : x[0]; }
OP(scaled_tanh)      { return PARAMETER(0) * hyperbolic_tangent(PARAMETER(1) * x[0]); }
OP(softsign)         { return x[0] / (1 + fabs(x[0])); }
// clang-format on

INLINE number limited(number value, number_arg limit) {
    return clipped(value, -as_float(limit), as_float(limit));
}

/* Defines a function that applies activation number `index`. */
#define DEFINE_ACTIVATION(name, index)                                                             \
    INLINE number name(const recurrence_args *args, number value) {                                \
        return ACTIVATION_##index(&value, &args->coefficients[2 * index]);                         \
    }

DEFINE_ACTIVATION(first_activation, 0)
DEFINE_ACTIVATION(second_activation, 1)
DEFINE_ACTIVATION(third_activation, 2)

INLINE number gate_of(const recurrence_args *args, number sum) {
    return first_activation(args, limited(sum, args->gate_limit));
}

INLINE number candidate_of(const recurrence_args *args, number sum) {
    return second_activation(args, limited(sum, args->gate_limit));
}
