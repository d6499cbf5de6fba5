/* The kernel arguments of integer_recurrence: its multipliers in fixed point, and its limits. */
#include <math.h>

#include "ops/recurrent/planners.h"

/* A float's 24 bits fit the fraction exactly. Below the least exponent, every product rounds to 0.
 */
static multiplier_args multiplier_of(const weft_call *call, const char *name, int index,
                                     int doublings) {
    int exponent;
    float fraction = frexpf(weft_recurrence_real(call, name, index), &exponent);
    if (exponent < -31)
        return (multiplier_args){0};
    return (multiplier_args){(int)ldexpf(fraction, 31), exponent + doublings};
}

static number_arg limit_of(const weft_call *call, int index) {
    int64_t limit = weft_arguments_integer_or(&call->arguments, "limits", index, 0);
    return limit > 0 ? (int)limit : INT32_MAX;
}

void weft_recurrent_fixed_point_args(const weft_call *call, recurrence_args *args) {
    const int bits_of_gate_sum = 12; /* after its binary point */
    const weft_arguments *arguments = &call->arguments;
    fixed_point_args *fixed = &args->fixed;
    for (int gate = 0; gate < WEFT_LSTM_GATES; gate++) {
        fixed->input[gate] = multiplier_of(call, "multipliers", WEFT_INPUT_MULTIPLIERS + gate, 0);
        fixed->recurrent[gate] =
            multiplier_of(call, "multipliers", WEFT_RECURRENT_MULTIPLIERS + gate, 0);
        fixed->peephole[gate] =
            multiplier_of(call, "multipliers", WEFT_PEEPHOLE_MULTIPLIERS + gate, 0);
        fixed->norm[gate] =
            multiplier_of(call, "multipliers", WEFT_NORM_MULTIPLIERS + gate, bits_of_gate_sum);
        float norm_scale = weft_recurrence_real(call, "multipliers", WEFT_NORM_MULTIPLIERS + gate);
        fixed->least_variance[gate] = (int)fmaxf(10000 * norm_scale, 1);
    }
    fixed->hidden = multiplier_of(call, "output_multipliers", 0, 0);
    fixed->projection = multiplier_of(call, "output_multipliers", 1, 0);
    fixed->hidden_zero_point = (int)weft_arguments_integer_or(arguments, "zero_points", 0, 0);
    fixed->output_zero_point = (int)weft_arguments_integer_or(arguments, "zero_points", 1, 0);
    fixed->cell_bits = (int)weft_arguments_integer(arguments, "cell_bits");
    fixed->hidden_size = weft_divisor_args(args->hidden);
    fixed->share_of_unit = (1U << 20) / fixed->hidden_size.size;
    args->cell_limit = limit_of(call, 0);
    args->projection_limit = limit_of(call, 1);
}
