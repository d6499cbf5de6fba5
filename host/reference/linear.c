/* y[..., m] = bias[m] + the sum over k of x[..., k] * w[m, k] */
#include "reference/evaluation.h"

enum { X, WEIGHT, BIAS };

static weft_estimate dot(const float *x, const float *weight, int64_t depth, double bias) {
    double sum = bias, terms = fabs(bias);
    for (int64_t k = 0; k < depth; k++) {
        double term = (double)x[k] * weight[k];
        sum += term;
        terms += fabs(term);
    }
    return weft_within_ulps_of(sum, weft_sum_ulps(depth), terms);
}

static void linear(const weft_evaluation *evaluation) {
    const weft_call *call = evaluation->call;
    const float *const *numbers = evaluation->numbers;
    int64_t columns = call->inputs[WEIGHT].shape.size[0];
    int64_t depth = call->inputs[WEIGHT].shape.size[1];
    int64_t rows = weft_shape_count(&call->output.shape) / columns;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            double bias = call->input_count > BIAS ? numbers[BIAS][column] : 0;
            weft_put_real(
                evaluation, row * columns + column,
                dot(&numbers[X][row * depth], &numbers[WEIGHT][column * depth], depth, bias));
        }
    }
}

const weft_reference weft_linear_references[] = {{"linear", linear}, {NULL}};
