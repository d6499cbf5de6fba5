/* The reference of batch_norm:
 * y[n, c, ...] = (x[n, c, ...] - mean[c]) / sqrt(var[c] + eps) * weight[c] + bias[c] */
#include "reference/evaluation.h"

enum { X, MEAN, VARIANCE, WEIGHT, BIAS };

static double of_channel(const weft_evaluation *evaluation, int input, int64_t channel,
                         double otherwise) {
    return input < evaluation->call->input_count ? evaluation->numbers[input][channel] : otherwise;
}

static void batch_norm(const weft_evaluation *evaluation) {
    const weft_shape *shape = &evaluation->call->output.shape;
    double epsilon = (float)weft_arguments_list(&evaluation->call->arguments, "eps")->values[0];
    int64_t planes = weft_shape_product(shape, 0, 2);
    int64_t plane_size = weft_shape_product(shape, 2, shape->rank);
    for (int64_t plane = 0; plane < planes; plane++) {
        int64_t channel = plane % shape->size[1];
        double mean = evaluation->numbers[MEAN][channel];
        double deviation = sqrt(evaluation->numbers[VARIANCE][channel] + epsilon);
        double scale = of_channel(evaluation, WEIGHT, channel, 1) / deviation;
        double bias = of_channel(evaluation, BIAS, channel, 0);
        for (int64_t at = plane * plane_size; at < (plane + 1) * plane_size; at++) {
            double x = evaluation->numbers[X][at];
            /* The error bound is 10 ulps of the sum of the terms' magnitudes. A kernel may fold the
             * mean into the bias, so x, the mean and the bias each count as a term. */
            double magnitudes = (fabs(x) + fabs(mean)) * fabs(scale) + fabs(bias);
            weft_put_real(evaluation, at,
                          weft_within_ulps_of((x - mean) * scale + bias, 10, magnitudes));
        }
    }
}

const weft_reference weft_batch_norm_references[] = {{"batch_norm", batch_norm}, {NULL}};
