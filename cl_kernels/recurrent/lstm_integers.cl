/* The arithmetic of lstm.cl in integers, as TensorFlow Lite has it for an LSTM with 8-bit weights
 * and activations. A gate's sum has 16 bits, and is Q3.12 when it reaches its activation. A gate is
 * Q0.15, and the cell state has 16 bits. The hidden state is kept without its zero point. */
#include "cl_kernels/recurrent/fixed_point.cl"

#define OPEN_GATE SHORT_ONE

/* The mean has 10 bits after its binary point. The others are the inverse deviation. */
enum { MEAN, FRACTION, EXPONENT, STATISTICS };

/* sum + term * by, saturated. The inner limit only keeps the addition from overflowing. */
INLINE number plus_rescaled(number sum, number term, multiplier_args by) {
    return as_saturated_short(sum + within(rescaled(term, by), -65536, 65536));
}

INLINE number gate_sum(const recurrence_args *args, int gate, number x, number product) {
    return plus_rescaled(plus_rescaled(0, x, args->fixed.input[gate]), product,
                         args->fixed.recurrent[gate]);
}

INLINE number plus_peephole(const recurrence_args *args, int gate, number sum, number weight,
                            number cell) {
    return plus_rescaled(sum, WRAPPED(weight, *, cell), args->fixed.peephole[gate]);
}

/* 1024 * total / hidden, rounded toward zero. */
INLINE int mean_of(const recurrence_args *args, int total) {
    uint size = abs(total), rest = take_index(&size, args->fixed.hidden_size);
    int mean = 1024 * size + quotient_of(1024 * rest, args->fixed.hidden_size);
    return total < 0 ? -mean : mean;
}

/* (squares * share_of_unit - mean^2) / 2^20, or 0 if that is negative. The sum of squares and both
 * products have 64 bits, in two words. */
INLINE int variance_of(const recurrence_args *args, uint squares_low, uint squares_high, int mean) {
    uint share = args->fixed.share_of_unit, size = abs(mean);
    uint low = squares_low * share, taken = size * size;
    int high = squares_high * share + mul_hi(squares_low, share) - mul_hi(size, size) -
               (low < taken ? 1 : 0);
    return high < 0 ? 0 : (uint)high << 12 | (low - taken) >> 20;
}

INLINE void measure(const recurrence_args *args, int gate, STATE const int *sums,
                    STATE int *statistics) {
    int total = 0, least_variance = 0;
    uint squares_low = 0, squares_high = 0;
    ROLLED(int unit = 0; unit < args->hidden; unit++) {
        uint square = sums[unit] * sums[unit];
        total += sums[unit];
        squares_low += square;
        squares_high += squares_low < square ? 1 : 0;
    }
    UNROLLED(int each = 0; each < MOST_GATES; each++) {
        least_variance += (each == gate) * args->fixed.least_variance[each];
    }
    int mean = mean_of(args, total), variance = variance_of(args, squares_low, squares_high, mean);
    multiplier_args inverse = inverse_root(variance < 1 ? least_variance : variance);
    statistics[MEAN] = mean;
    statistics[FRACTION] = inverse.fraction;
    statistics[EXPONENT] = inverse.exponent;
}

INLINE number normalized(const recurrence_args *args, int gate, number sum,
                         STATE const int *statistics, number scale, number bias) {
    multiplier_args inverse = {statistics[FRACTION], statistics[EXPONENT]};
    number standard = rescaled(1024 * sum - statistics[MEAN], inverse);
    number shifted = WRAPPED(WRAPPED(standard, *, scale), +, bias);
    return plus_rescaled(0, shifted_down(shifted, 10), args->fixed.norm[gate]);
}

INLINE number gate_of(const recurrence_args *args, number sum) {
    return fixed_sigmoid(sum);
}

INLINE number candidate_of(const recurrence_args *args, number sum) {
    return fixed_tanh(sum, 3);
}

INLINE number next_cell(const recurrence_args *args, number forget, number cell, number input,
                        number candidate) {
    number added = shifted_down(input * candidate, 15 + args->fixed.cell_bits);
    return within(as_saturated_short(shifted_down(forget * cell, 15) + added), -args->cell_limit,
                  args->cell_limit);
}

/* steps + zero_point, saturated to a byte. */
INLINE number as_saturated_byte(number steps, int zero_point) {
    return within(steps, -128 - zero_point, 127 - zero_point) + zero_point;
}

INLINE number next_hidden(const recurrence_args *args, number output, number cell) {
    const fixed_point_args *fixed = &args->fixed;
    number steps = rescaled(output * fixed_tanh(cell, fixed->cell_bits), fixed->hidden);
    /* Before a projection, TensorFlow Lite gives the zero point the other sign. */
    if (HAS_PROJECTION)
        return as_saturated_byte(steps, -fixed->hidden_zero_point) + fixed->hidden_zero_point;
    return as_saturated_byte(steps, fixed->hidden_zero_point) - fixed->output_zero_point;
}

INLINE number projected(const recurrence_args *args, number product, number bias) {
    int zero_point = args->fixed.output_zero_point;
    number steps = rescaled(WRAPPED(product, +, bias), args->fixed.projection);
    return within(as_saturated_byte(steps, zero_point), -args->projection_limit,
                  args->projection_limit) -
           zero_point;
}
