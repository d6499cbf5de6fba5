/* A sum of products and its error bound, for the references of convolutions and matrix products. */
#ifndef WEFT_REFERENCE_DOT_H
#define WEFT_REFERENCE_DOT_H

#include "base/type.h"
#include "reference/evaluation.h"

typedef struct {
    double sum;
    double magnitudes; /* the sum of the terms' absolute values, which the bound scales with */
} weft_dot;

/* Starts a sum from element `at` of the bias, which is the third input, or from 0 if there is
 * none. A dynamic product adds its bias only after scaling. */
static inline weft_dot weft_dot_from_bias(const weft_evaluation *evaluation, int64_t at) {
    const weft_call *call = evaluation->call;
    double bias = call->input_count > 2 && !call->is_dynamic
                      ? weft_element_load(call->inputs[2].type, evaluation->inputs[2], at)
                      : 0;
    return (weft_dot){bias, fabs(bias)};
}

static inline void weft_dot_add(weft_dot *dot, double x, double weight) {
    dot->sum += x * weight;
    dot->magnitudes += fabs(x * weight);
}

/* In half arithmetic, at most this many terms are added as halves before the sum moves to a float.
 */
enum { WEFT_MOST_HALF_TERMS = 64 };

/* The most by which half arithmetic changes a term, relative to it. In a run of n terms, one is
 * rounded when it is multiplied and in at most n - 1 additions, each time by 2^-11. Two more
 * roundings cover the way that these compound. */
static inline double weft_error_of_half_term(int64_t terms) {
    return (fmin((double)terms, WEFT_MOST_HALF_TERMS) + 2) * 0x1p-11;
}

/* The extra error of half arithmetic. A sum that could overflow a half, with its errors, has no
 * bound. */
static inline double weft_dot_error_of_halves(weft_dot dot, int64_t terms) {
    const double smallest = 0x1p-24, largest = 65504;
    double error = weft_error_of_half_term(terms) * dot.magnitudes + smallest * (double)terms;
    return dot.magnitudes + error < largest ? error : INFINITY;
}

static inline weft_estimate weft_dot_estimate(const weft_evaluation *evaluation, weft_dot dot,
                                              int64_t terms) {
    weft_estimate sum = weft_within_ulps_of(dot.sum, weft_sum_ulps(terms), dot.magnitudes);
    if (evaluation->call->may_multiply_halves && weft_call_has_half_terms(evaluation->call))
        sum.error += weft_dot_error_of_halves(dot, terms);
    return sum;
}

/* The scale and the zero point that a dynamic product's range gives its x. */
weft_quantization weft_dynamic_quantization(const weft_evaluation *evaluation);
/* Puts one result of a quantized product, in requantize.c. `sum` is exact: its factors are the
 * stored integers less their zero points. `channel` chooses the weights' scale. */
void weft_put_quantized_sum(const weft_evaluation *evaluation, int64_t at, int64_t channel,
                            double sum);

/* Sets element `at` of the output from a finished sum, whether the product is quantized or not. */
static inline void weft_put_sum(const weft_evaluation *evaluation, int64_t at, int64_t channel,
                                weft_estimate sum) {
    if (evaluation->call->sums_integers)
        weft_put_quantized_sum(evaluation, at, channel, sum.value);
    else
        weft_put_real(evaluation, at, sum);
}

#endif
