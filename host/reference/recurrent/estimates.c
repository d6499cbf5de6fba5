/* The arithmetic of estimates.h. */
#include "reference/recurrent/estimates.h"

static weft_estimate undetermined(double likely) {
    return (weft_estimate){likely, INFINITY};
}

/* `error` comes from the operands, and the operation adds `ulps`. Any result may be a denormal that
 * is flushed, and one that may overflow is undetermined. */
static weft_estimate rounded(double value, double error, double ulps) {
    error += ulps * FLT_EPSILON * (fabs(value) + error) + FLT_MIN;
    return fabs(value) + error <= FLT_MAX ? (weft_estimate){value, error} : undetermined(value);
}

static bool may_be_zero(weft_estimate x) {
    return x.error > 0 && fabs(x.value) <= x.error;
}

weft_estimate weft_estimate_sum(weft_estimate a, weft_estimate b) {
    double value = a.value + b.value, error = a.error + b.error;
    return isfinite(value) || isinf(error) ? rounded(value, error, 0.5) : weft_exactly(value);
}

weft_estimate weft_estimate_difference(weft_estimate a, weft_estimate b) {
    return weft_estimate_sum(a, (weft_estimate){-b.value, b.error});
}

weft_estimate weft_estimate_product(weft_estimate a, weft_estimate b) {
    double value = a.value * b.value;
    if (isinf(a.error) || isinf(b.error))
        return undetermined(value);
    if (isfinite(value))
        return rounded(value, (fabs(a.value) + a.error) * b.error + fabs(b.value) * a.error, 0.5);
    bool has_nan = isnan(a.value) || isnan(b.value);
    return !has_nan && (may_be_zero(a) || may_be_zero(b)) ? undetermined(value)
                                                          : weft_exactly(value);
}

weft_estimate weft_estimate_inverse_root(weft_estimate x, double least) {
    double value = 1 / sqrt(x.value);
    if (isinf(x.error) || !isfinite(x.value))
        return (weft_estimate){value, x.error};
    double above = 1 / sqrt(fmax(x.value - x.error, least)), below = 1 / sqrt(x.value + x.error);
    return rounded(value, fmax(above - value, value - below), 2);
}

static double clipped(double x, double lowest, double highest) {
    x = x < lowest ? lowest : x;
    return x > highest ? highest : x;
}

weft_estimate weft_estimate_limited(weft_estimate x, double limit) {
    return limit > 0 ? weft_estimate_activated(x, WEFT_GATE_CLIP, -limit, limit) : x;
}

/* An activation of an exact number. The bounds are those of the elementwise ops. */
static weft_estimate activate(double x, weft_gate_activation activation, double alpha,
                              double beta) {
    double line = alpha * x + beta, line_terms = fabs(alpha * x) + fabs(beta);
    switch (activation) {
    case WEFT_GATE_SIGMOID: return weft_within_ulps(1 / (1 + exp(-x)), 8);
    case WEFT_GATE_TANH: return weft_within_ulps(tanh(x), 5);
    case WEFT_GATE_RELU: return weft_exactly(x < 0 ? 0 : x);
    case WEFT_GATE_SOFTSIGN: return weft_within_ulps(x / (1 + fabs(x)), 4);
    case WEFT_GATE_SOFTPLUS: return weft_within_ulps((x < 0 ? 0 : x) + log1p(exp(-fabs(x))), 6);
    case WEFT_GATE_AFFINE: return weft_within_ulps_of(line, 1, line_terms);
    case WEFT_GATE_LEAKY_RELU: return x > 0 ? weft_exactly(x) : weft_within_ulps(alpha * x, 1);
    case WEFT_GATE_THRESHOLDED_RELU: return weft_exactly(x < alpha ? 0 : x);
    case WEFT_GATE_SCALED_TANH: return weft_within_ulps(alpha * tanh(beta * x), 7);
    case WEFT_GATE_HARDSIGMOID: return weft_within_ulps_of(clipped(line, 0, 1), 4, line_terms);
    case WEFT_GATE_ELU: return x > 0 ? weft_exactly(x) : weft_within_ulps(alpha * expm1(x), 4);
    default: return weft_exactly(clipped(x, alpha, beta));
    }
}

/* Each activation is monotonic on either side of one point, its bend. So its extremes over an
 * interval lie at the ends or at the bend. */
weft_estimate weft_estimate_activated(weft_estimate x, weft_gate_activation activation,
                                      double alpha, double beta) {
    double value = activate(x.value, activation, alpha, beta).value;
    if (isinf(x.error))
        return undetermined(value);
    if (!isfinite(x.value))
        return isfinite(value) ? rounded(value, 0, 8) : weft_exactly(value);
    double lowest = x.value - x.error, highest = x.value + x.error, distance = 0, own_error = 0;
    double bend = activation == WEFT_GATE_THRESHOLDED_RELU ? alpha : 0;
    const double points[] = {lowest, highest, clipped(bend, lowest, highest)};
    for (int index = 0; index < WEFT_LENGTH(points); index++) {
        weft_estimate there = activate(points[index], activation, alpha, beta);
        distance = fmax(distance, fabs(there.value - value));
        own_error = fmax(own_error, there.error);
    }
    return rounded(value, distance + own_error, 0);
}

void weft_running_sum_add(weft_running_sum *running, weft_estimate term) {
    running->sum.value += term.value;
    running->sum.error += term.error;
    running->magnitudes += fabs(term.value) + term.error;
    running->terms++;
}

weft_estimate weft_running_sum_total(weft_running_sum running) {
    weft_estimate sum = running.sum;
    if (!isfinite(sum.value) && !isinf(sum.error))
        return weft_exactly(sum.value);
    if (!(running.magnitudes <= FLT_MAX))
        return undetermined(sum.value);
    return rounded(sum.value,
                   sum.error + weft_sum_ulps(running.terms) * FLT_EPSILON * running.magnitudes, 0);
}
