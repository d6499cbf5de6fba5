/* The arithmetic of lstm.cl in floats. */
#define OPEN_GATE 1.0f

enum { MEAN, INVERSE_DEVIATION, STATISTICS };

INLINE number gate_sum(const recurrence_args *args, int gate, number x, number product) {
    return x + product;
}

INLINE number plus_peephole(const recurrence_args *args, int gate, number sum, number weight,
                            number cell) {
    return sum + weight * cell;
}

INLINE void measure(const recurrence_args *args, int gate, STATE const float *sums,
                    STATE float *statistics) {
    const float epsilon = 1e-8f; /* TensorFlow Lite's */
    float total = 0, squares = 0;
    ROLLED(int unit = 0; unit < args->hidden; unit++) {
        total += sums[unit];
    }
    float mean = total / args->hidden;
    ROLLED(int unit = 0; unit < args->hidden; unit++) {
        squares += (sums[unit] - mean) * (sums[unit] - mean);
    }
    statistics[MEAN] = mean;
    statistics[INVERSE_DEVIATION] = rsqrt(squares / args->hidden + epsilon);
}

INLINE number normalized(const recurrence_args *args, int gate, number sum,
                         STATE const float *statistics, number scale, number bias) {
    return (sum - statistics[MEAN]) * statistics[INVERSE_DEVIATION] * scale + bias;
}

INLINE number next_cell(const recurrence_args *args, number forget, number cell, number input,
                        number candidate) {
    return limited(forget * cell + input * candidate, args->cell_limit);
}

INLINE number next_hidden(const recurrence_args *args, number output, number cell) {
    return output * third_activation(args, cell);
}

INLINE number projected(const recurrence_args *args, number product, number bias) {
    return limited(product + bias, args->projection_limit);
}
